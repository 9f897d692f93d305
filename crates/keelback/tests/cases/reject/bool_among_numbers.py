"""Neither result could tell `True` from 1."""
# dialect: 3


def real(flag):
    return True if flag else 1.5  # error 1


def whole(flag):
    return True if flag else 1


def main(argv):
    print(real(len(argv)))
    print(whole(len(argv)) is True)  # error 2
