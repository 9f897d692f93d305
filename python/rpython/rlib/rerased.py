"""Values that hide their type, so that one field can hold several.

A built program does not check that a value is unerased by the pair that erased it.
"""

from rpython._prelude import intrinsics
from rpython._prelude.intrinsics import generic, inline, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class ErasingPairIdentity(object):
    """Stands for the one type that a pair of functions erases."""

    def __init__(self, name):
        # type: (str) -> None
        self.name = name

    def _freeze_(self):
        # type: () -> bool
        return True

    def __deepcopy__(self, copies):
        # type: (dict[int, Any]) -> ErasingPairIdentity
        return self

    def __repr__(self):
        # type: () -> str
        return "ErasingPairIdentity(%r)" % self.name


class Erased(object):
    def __init__(self, value, identity):
        # type: (Any, ErasingPairIdentity) -> None
        self._value = value
        self._identity = identity

    def _keelback_record_(self):
        # type: () -> tuple[str, dict[str, object]]
        return "erased", {"_identity": self._identity, "_value": self._value}

    def __repr__(self):
        # type: () -> str
        return "Erased(%r, %r)" % (self._value, self._identity)


def new_erasing_pair(name):
    # type: (str) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]
    identity = ErasingPairIdentity(name)

    @inline
    @generic
    def erase(value):
        # type: (Any) -> Any
        if we_are_translated():
            return intrinsics.erase(identity, value)
        return Erased(value, identity)

    @inline
    def unerase(erased):
        # type: (Any) -> Any
        if we_are_translated():
            return intrinsics.unerase(identity, erased)
        assert erased._identity is identity, "%r was not erased by %r" % (erased, identity)
        return erased._value

    return erase, unerase


def new_static_erasing_pair(name):
    # type: (str) -> tuple[Any, Any]
    """A pair for the body of a class."""
    erase, unerase = new_erasing_pair(name)
    return staticmethod(erase), staticmethod(unerase)


_erase_int, unerase_int = new_erasing_pair("int")


def erase_int(number):
    # type: (int) -> Any
    """Raises OverflowError unless the number fits in 63 bits."""
    if not -(1 << 62) <= number < 1 << 62:
        raise OverflowError
    return _erase_int(number)
