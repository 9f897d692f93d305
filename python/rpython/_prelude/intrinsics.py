"""The primitives that the compiler implements, on which the prelude and `rpython` are written.

A function marked `@intrinsic` is never compiled: its body is what it does untranslated. Those that
only the prelude uses have no such behaviour. Nothing here checks an index unless it says so.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])

PY3 = sys.version_info[0] >= 3


def mark(**marks):
    # type: (**object) -> Callable[[F], F]
    """A decorator that sets attributes which the compiler reads."""

    def decorate(function):
        # type: (F) -> F
        function.__dict__.update(marks)
        return function

    return decorate


def intrinsic(function):
    # type: (F) -> F
    return mark(_keelback_intrinsic_=function.__name__)(function)


def _translated_only(name):
    # type: (str) -> Callable[..., Any]
    def stand_in(*args):
        # type: (*Any) -> Any
        raise NotImplementedError("%s exists only in a built program" % name)

    return mark(_keelback_intrinsic_=name)(stand_in)


# One copy for each combination of argument types. Each list or record type counts as its own.
generic = mark(_annspecialcase_="specialize:ll")
# One copy for each call, as a function needs that makes the list or record which it returns.
per_site = mark(_annspecialcase_="specialize:call_location")
# A call whose arguments are all constants runs in the host, at build time.
foldable = mark(_keelback_foldable_=True)
# The `+ - * <<` that feed only its first argument wrap, even in the Python 3 dialect.
wrapping = mark(_keelback_wrapping_=True)
# It runs in the host, once for each combination of the constants that it is given.
memo = mark(_annspecialcase_="specialize:memo")
# Its named parameters are keyword-only, which Python 2 has no syntax for.
keyword_only = mark(_keelback_keyword_only_=True)
# A fast path, and the slow path that must not bloat it.
inline = mark(_always_inline_=True)
out_of_line = mark(_dont_inline_=True)


def generic_on(*positions):
    # type: (*int) -> Callable[[F], F]
    """Like `generic`, and one copy for each value of the constant arguments at these positions."""
    return mark(_annspecialcase_="specialize:ll_and_arg(%s)" % ", ".join(map(str, positions)))


# kind_of(value): a constant string, so that a test of it leaves the dead branch untyped. One of
# none bool int uint float byte char bytes text tuple long_tuple list instance class constant
# method generator weakref words erased, or a record's kind. `byte` and `char` are one-item `bytes`
# and `text`; in Python 3 an item of `bytes` is an `int`. Narrow integers are `int`.
kind_of = _translated_only("kind_of")
# item_kind(list): that of its items, or "none" while they have no type.
item_kind = _translated_only("item_kind")
# is_kind(value, "kind", ...): a constant; whether its kind is one of those.
is_kind = _translated_only("is_kind")
# keywords_of(**keywords): a tuple of the names and a tuple of the values, as a pair.
keywords_of = _translated_only("keywords_of")
# is_constant(value): whether inference knows the value.
is_constant = _translated_only("is_constant")
# is_blurred(value): a constant; whether an int may really be a bool. Always false in Python 2. (A
# Python 3 `float` may really be an int: `isinstance` tells, at run time.)
is_blurred = _translated_only("is_blurred")
# is_mixed(value): a constant; whether an `instance` may really be a built-in value. See `boxes`.
is_mixed = _translated_only("is_mixed")
# expect(value, contract) gives the value, and is a build error unless it meets the contract (see
# `contracts`). declare(instance, "name", contract) asks the same of all that the attribute gets.
expect = _translated_only("expect")
declare = _translated_only("declare")
# not_constant(value): the value, with inference knowing only its type.
not_constant = _translated_only("not_constant")
# has_method(value, "name"): a constant; whether any class of the instance defines it.
# items_have(list, "name") asks the same of its items.
items_have = _translated_only("items_have")
has_method = _translated_only("has_method")
# settle(): what follows is typed only when all else has been. So a test there can tell what will
# never have a type from what has none yet.
settle = _translated_only("settle")
# reject("message"): a build error at the program's call, if this is reached.
reject = _translated_only("reject")
# check(condition, "failure"): one of the checks in `abi`'s `failure.rs`. It raises where a handler
# can see it and otherwise stops the program. fail("failure", message) always stops it.
check = _translated_only("check")
fail = _translated_only("fail")

# native("name", *args): a function of the table in `abi`'s `natives.rs`.
native = _translated_only("native")
# scalar("name", *args): an operation of the table in `ir`'s `scalar.rs`. Comparisons give bools.
scalar = _translated_only("scalar")
# jit_hint("name", *args): a hint of the table in `ir`'s `op.rs`.
jit_hint = _translated_only("jit_hint")
# rarely(), first in a branch: it is seldom taken, so the other side gets the registers.
rarely = _translated_only("rarely")
# merge_point(driver, **variables) and can_enter(driver, **variables). The driver is frozen, with
# `name`, `greens`, `reds` (a list, or "auto"), `virtualizables`, `is_recursive` and the callbacks
# that `infer`'s `drivers.rs` names. driver_index(driver) is its number.
merge_point = _translated_only("merge_point")
can_enter = _translated_only("can_enter")
driver_index = _translated_only("driver_index")

# cast_int(value, bits, signed): wraps an integer, bool, byte or char to a sized integer, where
# (64, True) is `int`. Calling a class that has `_keelback_int_ = (bits, signed)` does the same.
cast_int = _translated_only("cast_int")
# to_byte(code) and to_char(code) undo `ord`.
to_byte = _translated_only("to_byte")
to_char = _translated_only("to_char")
# raw_load(address, offset, bits, signed), where `bits` 0 means a double, and
# raw_store(address, offset, bits, value). Addresses are integers and offsets count bytes.
raw_load = _translated_only("raw_load")
raw_store = _translated_only("raw_store")

# new_list(length): zeroed. Its items get their type from what is stored in it.
new_list = _translated_only("new_list")
# new_tuple(length): likewise, a tuple whose length varies.
new_tuple = _translated_only("new_tuple")
# new_string(like, length): zeroed, of the type of the string, character or such tuple `like`.
new_string = _translated_only("new_string")
# item(sequence, index) of a list or string. An item of `bytes` is a `byte` in both dialects.
item = _translated_only("item")
# set_item(sequence, index, value) changes a list. init_item(...) fills a fresh list or string.
set_item = _translated_only("set_item")
init_item = _translated_only("init_item")
# copy_items(source, source_start, target, target_start, count), of lists or strings, which may
# overlap, changes a list. init_items(...) fills a fresh list or string.
copy_items = _translated_only("copy_items")
init_items = _translated_only("init_items")
# fill_items(fresh, start, count, value)
fill_items = _translated_only("fill_items")
# clear_items(list, start, count): drops the references that the items hold.
clear_items = _translated_only("clear_items")
# as_item(list, value): widens the list's item type to hold the value, and gives it in that type.
as_item = _translated_only("as_item")
# A list on which none of these three is used is a bare array. capacity(list);
# reallocate(list, capacity), which keeps its items; set_length(list, length), within its capacity.
capacity = _translated_only("capacity")
reallocate = _translated_only("reallocate")
set_length = _translated_only("set_length")
# never_resized(list): a warning if anything resizes it.
never_resized = _translated_only("never_resized")
# lent(copy, *tables) gives the copy of an extension module's argument. It is a build error to keep
# and change a list or dict of it. The tables are dicts that hold those only during the call.
lent = _translated_only("lent")

# new_record("kind"): a zeroed object with its own field types, as a list has its own item type.
# An attribute whose name starts with `_` is a field. The module `_prelude.KIND` has its methods.
new_record = _translated_only("new_record")

# erase(identity, value) and unerase(identity, erased), where the identity is a frozen object that
# stands for one type. A prebuilt erased value is a record of kind "erased", with the slots
# `_identity` and `_value`. Any type can be erased; those that are not references are boxed.
erase = _translated_only("erase")
unerase = _translated_only("unerase")
# new_weakref(instance). Calling the result gives the instance or None.
new_weakref = _translated_only("new_weakref")
# keep_alive(value)
keep_alive = _translated_only("keep_alive")
# allocate(cls): an instance on which `__init__` has not run.
allocate = _translated_only("allocate")
# downcast(cls, reference): what a native function gave, as an instance of the class, or None.
downcast = _translated_only("downcast")
# identity_of(value): an integer that tells apart classes, functions or frozen objects.
identity_of = _translated_only("identity_of")
# class_name(instance), as the dialect's `str`.
class_name = _translated_only("class_name")


@intrinsic
def we_are_translated():
    # type: () -> bool
    return False
