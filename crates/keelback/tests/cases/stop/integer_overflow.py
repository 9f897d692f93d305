"""An integer that outgrows 64 bits stops the program."""
# dialect: 3


def main(argv):
    n = len(argv) + 1
    for _ in range(10):
        n = n * n  # stops: OverflowError
    print(n)
    return 0
