import sys

GREATEST = sys.maxsize
LEAST = -GREATEST - 1
lazy_range = xrange if sys.version_info[0] == 2 else range  # noqa: F821


def main(argv):
    one = len(argv)
    for number in range(GREATEST - 5 * one, GREATEST, 4):
        print(GREATEST - number)
    for number in range(LEAST + 5 * one, LEAST, -3):
        print(number - LEAST)
    for number in range(one, 10, GREATEST):
        print(number)
    for number in [LEAST, -5, -4, -2, 4, 7, GREATEST]:
        print("%d %d" % (number in lazy_range(-5, 7 * one, 3), number in lazy_range(4, -5, -2)))
    return 0


if __name__ == "__main__":
    main([0])
