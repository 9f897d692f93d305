"""To pass over any of these would give another result than Python's."""
# dialect: 3


class Counting(type):
    def __call__(cls):
        print("made")
        return super().__call__()


class Counted(metaclass=Counting):
    pass


class Masked:
    def __getattribute__(self, name):
        return 2


class Open:
    def __getattr__(self, name):
        return 2


def main(argv):
    Counted()  # error 1
    Masked()  # error 2
    print(hasattr(Open(), "size"))  # error 3
