"""What annotations ask of values. This runs in the host, in Python 3 only.

A contract is a tuple: its spelling, a kind, and what that kind needs. The kinds are the names of
built-in types, `long_tuple` and `iterable`, with the contracts of their items; `class`, with the
class; `union`; and `any`. An annotation that cannot be evaluated, or that inference has no way to
check, asks nothing.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Contract = tuple[Any, ...]

_ANY = ("Any", "any")
_ITERABLES = "Collection Generator Iterable Iterator MutableSequence Sequence".split()
_BUILTINS = (bool, int, float, str, bytes, list, dict, set, tuple)


def _contract(annotation, scope, around=()):
    # type: (Any, dict[str, Any], tuple[object, ...]) -> Contract
    """`around` has the aliases that are being expanded. One asks nothing more inside itself."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    is_alias = type(annotation).__name__ == "TypeAliasType"
    if is_alias or isinstance(annotation, str) or type(annotation).__name__ == "code":
        if annotation in around:
            return _ANY
        try:
            meaning = annotation.__value__ if is_alias else eval(annotation, scope)
        except Exception:
            return _ANY
        return _contract(meaning, scope, around + (annotation,))
    if annotation is None or annotation is type(None):
        return ("None", "none")
    origin = getattr(annotation, "__origin__", annotation)
    if str(origin) == "typing.Literal" or type(origin).__name__ == "_TypedDictMeta":
        return _ANY
    arguments = getattr(annotation, "__args__", ())
    arguments = arguments if type(arguments) is tuple else ()
    parts = tuple(_contract(it, scope, around) for it in arguments)
    if _is_union(annotation):
        return (" | ".join(part[0] for part in parts), "union") + parts
    if str(origin) in ("typing.Final", "typing.ClassVar") and parts:
        return parts[0]
    if any(origin is it for it in _BUILTINS):
        if Ellipsis in arguments:
            return ("tuple[%s, ...]" % parts[0][0], "long_tuple", parts[0])
        items = "[%s]" % ", ".join(part[0] for part in parts) if parts else ""
        return (origin.__name__ + items, origin.__name__) + parts
    if getattr(origin, "__module__", "") == "collections.abc" and origin.__name__ in _ITERABLES:
        item = parts[0] if parts else _ANY
        return ("%s[%s]" % (origin.__name__, item[0]), "iterable", item)
    is_own = isinstance(origin, type) and origin.__module__.partition(".")[0] not in _FOREIGN
    if is_own and not getattr(origin, "_is_protocol", False) and not vars(origin).get("_mixin_"):
        return (origin.__name__, "class", origin)
    return _ANY


_FOREIGN = frozenset(
    "abc builtins collections contextlib ctypes enum functools io _io numbers os rpython _struct "
    "types typing".split()
)


def of_annotation(annotation, scope):
    # type: (Any, dict[str, Any]) -> Contract | None
    contract = _contract(annotation, scope)
    return None if contract is _ANY else contract


def of_attribute(cls, name):
    # type: (type, str) -> Contract | None
    for base in cls.__mro__:
        annotation = vars(base).get("__annotations__", {}).get(name)
        if annotation is not None:
            return of_annotation(annotation, vars(sys.modules.get(base.__module__, sys)))
    return None


def of_function(function):
    # type: (Any) -> tuple[tuple[str, Contract], ...]
    """The contract of each parameter that has one, and of `return`."""
    annotations = getattr(function, "__annotations__", None) or {}
    found = [(it, of_annotation(annotations[it], function.__globals__)) for it in annotations]
    return tuple((name, contract) for name, contract in found if contract)


def is_generic(function):
    # type: (Any) -> bool
    """Whether the annotation of a parameter admits types that cannot meet."""
    if "jit_merge_point" in getattr(getattr(function, "__code__", None), "co_names", ()):
        return False
    overloads = getattr(sys.modules.get("typing"), "get_overloads", None)
    if overloads and hasattr(function, "__qualname__") and overloads(function):
        return True
    scope = getattr(function, "__globals__", {})
    if getattr(function, "__type_params__", ()):
        scope = dict(scope, **{it.__name__: it for it in function.__type_params__})
    annotations = getattr(function, "__annotations__", None) or {}
    return any(_is_open(annotations[name], scope) for name in annotations if name != "return")


def _is_open(annotation, scope, depth=4):
    # type: (Any, dict[str, Any], int) -> bool
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if type(annotation).__name__ == "TypeAliasType":
        annotation = annotation.__value__
    if isinstance(annotation, str) or type(annotation).__name__ == "code":
        try:
            return depth > 0 and _is_open(eval(annotation, scope), scope, depth - 1)
        except Exception:
            return False
    origin = getattr(annotation, "__origin__", annotation)
    arguments = getattr(annotation, "__args__", None)
    if origin is object or str(origin) == "typing.Any" or type(origin).__name__ == "TypeVar":
        return True
    if getattr(origin, "__module__", "") == "collections.abc" or origin is type:
        return True
    if type(arguments) is not tuple:
        is_bare = origin in (list, dict, set, frozenset, tuple)
        return is_bare or bool(getattr(origin, "_is_protocol", False))
    if _is_union(annotation):
        choices = {getattr(it, "__origin__", it) for it in arguments} - {type(None)}
        if len(choices) > 1 and choices.intersection(_BUILTINS) and choices != {int, float}:
            return True
    is_literal = str(origin) == "typing.Literal"
    return not is_literal and depth > 0 and any(_is_open(it, scope, depth - 1) for it in arguments)


def _is_union(annotation):
    # type: (Any) -> bool
    origin = getattr(annotation, "__origin__", None)
    return str(origin) == "typing.Union" or type(annotation).__name__ == "UnionType"
