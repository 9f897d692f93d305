"""A `slice` as a value, which a `__getitem__` gets."""

from rpython._prelude.intrinsics import generic, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@per_site
def new(start, stop, step):
    # type: (int | None, int | None, int | None) -> Any
    part = new_record("slice_objects")
    part._start, part._stop, part._step = start, stop, step
    return part


attribute_start = generic(lambda part: part._start)
attribute_stop = generic(lambda part: part._stop)
attribute_step = generic(lambda part: part._step)
op_type = generic(lambda part: slice)
select = per_site(lambda sequence, part: sequence[part._start : part._stop : part._step])


@per_site
def replace(sequence, part, values):
    # type: (Any, Any, Any) -> None
    sequence[part._start : part._stop : part._step] = values


@generic
def method_indices(part, length):
    # type: (Any, int) -> tuple[int, int, int]
    if length < 0:
        raise ValueError("length should not be negative")
    places = range(length)[part._start : part._stop : part._step]
    return places.start, places.stop, places.step
