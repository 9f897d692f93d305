"""Hiding a constant from inference."""

from rpython._prelude.intrinsics import not_constant, per_site, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@per_site
def NonConstant(value):
    # type: (Any) -> Any
    """The value, of which inference knows only the type, so that no branch on it is dead."""
    return not_constant(value) if we_are_translated() else value
