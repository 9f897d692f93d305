"""A product that reaches no mask must not wrap, though the result of `+=` is never used."""
# dialect: 3


class Total:
    value = 0.0

    def __iadd__(self, other):
        self.value += other
        return self


def main(argv):
    total, side = Total(), len(argv) << 40
    total += side * side  # stops: OverflowError
