# dialect: 2
import math


def main(argv):
    try:
        math.pow(0.0 * len(argv), -1e300 * 1e300)
    except ValueError:
        print("domain error")
    return 0
