# dialect: 3
def main(argv):
    one = len(argv)
    seed = 0x7FFFFFFFFFFFFFF1
    print((seed * 6364136223846793005 + one) & 0xFFFFFFFFFFFFFFFF)
    state = seed << 13
    for _ in range(3):
        state = state * 31 ^ one
    print(state & 0xFFFF_FFFF)
    return 0


if __name__ == "__main__":
    main([0])
