"""Python unbinds the name at the end of the block."""

# dialect: 3


def main(argv):
    e = 5
    try:
        int(argv[0])
    except ValueError as e:
        print(e)
    print(e)  # error
    return 0
