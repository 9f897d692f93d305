# dialect: 3
def power(exponent):
    return 3**exponent


def main(argv):
    print(power(2) & 255, power(len(argv)) & 255, (2 * len(argv)) ** -2)
    return 0
