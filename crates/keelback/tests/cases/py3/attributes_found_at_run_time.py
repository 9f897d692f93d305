"""`hasattr`, `getattr` and `super`, where only the run knows the answer."""
import sys


class FinalState:
    pass


class Lazy:
    made = 0
    state: FinalState

    def get(self):
        if not hasattr(self, "value"):
            self.value = 4
            self.state = FinalState()
            Lazy.made += 1
        return self.value

    @classmethod
    def title(cls):
        return cls.__name__


class Lazier(Lazy):
    def describe(self):
        return super().title()


class Undecided:
    def __bool__(self):
        raise ValueError("neither")


PREBUILT = Lazy()
PREBUILT.value = 9


def main(argv):
    for lazy in [Lazy(), PREBUILT]:
        print(hasattr(lazy, "value"), getattr(lazy, "value", -1), lazy.get(), lazy.get())
    print(getattr(Lazy, "made", -1), Lazier().describe(), Lazy.__module__, repr(Lazy))
    print(len(argv) in {1, 2}, len(argv) not in {2, 3, 4, 5, 6, 7, 8, 9, 10})
    try:
        maybe = Undecided() if argv else None
        if maybe:
            print("true")
    except ValueError as error:
        print(error)


if __name__ == "__main__":
    main(sys.argv)
