def main(argv):
    for number in range(-2, 3):
        for length in range(2):
            try:
                print(number, number.to_bytes(length, "little", signed=True))
            except OverflowError:
                print(number, "does not fit")
    return 0


if __name__ == "__main__":
    main([])
