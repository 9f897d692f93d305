"""The program around a function under test. It ends by printing the function's result."""

from __future__ import absolute_import

from rpython._prelude.intrinsics import generic
from rpython.rlib.longlong2float import float2longlong, longlong2float
from rpython.rlib.nonconst import NonConstant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# What follows it is a letter for the result's type, and then its value.
MARKER = "\0keelback result\0"


def calling(function, args):
    # type: (Callable[..., object], tuple[object, ...]) -> Callable[[list[str]], int]
    for argument in args:
        function = _with_first_argument(function, argument)

    def main(argv):
        # type: (list[str]) -> int
        print(MARKER + _encode(function()))
        return 0

    return main


def _with_first_argument(function, argument):
    # type: (Callable[..., object], object) -> Callable[..., object]
    def call(*others):
        # type: (*object) -> object
        # Were it a constant, the compiler might do the work that the test means for the JIT.
        return function(NonConstant(argument), *others)

    return call


@generic
def _encode(result):
    # type: (object) -> str
    if result is None:
        return "n"
    if isinstance(result, bool):
        return "b1" if result else "b0"
    if isinstance(result, int):
        return "i%d" % result
    if isinstance(result, float):
        return "f%d" % float2longlong(result)
    if isinstance(result, str):
        return "s" + result
    return "?"


def decode(text):
    # type: (str) -> Any
    decoders = {
        "n": lambda _: None,
        "b": lambda digit: digit == "1",
        "i": int,
        "f": lambda bits: longlong2float(int(bits)),
        "s": str,
    }  # type: dict[str, Callable[[str], object]]
    if text[0] not in decoders:
        raise TypeError("only None, a bool, an int, a float or a str comes back from the program")
    return decoders[text[0]](text[1:])
