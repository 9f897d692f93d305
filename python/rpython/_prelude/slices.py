"""Python's rules for indices and slice bounds."""

from rpython._prelude.intrinsics import cast_int, check, generic, inline, scalar


@inline
@generic
def checked_index(index, length):
    # type: (int, int) -> int
    at = cast_int(index, 64, True)
    if scalar("uint_lt", at, length):
        return at
    at = scalar("int_add", at, length)
    check(scalar("uint_lt", at, length), "index")
    return at


@inline
@generic
def bound(index, length, missing):
    # type: (int | None, int, int) -> int
    """One end of a slice, from 0 to `length`."""
    if index is None:
        return missing
    at = cast_int(index, 64, True)
    if at < 0:
        at = scalar("int_add", at, length)
        return at if at > 0 else 0
    return at if at < length else length


@inline
def distance(start, stop):
    # type: (int, int) -> int
    return scalar("int_sub", stop, start) if stop > start else 0


@generic
def stepped(start, stop, step, length):
    # type: (int | None, int | None, int, int) -> tuple[int, int]
    """The first index of a slice with a step, and how many items it has."""
    if step == 0:
        raise ValueError("slice step cannot be zero")
    if step > 0:
        first = bound(start, length, 0)
        return first, steps(first, bound(stop, length, length), step)
    first = _backward_bound(start, length, length - 1)
    return first, steps(first, _backward_bound(stop, length, -1), step)


@generic
def _backward_bound(index, length, missing):
    # type: (int | None, int, int) -> int
    if index is None:
        return missing
    if index < 0:
        return index + length if index >= -length else -1
    return index if index < length else length - 1


def steps(start, stop, step):
    # type: (int, int, int) -> int
    """The length of a range. It divides unsigned, because the span may not fit in an int."""
    if step < 0:
        start, stop, step = stop, start, scalar("int_sub", 0, step)
    if start >= stop:
        return 0
    span = scalar("int_sub", scalar("int_sub", stop, start), 1)
    count = scalar("int_add", cast_int(scalar("uint_div", span, step), 64, True), 1)
    check(count > 0, "overflow")
    return count


@inline
@generic
def repeated_length(length, times):
    # type: (int, int) -> int
    count = cast_int(times, 64, True)
    if count <= 0:
        return 0
    total = scalar("int_mul", length, count)
    if length != 1:
        check(scalar("uint_mul_high", length, count) == 0 and total >= 0, "memory")
    return total
