"""Stack switching, which is not supported yet."""

from rpython._prelude.intrinsics import reject, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REFUSAL = "stacklets are not supported yet"


class StackletThread(object):
    def __init__(self, *ignored):
        # type: (*Any) -> None
        if we_are_translated():
            reject(_REFUSAL)
        raise NotImplementedError(_REFUSAL)

    new = switch = is_empty_handle = get_null_handle = __init__  # type: Any
