"""`collections.Counter`: a dict whose `_class` says so."""

from rpython._prelude.intrinsics import generic, is_kind, memo, per_site, reject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


@memo
def library_class(name):
    # type: (str) -> Any
    return getattr(__import__("collections"), name)


@per_site
def new(source=None):
    # type: (Any) -> Any
    from rpython._prelude import dicts

    counter = dicts.new(cls=library_class("Counter"))
    if not is_kind(source, "none"):
        count(counter, source, 1)
    return counter


@generic
def count(counter, source, sign):
    # type: (Any, Any, int) -> None
    if is_kind(source, "dicts"):
        for key, number in source.items():
            counter[key] = counter[key] + sign * number
    else:
        for key in source:
            counter[key] = counter[key] + sign


@generic
def _only(counter):
    # type: (Any) -> Any
    if counter._class is not library_class("Counter"):
        if is_kind(counter._class, "none"):
            reject("only a `Counter` has this method or operator")
        raise TypeError("the dict is not a Counter")
    return counter


@generic
def subtract(counter, source):
    # type: (Any, Any) -> None
    count(_only(counter), source, -1)


@generic
def total(counter):
    # type: (Any) -> Any
    return sum(_only(counter).values())


@per_site
def most_common(counter, n=None):
    # type: (Any, int | None) -> list[Any]
    pairs = sorted(_only(counter).items(), key=_number, reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]


_number = generic(lambda pair: pair[1])


@generic
def elements(counter):
    # type: (Any) -> Iterator[Any]
    for key, number in _only(counter).items():
        for _ in range(number):
            yield key


def _operator(combine):
    # type: (Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]
    """The operator, which keeps only the positive counts, and its form with `=`."""

    @generic
    def in_place(counter, other):
        # type: (Any, Any) -> Any
        for key in list(_only(counter)) + [key for key in other if key not in counter]:
            counter[key] = combine(counter[key], other.get(key, 0))
            if counter[key] <= 0:
                del counter[key]
        return counter

    return per_site(lambda counter, other: in_place(new(_only(counter)), other)), in_place


add, add_in_place = _operator(generic(lambda left, right: left + right))
sub, sub_in_place = _operator(generic(lambda left, right: left - right))
union, union_in_place = _operator(generic(lambda left, right: max(left, right)))
meet, meet_in_place = _operator(generic(lambda left, right: min(left, right)))
positive = per_site(lambda counter: add(counter, new()))
negative = per_site(lambda counter: sub(new(), counter))
