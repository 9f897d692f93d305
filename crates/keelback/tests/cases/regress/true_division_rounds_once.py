# dialect: 3
def main(argv):
    one = len(argv)
    numbers = [0, 3, -7, 2**53 + one, (2**63 - 1) * one, -(2**62) * 2 * one, 806181356001495619]
    for dividend in numbers:
        print([dividend / divisor for divisor in numbers[1:]])
    print((0xFFFFFFFFFFFFFFFF - one) / 3, (one > 0) / 4)
    try:
        print(2**60 / (one - 1))
    except ZeroDivisionError:
        print("by zero")
    return 0


if __name__ == "__main__":
    main([0])
