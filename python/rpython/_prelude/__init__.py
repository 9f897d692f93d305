"""Python's built-in types and functions, written in RPython.

Inference turns each operation that it does not lower itself into a call of a function here. The
module is chosen by the kind (see `intrinsics.kind_of`) of the first operand:

    numbers    bool, int, uint, float         strings      byte, char, bytes, text
    lists      list                           tuples       tuple (long_tuples: long_tuple)
    objects    every other kind but records   KIND         a record, such as `dicts` or `sets`

`x.name(...)` calls `method_name(x, ...)`. An operator calls `op_NAME(x, ...)`, where NAME is one of
add sub mul truediv floordiv mod pow lshift rshift and or xor neg pos invert eq ne lt le gt ge bool
len getitem setitem delitem call, or `contains(container, item)`, or
`getslice(x, start, stop, step)`, `setslice(x, start, stop, step, value)` and
`delslice(x, start, stop, step)` with None for what is left out. `op_iadd` and its like are tried
first for `+=`. `number * sequence` is turned round. Without `op_ne`, `op_gt` or `op_ge`, the
compiler uses `op_eq`, `op_lt` and `op_le`; without `op_bool`, `op_len`. The first operand is never
None, except for `op_eq` and `op_ne`, which the compiler calls only if neither is the constant None.

The compiler itself lowers: arithmetic and comparison of numbers (but for `**`, and `//` and `%` of
floats); comparison of single characters; `is`; truth of all but records; `len`, indexing and
iteration of strings and lists; item assignment of lists; constant indices and slices, `+`, `len`
and iteration of tuples; `==` of classes and constants; attributes; `for` over `range`, `xrange`
and `enumerate`; and the builtins isinstance issubclass type len bool ord getattr setattr hasattr.

A `for` loop over a record keeps an integer cursor: `cursor = op_iter_start(x)`, then while
`op_iter_more(x, cursor)` it runs the body on `op_iter_item(x, cursor)` and takes
`op_iter_step(x, cursor)`. Over an instance, it loops over the generator `objects.op_iter(x)`.
`generator.next()` is `objects.method_next`; a `for` that breaks leaves a generator resumable.

Syntax calls these:

    {} and {k: v}       dicts.new(), then op_setitem        {x}     sets.new(), then method_add
    [x for ...]         an empty list, then method_append
    sum(x for ...)      reductions.new_sum(), method_append and method_result; min and max too
    "..%5d.." % x       formatting.percent(like, x, "d", flags, width, precision) for each field,
                        with -1 for a missing number, then strings.concat(*parts). `like` is the
                        empty string of the format's type, which is also the result's.
    f"{x!r:spec}"       formatting.field(x, "r", spec), with "" for what is missing
    print a, b          printing.item(a), printing.item(b), printing.newline()
    the entry point     startup.main(entry_point), which returns the exit status

A call of anything for which `replacement_for` gives a function calls that function instead.
Built-in exceptions are classes with the members that `exceptions.MEMBERS` gives for their name.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# Where the functions of Python's library are replaced: `name` by `call_name`.
_REPLACED_IN = {
    "__builtin__": "builtin",
    "builtins": "builtin",
    "_bisect": "algorithms",
    "_collections": "dicts",
    "_functools": "partials",
    "_typing": "algorithms",
    "_heapq": "algorithms",
    "_io": "files",
    "bisect": "algorithms",
    "collections": "dicts",
    "contextlib": "managers",
    "copy": "value_classes",
    "dataclasses": "value_classes",
    "functools": "partials",
    "heapq": "algorithms",
    "io": "files",
    "itertools": "iterators",
    "typing": "algorithms",
    "gc": "collector",
    "genericpath": "paths",
    "math": "libm",
    "operator": "operators",
    "_operator": "operators",
    "os": "system",
    "posix": "system",
    "posixpath": "paths",
    "_stat": "file_status",
    "stat": "file_status",
    "_struct": "packing",
    "sys": "startup",
    "time": "clocks",
    "rpython.rlib._rdict": "dicts",
}
_CONTINUED_IN = {"builtin": "iteration", "files": "memory_files", "system": "system_extras"}


def _load(name):
    # type: (str) -> Any
    qualified = "rpython._prelude." + name
    __import__(qualified)
    return sys.modules[qualified]


# By the identity of a callable: itself, so that the identity stays its own, and what stands for it.
_REGISTERED = {}  # type: dict[int, tuple[object, Callable[..., Any]]]


def replace_calls(callable_object, function):
    # type: (object, Callable[..., Any]) -> Callable[..., Any]
    _REGISTERED[id(callable_object)] = callable_object, function
    return function


def refuse_calls(callable_object, reason):
    # type: (object, str) -> None
    intrinsics = _load("intrinsics")
    replace_calls(callable_object, intrinsics.generic(lambda *arguments: intrinsics.reject(reason)))


def _is_from_ctypes(callee):
    # type: (Any) -> bool
    if "ctypes" not in sys.modules:
        return False
    owner = getattr(callee, "__self__", callee) if isinstance(callee, type(len)) else callee
    related = (callee,) + (owner if isinstance(owner, type) else type(owner)).__mro__
    return any(getattr(it, "__module__", None) in ("ctypes", "_ctypes") for it in related)


def _replacement_for_wrapper(callee):
    # type: (Any) -> Callable[..., Any] | None
    """For the methods of built-in types, and for what Python's library makes of a function."""
    cls, owner = type(callee), getattr(callee, "__self__", None)
    if cls is type(str.lower):
        return _load("callables").unbound_method(callee.__name__)
    if cls is type(len) and isinstance(owner, type) and owner.__module__ in _REPLACED_IN:
        name = "call_%s_%s" % (owner.__name__, callee.__name__)
        return getattr(_load(_REPLACED_IN[owner.__module__]), name, None)
    if callee is getattr(str, "maketrans", _load) or callee is getattr(bytes, "maketrans", _load):
        return getattr(_load("translating"), "make_" + callee.__qualname__.partition(".")[0])
    if (cls.__module__, cls.__name__) == ("functools", "partial"):
        return _load("partials").function_for(callee)
    if cls.__module__ == "operator" and cls.__name__ in ("itemgetter", "attrgetter"):
        return _load("operators").function_for(callee)
    if hasattr(callee, "__supertype__"):
        return _load("partials").unchanged
    code = getattr(callee, "__code__", None)
    if code and code.co_name == "helper" and code.co_filename.endswith("contextlib.py"):
        return _load("managers").maker_for(callee.__wrapped__)
    return None


