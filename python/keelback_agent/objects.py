"""Describes live objects as the compiler's `object.rs` has them."""

from __future__ import absolute_import

import _weakref
import sys

from keelback_agent import (
    c_classes,
    class_kinds,
    classes,
    importer,
    mixins,
    protocol,
    sources,
    synthetic,
    visitors,
)
from keelback_agent.handles import FunctionType, Long, MethodType, Text, encode, handle_of
from rpython import _prelude

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Wire = tuple[Any, ...]

_CO_VARARGS, _CO_VARKEYWORDS, _CO_GENERATOR = 0x4, 0x8, 0x20
_HOOKS = frozenset(["_freeze_", "_cleanup_"])


class _Shape(object):
    """What the instances of one class have in common."""

    def __init__(self, cls):
        # type: (Any) -> None
        order = classes.resolution_order(cls)
        self.cls = cls
        self.has_hooks = any(not _HOOKS.isdisjoint(vars(ancestor)) for ancestor in order)
        self.is_unrolled = any("_keelback_unrolled_" in vars(ancestor) for ancestor in order)
        self.is_instance = cls is not object and all(
            ancestor is object or issubclass(ancestor, BaseException)
            for ancestor in order
            if classes.is_builtin(ancestor)
        )
        self.is_value = class_kinds.is_enum(cls) or class_kinds.is_named_tuple(cls)
        self.is_value |= c_classes.is_data(cls)
        self.is_frozen = c_classes.is_frozen(cls)
        self.slots = [
            (name, slot)
            for ancestor in order
            if not classes.is_builtin(ancestor)
            for name, slot in vars(ancestor).items()
            if type(slot) is classes.SlotType and name not in ("__dict__", "__weakref__")
        ]


_shapes = {}  # type: dict[type, _Shape]


def _shape_of(instance):
    # type: (object) -> _Shape
    cls = classes.class_of(instance)
    shape = _shapes.get(cls)
    if shape is None:
        shape = _shapes[cls] = _Shape(cls)
    return shape


def has_hooks(value):
    # type: (Any) -> bool
    """Whether describing the object runs the program's `_freeze_` or `_cleanup_`."""
    if type(value) in _DESCRIBERS or issubclass(type(value), classes.CLASS_TYPES):
        return False
    return _shape_of(value).has_hooks


def describe(value):
    # type: (Any) -> Wire
    kind = type(value)
    describer = _DESCRIBERS.get(kind)
    if describer:
        return describer(value)
    if issubclass(kind, classes.CLASS_TYPES):
        return _class(value)
    value = _prelude.stand_in_for(value)
    shape = _shape_of(value)
    if shape.is_frozen:
        return ("Frozen", shape.cls.__name__)
    if shape.is_unrolled or "_keelback_unrolled_" in _own_attributes(value):
        return ("Unrolled", _values(value._keelback_unrolled_))
    if shape.has_hooks:
        if hasattr(shape.cls, "_freeze_") and value._freeze_():
            return ("Frozen", shape.cls.__name__)
        if hasattr(shape.cls, "_cleanup_"):
            value._cleanup_()
    record = _prelude.as_record(value)
    if record is not None:
        return ("Record", record[0], _named_values(record[1]))
    if shape.is_instance or shape.is_value:
        return ("Instance", handle_of(shape.cls), _named_values(_attributes(value, shape)))
    if issubclass(kind, (int, Long)):
        number = Long(value)
        return ("BigInt", (number + (1 << 63)) % (1 << 64) - (1 << 63), 0 <= number < 1 << 64)
    if issubclass(kind, importer.ModuleType):
        return _module(value)
    return _opaque(value)


def _values(values):
    # type: (Any) -> list[object]
    return [encode(value) for value in values]


def _named_values(values):
    # type: (dict[str, Any]) -> list[tuple[str, object]]
    return [(name, encode(values[name])) for name in sorted(values)]


def _own_attributes(instance):
    # type: (object) -> Any
    if type(instance) is classes.OldStyleInstance:
        return instance.__dict__
    try:
        # Not `getattr`, which would run the program's `__getattr__`.
        return object.__getattribute__(instance, "__dict__")
    except AttributeError:
        return {}


def _attributes(instance, shape):
    # type: (object, _Shape) -> dict[str, Any]
    attributes = dict(_own_attributes(instance))
    if isinstance(instance, BaseException):
        from rpython._prelude import exceptions

        attributes.update(exceptions.prebuilt(instance))
    if shape.is_value:
        attributes.update(class_kinds.attributes_of(instance))
    for name, slot in shape.slots:
        try:
            attributes[name] = slot.__get__(instance)
        except AttributeError:
            continue
    return attributes


def _opaque(value):
    # type: (object) -> Wire
    return ("Opaque", classes.class_of(value).__name__)


def _module(module):
    # type: (Any) -> Wire
    return ("Frozen", "module " + getattr(module, "__name__", "?"))


