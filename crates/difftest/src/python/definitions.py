"""Each program gets its own copy of the definitions that it mentions, so it has its own types.

Two empty lines separate them. The later ones are for Python 3.
"""


class Base(object):
    kind = 0

    def __init__(self, a):
        self.a = a
        self.b = 1
        self.real = 0.5
        self.name = "base"
        self.next = None

    def peek(self):
        return self.a

    def mixed(self, number):
        return self.b ^ number

    def linked(self, other):
        self.next = other
        return self

    @property
    def total(self):
        return self.a ^ self.b

    @total.setter
    def total(self, value):
        self.b = value ^ self.a

    @classmethod
    def make(cls, a):
        return cls(a ^ cls.kind)

    @staticmethod
    def halved(number):
        return number >> 1

    def visit(self, number):
        return visit_base(self, number)


class Left(Base):
    kind = 1

    def __init__(self, a):
        Base.__init__(self, a)
        self.extra = ~a

    def peek(self):
        return self.extra

    def mixed(self, number):
        return self.extra & number

    def visit(self, number):
        return visit_left(self, number)


class Right(Base):
    kind = 2

    def visit(self, number):
        self.a ^= number
        return self.b


class Deep(Left):
    def peek(self):
        return Left.peek(self) >> 1


class Counting(object):
    _mixin_ = True

    def counted(self):
        self.b = (self.b + 1) & 255
        return self.peek()


class Mixed(Right, Counting):
    kind = 3


class Bag(object):
    def __init__(self, items):
        self.items = items
        self.flag = False
        self.pair = (0, None)


class Cell(object):
    _immutable_fields_ = ["value", "rest", "digits[*]"]

    def __init__(self, value, rest):
        self.value = value
        self.rest = rest
        self.digits = [value & 15, value >> 60]


class Setting(object):
    _immutable_fields_ = ["level?"]

    def __init__(self):
        self.level = 2


class Operation(object):
    def __init__(self, mask, function):
        self.mask = mask
        self.function = function

    def _freeze_(self):
        return True

    def apply(self, number):
        return self.function(number & self.mask)


class Watch(object):
    def __init__(self, code):
        self.code = code

    def __enter__(self):
        note(self.code)
        return self.code

    def __exit__(self, kind, value, traceback):
        note(~self.code)


def double(number):
    return intmask(number * 2)


def low_bits(number):
    return number & 15


def noisy(number):
    return note(number) >> 1


def fussy(number):
    if number & 7 == 3:
        raise Failure(number)
    return ~number


def same_digit(left, right):
    return left & 7 == right & 7


def digit_hash(number):
    return number & 3


@jit.elidable
def scrambled(number):
    return intmask(number * 40503) >> 3


@specialize.argtype(0, 1)
def either(first, second, wants_first):
    return first if wants_first else second


@specialize.arg(1)
def field_of(thing, name):
    return getattr(thing, name)


def spread(first, *rest):
    return first ^ rest[0] ^ rest[-1] ^ len(rest)


def defaulted(first, second=5, third=None):
    return first ^ second ^ (0 if third is None else third.a)


def countdown(number):
    while number > 0:
        yield note(number)
        number -= 1


IntSort = make_timsort_class()


ROOT = Left(5).linked(Right(6))


THINGS = [Base(1), ROOT, Deep(2)]


NUMBERS = [3, -1, 4]


PRIMES = [2, 3, 5, 7]


BAG = Bag([7, 8])


BY_NUMBER = new_dict([(2, 20), (0, -7)])


BY_NAME = new_dict([("a", 1)])


SETTING = Setting()


DOUBLING = Operation(255, double)


NOTING = Operation(-2, noisy)


FIELDS = unrolling_iterable(["a", "b"])


COUNT = 0


def counted(step):
    global COUNT
    COUNT = (COUNT + (step & 255)) & 4095
    return COUNT


def keyworded(first, /, second=2, *, third, fourth=4):
    return first ^ (second >> 1) ^ (third >> 2) ^ (fourth >> 3)


def accumulator(total):
    def add(number):
        nonlocal total
        total ^= number >> 1
        return total
    return add


def traced(function):
    def wrapper(number):
        note(number)
        return note(function(number))
    return wrapper


def guarded(numbers):
    try:
        for number in numbers:
            yield fussy(number)
    finally:
        note(77)


class Masker:
    def __init__(self, mask):
        self.mask = mask

    def __call__(self, number):
        return number & self.mask


class Deeper(Deep):
    def __init__(self, a, *, b=2):
        super().__init__(a)
        self.b = b

    def peek(self):
        return super().peek() ^ self.b


class Lazy:
    def __init__(self, number):
        if number & 1:
            self.number = number
        if number & 2:
            self.thing = Base(number)


class Ignoring:
    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        note(int(kind is None))
        return world.hash & 64 == 0


class Told(Exception):
    pass


@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 0


@dataclass
class Record:
    name: str
    count: Optional[int] = None
    marks: list[int] = field(default_factory=list)


class Colour(Enum):
    RED = 1
    GREEN = 2
    BLUE = 4


class Level(IntEnum):
    LOW = -1
    NONE = 0
    HIGH = 2


class Span(NamedTuple):
    start: int
    label: str = "s"


@dataclass
class Circle:
    radius: int

    def size(self):
        return self.radius


@dataclass
class Square:
    side: int
    filled: bool = False

    def size(self):
        return ~self.side


class Vector:
    def __init__(self, x):
        self.x = x & 1023

    def __add__(self, other):
        return Vector(self.x + other.x)

    def __mul__(self, factor):
        return Vector(self.x * factor)

    def __rmul__(self, factor):
        return Vector(self.x * factor + 1)

    def __neg__(self):
        return Vector(-self.x)

    def __ixor__(self, other):
        self.x ^= other.x
        return self

    def __eq__(self, other):
        return isinstance(other, Vector) and self.x & 3 == other.x & 3

    def __hash__(self):
        return self.x & 1

    def __lt__(self, other):
        return self.x < other.x

    def __bool__(self):
        return self.x & 1 == 1

    def __repr__(self):
        return f"<{self.x}>"


class Ring:
    def __init__(self, size):
        self.slots = [size] * (size & 3)

    def __len__(self):
        return len(self.slots)

    def __getitem__(self, index):
        return self.slots[note(index)]

    def __setitem__(self, index, value):
        self.slots[note(index)] = value

    def __contains__(self, value):
        return note(value) in self.slots

    def __iter__(self):
        yield from self.slots


class Ticks:
    def __init__(self, left):
        self.left = left & 3

    def __iter__(self):
        return self

    def __next__(self):
        if self.left == 0:
            raise StopIteration
        self.left -= 1
        return self.left


class Access(Flag):
    READ = 1
    WRITE = 2


Item = TypeVar("Item")


@dataclass
class Box(Generic[Item]):
    item: Item


class Plain:
    def __init__(self, number):
        self.number = number

    def value(self):
        return self.number


class Inverted(Plain):
    def value(self):
        return ~super().value()


class Shifted(Plain):
    def value(self):
        return super().value() >> 1


class Both(Inverted, Shifted):
    pass


class Tally:
    total = 0

    @classmethod
    def bump(cls, number):
        cls.total ^= number
        return cls.total


@functools.lru_cache(maxsize=2)
def remembered(number):
    return note(number) & 7


@contextmanager
def managed(number):
    try:
        yield note(number)
    except Worse as failure:
        note(failure.code)
    finally:
        note(~number)


def mixer(total):
    while True:
        total ^= yield total >> 1


def started(generator):
    next(generator)
    return generator
