"""Characters, tuples, functions and bound methods convert where they meet wider types."""
import weakref


class Counter(object):
    def __init__(self, start):
        self.value = start

    def step(self, by=1):
        self.value += by
        return self.value


SHARED = Counter(100)
WEAK = weakref.ref(SHARED)
STEP = SHARED.step


def pick(n):
    if n == 0:
        return ("c", None, ())
    if n == 1:
        return ("word", Counter(n), ())
    return None


def first(a, b=2):
    return a + b


def second(b, a=5):
    return a - b


def evens(limit):
    for n in range(limit):
        try:
            if n % 2:
                raise ValueError
            yield n, "even"
        except ValueError:
            yield -n, "o"


def main(argv):
    one = len(argv)
    for n in range(3):
        picked = pick(n * one)
        if picked is not None:
            print("%s %d" % (picked[0], -1 if picked[1] is None else picked[1].value))
    words = [char for char in "ab" * one] + ["long"]
    print(",".join(words))
    print(" ".join([str(function(one) + function(a=3, b=one)) for function in [first, second]]))
    print(" ".join([str(step()) for step in [STEP, Counter(one).step]]))
    own = Counter(5)
    print(" ".join([str(ref().value) for ref in [WEAK, weakref.ref(own)]]) + " %d" % own.value)
    print(" ".join(["%d %s" % pair for pair in evens(3 + one)]))
    return 0
