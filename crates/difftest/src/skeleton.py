class Base(object):
    kind = 0

    def __init__(self, a):
        self.a = a
        self.b = 1
        self.real = 0.5
        self.name = "base"
        self.next = None
        self.items = [a]

    def peek(self):
        return self.a

    def linked(self, other):
        self.next = other
        return self

    @property
    def total(self):
        return self.a ^ self.b

    @total.setter
    def total(self, value):
        self.b = value ^ self.a

    def visit(self, number):
        return visit_Base(self, number)


class Left(Base):
    kind = 1

    def __init__(self, a):
        Base.__init__(self, a)
        self.extra = ~a

    def peek(self):
        return self.extra

    def visit(self, number):
        return visit_Left(self, number)


class Right(Base):
    kind = 2

    def visit(self, number):
        return visit_Right(self, number)


class Deep(Left):
    def peek(self):
        return Left.peek(self) >> 1


ROOT = Left(5).linked(Right(6))
THINGS = [Base(1), ROOT, Deep(2)]
NUMBERS = [3, -1, 4]
BY_NUMBER = new_dict([(2, 20), (0, -7)])
BY_NAME = new_dict([("a", 1)])
driver = jit.JitDriver(greens=[], reds=["turn", "carried", "kept"])


def run():
    turn = carried = 0
    kept = Base(0)
    while turn < 24:
        driver.jit_merge_point(turn=turn, carried=carried, kept=kept)
        try:
            kept = step(turn, carried, kept)
            carried = kept.a
        except Failure as failure:
            carried = failure.code
        # The handlers of failed checks
        turn += 1
        note(carried)
        if turn % 8 == 0:
            print(world.hash)
    for thing in THINGS + [kept]:
        note(thing.total)
        note_text(thing.name)
        for number in thing.items + NUMBERS:
            note(number)
    print(world.hash)
