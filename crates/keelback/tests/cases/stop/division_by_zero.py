"""An integer division by zero stops the program, even if its result is not used."""


def main(argv):
    10 // (len(argv) - 1)  # stops: ZeroDivisionError
    return 0
