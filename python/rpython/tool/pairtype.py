"""Classes that later code can add to, and methods chosen by the classes of two objects."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


class extendabletype(type):
    """`class __extend__(A, B)` adds its body to A and to B instead of making a class."""

    def __new__(cls, name, bases, members):
        # type: (str, tuple[type, ...], dict[str, Any]) -> Any
        if name != "__extend__":
            return type.__new__(cls, name, bases, members)
        for base in bases:
            for key in set(members) - {"__module__", "__qualname__"}:
                setattr(base, key, members[key])
        return None


_PAIR_TYPES = {}  # type: dict[tuple[type, type], Any]


def pairtype(first, second):
    # type: (type, type) -> Any
    """The class of `pair(a, b)`, to which `class __extend__(pairtype(A, B))` adds methods."""
    if (first, second) not in _PAIR_TYPES:
        bases = [pairtype(base, second) for base in first.__bases__]
        bases += [pairtype(first, base) for base in second.__bases__]
        name = "pairtype(%s, %s)" % (first.__name__, second.__name__)
        _PAIR_TYPES[first, second] = extendabletype(name, tuple(bases) or (tuple,), {})
    return _PAIR_TYPES[first, second]


def pair(first, second):
    # type: (Any, Any) -> Any
    return pairtype(first.__class__, second.__class__)((first, second))


def pairmro(first, second):
    # type: (type, type) -> Iterator[tuple[type, type]]
    return ((left, right) for right in second.__mro__ for left in first.__mro__)


class DoubleDispatchRegistry(object):
    """Maps pairs of classes to values, which their subclasses inherit."""

    def __init__(self):
        # type: () -> None
        self._values = {}  # type: dict[tuple[type, type], Any]

    def __setitem__(self, classes, value):
        # type: (tuple[type, type], Any) -> None
        self._values[classes] = value

    def __getitem__(self, classes):
        # type: (tuple[type, type]) -> Any
        for inherited in pairmro(*classes):
            if inherited in self._values:
                return self._values[inherited]
        raise KeyError(classes)


class DoubleDispatchFunction(object):
    """A function with versions, from `@function.register(A, B)`, for its first two arguments."""

    def __init__(self, function):
        # type: (Callable[..., Any]) -> None
        self._versions = DoubleDispatchRegistry()
        self._versions[object, object] = function

    def register(self, first, second):
        # type: (type, type) -> Callable[[Any], Any]
        def add(function):
            # type: (Callable[..., Any]) -> Any
            self._versions[first, second] = function
            return function

        return add

    def __call__(self, first, second, *others, **named):
        # type: (Any, Any, *Any, **Any) -> Any
        return self._versions[type(first), type(second)](first, second, *others, **named)


doubledispatch = DoubleDispatchFunction
