PROGRAMS = [FUNCTIONS]


def main(argv):
    for run in PROGRAMS[int(argv[1]):]:
        print("=== next program")
        world.start(len(argv) - 1)
        CALL
    return 0


if __name__ == "__main__":
    main(sys.argv)