def replacement_for(callable_object):
    # type: (object) -> Callable[..., Any] | None
    """The RPython function that stands for a builtin, a built-in type or a library function."""
    from _weakref import ref

    if id(callable_object) in _REGISTERED:
        return _REGISTERED[id(callable_object)][1]
    if callable_object is ref:
        return _load("objects").weak_reference
    if _is_from_ctypes(callable_object):
        from rpython._c.c_types import replacements

        return replacements.replacement_for(callable_object)
    wrapped = _replacement_for_wrapper(callable_object)
    if wrapped is not None:
        return wrapped
    home = getattr(callable_object, "__module__", None)
    name = getattr(callable_object, "__name__", None)
    if not isinstance(home, str) or not isinstance(name, str) or home not in _REPLACED_IN:
        return None
    if getattr(sys.modules.get(home), name, None) is not callable_object:
        return None
    if home == "posix" and name.startswith("_path_"):
        # Newer Pythons have parts of `os.path` in C.
        home, name = "posixpath", name[len("_path_") :]
    found = getattr(_load(_REPLACED_IN[home]), "call_" + name, None)
    if found is None and _REPLACED_IN[home] in _CONTINUED_IN:
        return getattr(_load(_CONTINUED_IN[_REPLACED_IN[home]]), "call_" + name, None)
    return found


def as_record(value):
    # type: (Any) -> tuple[str, dict[str, object]] | None
    """The kind and fields of the record that stands for a prebuilt object, such as a dict."""
    cls = type(value)
    if cls is dict or cls is type(type.__dict__):
        return "dicts", _load("dicts").prebuilt(list(value.items()))
    if cls.__name__ == "_lru_cache_wrapper":
        return "caches", _load("caches").prebuilt(value)
    if (cls.__module__, cls.__name__) == ("itertools", "count"):
        return "counts", _load("counts").prebuilt(value)
    if cls.__name__ == "Struct" and cls.__module__ == "_struct":
        return "structs", _load("structs").prebuilt(value)
    if cls.__module__ in ("collections", "_collections"):
        if cls.__name__ in ("Counter", "OrderedDict", "defaultdict"):
            factory = getattr(value, "default_factory", None)
            fields = _load("dicts").prebuilt(list(value.items()), factory)
            return "dicts", dict(fields, _class=cls if sys.version_info[0] > 2 else None)
        if cls.__name__ == "deque":
            return "deques", _load("deques").prebuilt(value)
    if cls is set or cls is frozenset:
        return "sets", _load("set_tables").prebuilt(value)
    if cls is bytearray:
        return "bytearrays", _load("bytearrays").prebuilt(value)
    if cls.__name__ in ("range", "xrange") and _REPLACED_IN.get(cls.__module__) == "builtin":
        return "ranges", _load("ranges").prebuilt(value)
    if hasattr(cls, "_keelback_record_"):
        return value._keelback_record_()
    if "os" in sys.modules and value is sys.modules["os"].environ:
        return "environment", {}
    return None


def stand_in_for(value):
    # type: (object) -> object
    """The instance that takes the place of a standard stream. Any other value is left as it is."""
    for name in ("stdin", "stdout", "stderr") if hasattr(type(value), "flush") else ():
        if value is getattr(sys, name) or value is getattr(sys, "__%s__" % name):
            return _load("files").STANDARD[name]
    return value
