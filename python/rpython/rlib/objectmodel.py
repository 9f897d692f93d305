"""Hints to the compiler, hashes, and the operations on lists and dicts that Python lacks."""

import math
import sys

from rpython._prelude import intrinsics
from rpython._prelude.intrinsics import generic, inline, is_kind, mark, native, per_site
from rpython._prelude.intrinsics import we_are_translated as we_are_translated
from rpython.rlib._rdict import r_dict as r_dict
from rpython.rlib._rdict import r_ordereddict as r_ordereddict
from rpython.rlib.rarithmetic import intmask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator, Protocol, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])

    class _Specialization(Protocol):
        def __call__(self, *positions):
            # type: (*int) -> Callable[[F], F]
            pass


we_are_translated_to_c = we_are_translated
NOT_CONSTANT = object()
NO_DEFAULT = object()


def _specialization(name):
    # type: (str) -> _Specialization
    def choose(*positions):
        # type: (*int) -> Callable[[F], F]
        listed = "(%s)" % ", ".join(map(str, positions)) if positions else ""
        return mark(_annspecialcase_="specialize:" + name + listed)

    return staticmethod(choose)


class specialize(object):
    """Decorators that give a function several copies, each typed on its own."""

    # For each constant value of the arguments at these positions.
    arg = _specialization("arg")
    # Likewise, with one more copy for all that are not constant.
    arg_or_var = _specialization("arg_or_var")
    # For each type of the arguments at these positions.
    argtype = _specialization("argtype")
    # For each item type of the list at this position.
    arglistitemtype = _specialization("arglistitemtype")
    # For each combination of argument types.
    ll = _specialization("ll")
    # Likewise, and for each constant value of the arguments at these positions.
    ll_and_arg = _specialization("ll_and_arg")
    # For each call.
    call_location = _specialization("call_location")
    # No copy at all: it runs during the build, for each combination of constant arguments.
    memo = _specialization("memo")


always_inline = inline
try_inline = inline
dont_inline = intrinsics.out_of_line
not_rpython = mark(_not_rpython_=True)


def enforceargs(*types, **options):
    # type: (*Any, **Any) -> Callable[[Any], Any]
    """Documents the types of a function's arguments, which inference finds for itself."""
    return mark(_annenforceargs_=types)


def register_replacement_for(replaced, sandboxed_name=None):
    # type: (object, str | None) -> Callable[[Any], Any]
    """A decorator: a built program calls its function wherever the source calls `replaced`."""
    from rpython._prelude import replace_calls

    return lambda function: replace_calls(replaced, function)


def _copied_member(member):
    # type: (Any) -> Any
    from rpython.tool.sourcetools import func_with_new_name

    if isinstance(member, type(_lineage)):
        return func_with_new_name(member, member.__name__)
    if isinstance(member, (staticmethod, classmethod)):
        return type(member)(_copied_member(member.__func__))
    if isinstance(member, property):
        return property(*map(_copied_member, (member.fget, member.fset, member.fdel)))
    return member


def _lineage(cls):
    # type: (Any) -> list[Any]
    if hasattr(cls, "__mro__"):
        return [base for base in cls.__mro__ if base is not object]
    return [cls] + [ancestor for base in cls.__bases__ for ancestor in _lineage(base)]


def import_from_mixin(mixin, special_methods=("__init__", "__del__")):
    # type: (Any, Iterable[str]) -> None
    """In the body of a class, takes copies of another's members, which are typed apart from them.

    Of the names like `__this__`, it takes only the special methods that are listed.
    """
    body = sys._getframe(1).f_locals
    members = {}  # type: dict[str, Any]
    immutable = []  # type: list[str]
    for cls in reversed(_lineage(mixin)):
        members.update(vars(cls))
        immutable += vars(cls).get("_immutable_fields_", [])
    if "_mixin_" in members:
        raise TypeError("import_from_mixin takes a class without `_mixin_`")
    members.pop("_immutable_fields_", None)
    for name, member in members.items():
        if name in special_methods or not (name.startswith("__") and name.endswith("__")):
            if name in body:
                raise TypeError("import_from_mixin would replace the class's own %r" % name)
            body[name] = _copied_member(member)
    if immutable:
        body["_immutable_fields_"] = list(body.get("_immutable_fields_", [])) + immutable


class UnboxedValue(object):
    """A base for a class whose one field, which `__slots__` names, is an integer of 63 bits."""

    _mixin_ = True
    __slots__ = ()

    def __init__(self, value):
        # type: (int) -> None
        if not -(1 << 62) <= value < 1 << 62:
            raise OverflowError
        setattr(self, _only_slot(self.__class__), value)

    def get_untagged_value(self):
        # type: () -> int
        return getattr(self, _only_slot(self.__class__))


@intrinsics.memo
def _only_slot(cls):
    # type: (Any) -> str
    return cls.__slots__ if isinstance(cls.__slots__, str) else cls.__slots__[0]


@per_site
def instantiate(cls, nonmovable=False):
    # type: (Any, bool) -> Any
    """An instance on which `__init__` has not run."""
    if we_are_translated():
        instance = intrinsics.allocate(cls)
        if nonmovable:
            native("gc_collect_young")
        return instance
    if isinstance(cls, type):
        return cls.__new__(cls)  # type: ignore[call-overload]
    return getattr(__import__("types"), "InstanceType")(cls)


@inline
@generic
def keepalive_until_here(*values):
    # type: (*Any) -> None
    if we_are_translated() and len(values) > 0:
        if not is_kind(values[0], "none", "bool", "int", "uint", "float", "byte", "char"):
            intrinsics.keep_alive(values[0])
        keepalive_until_here(*values[1:])


