"""`struct.unpack` for a constant format. A format of one value gives that value, not a tuple."""

from rpython._prelude.intrinsics import generic_on
from rpython._prelude.packing import reader_of, size_of
from rpython.rlib.rstruct.error import StructError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic_on(0)
def runpack(format, data):
    # type: (str, bytes) -> Any
    if len(data) < size_of(format):
        raise StructError("unpack str size too short for format")
    values = reader_of(format)(data, 0)
    return values[0] if len(values) == 1 else values
