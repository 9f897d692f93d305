"""Machine operations. Each takes the type of its result first: `llop.int_mod(Signed, a, b)`."""

from rpython._prelude.intrinsics import generic_on, inline
from rpython.rlib.debug import debug_print_traceback
from rpython.rlib.rarithmetic import int_c_div, int_c_mod, intmask, r_uint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def _operation(compute):
    # type: (Callable[[int, int], int]) -> Any
    @inline
    @generic_on(0)
    def apply(result_type, left, right):
        # type: (Any, int, int) -> int
        return result_type.convert(compute(intmask(left), intmask(right)))

    return apply


class _Operations(object):
    def __init__(self):
        # type: () -> None
        self.int_add = self.uint_add = _operation(lambda a, b: intmask(a + b))
        self.int_sub = self.uint_sub = _operation(lambda a, b: intmask(a - b))
        self.int_mul = self.uint_mul = _operation(lambda a, b: intmask(a * b))
        # These two round towards zero, as C does.
        self.int_floordiv = _operation(int_c_div)
        self.int_mod = _operation(int_c_mod)
        self.uint_floordiv = _operation(lambda a, b: r_uint(a) // r_uint(b))
        self.uint_mod = _operation(lambda a, b: r_uint(a) % r_uint(b))
        self.int_lshift = self.uint_lshift = _operation(lambda a, b: r_uint(a) << (b & 63))
        self.int_rshift = _operation(lambda a, b: a >> (b & 63))
        self.uint_rshift = _operation(lambda a, b: r_uint(a) >> (b & 63))

    @generic_on(1)
    def debug_print_traceback(self, result_type):
        # type: (Any) -> None
        debug_print_traceback()

    def _freeze_(self):
        # type: () -> bool
        return True


llop = _Operations()