@per_site
def is_annotation_constant(value):
    # type: (Any) -> bool
    return intrinsics.is_constant(value) if we_are_translated() else True


@inline
@generic
def likely(condition):
    # type: (Any) -> bool
    return bool(condition)


unlikely = likely


@generic
def compute_identity_hash(instance):
    # type: (Any) -> int
    """A hash that never changes, whatever the instance's class defines."""
    if we_are_translated():
        return native("identity_hash", instance)
    return 0 if instance is None else object.__hash__(instance)


@generic
def compute_unique_id(instance):
    # type: (Any) -> int
    """A number that no other live object has."""
    if we_are_translated() and is_kind(instance, "pointers"):
        from rpython._c.intrinsics import address_in

        return address_in(instance)
    return native("unique_id", instance) if we_are_translated() else id(instance)


current_object_addr_as_int = compute_unique_id

_MULTIPLIER = 1000003
_STRINGS = (bytes, type(b"".decode("ascii")))


@generic
def compute_hash(value):
    # type: (Any) -> int
    """The original's hash, which for all but instances is the same translated or not."""
    if value is None:
        return 0
    if we_are_translated():
        if is_kind(value, "byte", "char", "bytes", "text"):
            from rpython._prelude.characters import whole

            return native("str_stable_hash", whole(value))
        if is_kind(value, "bool", "int", "uint"):
            return intmask(value)
        if is_kind(value, "class", "constant"):
            return intrinsics.identity_of(value)
    elif isinstance(value, _STRINGS):
        return _hash_string(value)
    elif isinstance(value, (int, type(1 << 64))):
        return intmask(value)
    if isinstance(value, float):
        return _hash_float(value)
    if isinstance(value, tuple):
        return _hash_tuple(value, 0x345678)
    return compute_identity_hash(value)


def _hash_string(string):
    # type: (Any) -> int
    codes = [ord(string[at : at + 1]) for at in range(len(string))]
    hashed = codes[0] << 7 if codes else -1
    for code in codes:
        hashed = intmask(hashed * _MULTIPLIER ^ code)
    return hashed ^ len(codes)


def _hash_float(x):
    # type: (float) -> int
    if x != x:
        return 0
    if math.isinf(x):
        return 314159 if x > 0.0 else -271828
    fraction, exponent = math.frexp(x)
    rest, high = math.modf(fraction * 2.0**31)
    return int(high) + int(rest * 2.0**31) + exponent * (1 << 15)


@generic
def _hash_tuple(values, hashed):
    # type: (Any, int) -> int
    if len(values) == 0:
        return hashed
    return _hash_tuple(values[1:], intmask(hashed * _MULTIPLIER) ^ compute_hash(values[0]))


@per_site
def newlist_hint(sizehint=0):
    # type: (int) -> list[Any]
    """An empty list with room for that many items."""
    items = []  # type: list[Any]
    resizelist_hint(items, sizehint)
    return items


@generic
def resizelist_hint(items, sizehint):
    # type: (list[Any], int) -> None
    if we_are_translated() and sizehint > intrinsics.capacity(items):
        intrinsics.reallocate(items, sizehint)


@generic
def list_get_physical_size(items):
    # type: (list[Any]) -> int
    return intrinsics.capacity(items) if we_are_translated() else len(items)


@generic
def prepare_dict_update(table, count):
    # type: (Any, int) -> None
    """Makes room for that many more keys."""
    if we_are_translated():
        from rpython._prelude.dicts import reserve

        reserve(table, count)


@per_site
def reversed_dict(table):
    # type: (Any) -> Iterator[Any]
    return reversed(table if we_are_translated() else list(table))


@generic
def move_to_end(table, key, last=True):
    # type: (Any, Any, bool) -> None
    if we_are_translated():
        table.move_to_end(key, last)
        return
    table[key] = table.pop(key)
    for other in [] if last else list(table)[:-1]:
        table[other] = table.pop(other)


@generic
def delitem_if_value_is(table, key, value):
    # type: (Any, Any, Any) -> None
    if key in table and table[key] is value:
        del table[key]


@generic
def _public_hash(table, key):
    # type: (Any, Any) -> int
    hasher = table._hasher if we_are_translated() else getattr(table, "key_hash", None)
    return compute_hash(key) if hasher is None else hasher(key)


@generic
def iterkeys_with_hash(table):
    # type: (Any) -> Iterator[Any]
    for key in table:
        yield key, _public_hash(table, key)


@generic
def iteritems_with_hash(table):
    # type: (Any) -> Iterator[Any]
    for key, value in table.items():
        yield key, value, _public_hash(table, key)


# A table has a hash of its own, so these have no use for the one that they are given.


@generic
def contains_with_hash(table, key, hashed):
    # type: (Any, Any, int) -> bool
    return key in table


@generic
def getitem_with_hash(table, key, hashed):
    # type: (Any, Any, int) -> Any
    return table[key]


@generic
def setitem_with_hash(table, key, hashed, value):
    # type: (Any, Any, int, Any) -> None
    table[key] = value


@generic
def delitem_with_hash(table, key, hashed):
    # type: (Any, Any, int) -> None
    del table[key]


@not_rpython
def dict_to_switch(table, inline=True, default=NO_DEFAULT):
    # type: (dict[Any, Any], bool, Any) -> Callable[[Any], Any]
    """A function that looks up a key of a constant dict by a chain of comparisons."""
    from rpython.rlib.unroll import unrolling_iterable

    cases = unrolling_iterable(sorted(table.items()))
    has_default = default is not NO_DEFAULT

    def look_up(sought):
        # type: (Any) -> Any
        for key, value in cases:
            if sought == key:
                return value
        if has_default:
            return default
        raise KeyError

    return always_inline(look_up) if inline else look_up