def _builtin(value):
    # type: (Any) -> Wire
    module = getattr(value, "__module__", None)
    if module is None or module in classes.BUILTIN_MODULES:
        return ("Builtin", value.__name__)
    return ("Builtin", "%s.%s" % (module, value.__name__))


def _builtin_function(function):
    # type: (Any) -> Wire
    receiver = getattr(function, "__self__", None)
    if receiver is None or type(receiver) is importer.ModuleType:
        return _builtin(function)
    if type(receiver) in (list, dict, set, bytes, Text):
        from rpython._prelude.callables import unbound_method

        return ("BoundMethod", handle_of(unbound_method(function.__name__)), encode(receiver))
    return _opaque(function)


def _is_python_function(value):
    # type: (Any) -> bool
    # PyPy's built-in methods are functions too, but with another type of code.
    return type(value) is FunctionType and type(value.__code__) is sources.CodeType


def _function(function):
    # type: (Any) -> Wire
    if not _is_python_function(function):
        return _opaque(function)
    code = function.__code__
    source = sources.of_code(code)
    positional = code.co_argcount
    count = positional + getattr(code, "co_kwonlyargcount", 0)
    names = code.co_varnames
    defaults = dict(zip(reversed(names[:positional]), reversed(function.__defaults__ or ())))
    defaults.update(getattr(function, "__kwdefaults__", None) or {})
    params = [(it, [encode(defaults[it])] if it in defaults else []) for it in names[:count]]
    starred = iter(names[count:])
    marks = {name: mark for name, mark in vars(function).items() if name[:1] == name[-1:] == "_"}
    if getattr(function, "__annotations__", None) or "overload" in function.__globals__:
        marks["_keelback_annotated_"] = True
    if importer.is_standard(code):
        # A wrapper, such as that of `singledispatch`, has taken the program's `__module__`.
        marks["_keelback_standard_"] = function.__globals__["__name__"]
    visited = visitors.visited_parameter(code, source)
    if visited is not None:
        marks["_keelback_by_class_"] = visited
    if not (source and source.is_library) and protocol.hides_from_traces(function):
        marks.setdefault("_jit_look_inside_", False)
    documentation = function.__doc__ if isinstance(function.__doc__, str) else ""
    fields = (
        function.__name__,
        (source.name if source else code.co_filename, code.co_firstlineno, 0, 0),
        params,
        getattr(code, "co_posonlyargcount", 0),
        positional,
        next(starred) if code.co_flags & _CO_VARARGS else None,
        next(starred) if code.co_flags & _CO_VARKEYWORDS else None,
        bool(code.co_flags & _CO_GENERATOR),
        bool(source and source.is_library),
        documentation.lstrip().startswith("NOT_RPYTHON") or bool(marks.get("_not_rpython_")),
        _named_values(marks),
    )
    return ("Function", fields)


def _class(cls):
    # type: (Any) -> Wire
    is_builtin = classes.is_builtin(cls)
    if is_builtin and not issubclass(cls, BaseException):
        return _builtin(cls)
    bases = [handle_of(base) for base in classes.bases_of(cls)]
    members = _named_values(classes.members_of(cls))
    return ("Class", (cls.__name__, _class_location(cls), bases, members, is_builtin))


def _class_location(cls):
    # type: (Any) -> Wire | None
    path = getattr(sys.modules.get(cls.__module__), "__file__", "")
    source = sources.of_file(path) if path in importer.loaded else None
    line = source.class_line(cls.__name__) if source else None
    return (source.name, line, 0, 0) if source and line else None


def _method(method):
    # type: (Any) -> Wire
    receiver = method.__self__
    if not _is_python_function(method.__func__):
        return _opaque(method)
    is_class = issubclass(type(receiver), classes.CLASS_TYPES)
    cls = receiver if is_class else classes.class_of(receiver)
    return ("BoundMethod", handle_of(mixins.function_for(cls, method.__func__)), encode(receiver))


def _property(member):
    # type: (Any) -> Wire
    accessors = [getattr(it, "__func__", it) for it in (member.fget, member.fset)]
    return ("Property",) + tuple(None if it is None else handle_of(it) for it in accessors)


_DESCRIBERS = {
    FunctionType: _function,
    MethodType: _method,
    synthetic.Function: lambda function: ("Function", function.description()),
    type(len): _builtin_function,
    importer.ModuleType: _module,
    object: lambda value: ("Frozen", "object"),
    property: _property,
    staticmethod: lambda member: ("StaticMethod", encode(member.__func__)),
    classmethod: lambda member: ("ClassMethod", handle_of(member.__func__)),
    tuple: lambda items: ("Tuple", _values(items)),
    list: lambda items: ("List", _values(items)),
    _weakref.ref: lambda reference: ("WeakRef", encode(reference())),
}  # type: dict[type, Callable[[Any], Wire]]
