"""The message of a failed check, as this very Python words it. This runs in the host."""

import operator

from rpython._prelude.intrinsics import memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SAMPLES = {
    "none": None,
    "bool": False,
    "int": 0,
    "uint": 0,
    "float": 0.0,
    "byte": b"",
    "bytes": b"",
    "char": "",
    "text": "",
    "list": [],
    "tuple": (),
    "long_tuple": (),
    "bytearrays": bytearray(),
}  # type: dict[str, Any]


def provoke(operation, is_attribute, *kinds):
    # type: (str, bool, *str) -> str | None
    """Does the operation on empty or zero values of these kinds, and gives what Python says."""
    samples = [_SAMPLES.get(kind, 0) for kind in kinds]
    try:
        if is_attribute:
            getattr(samples[0], operation)()
        else:
            (getattr(operator, operation, None) or eval(operation))(*samples)
    except Exception as error:
        return str(error)
    return None


@memo
def complaint(expression):
    # type: (str) -> str
    """What Python says when it evaluates this."""
    try:
        eval(expression)
    except Exception as error:
        return str(error)
    raise AssertionError("%s does not raise" % expression)
