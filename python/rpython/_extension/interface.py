"""What a module exports, and the types that cross its boundary.

A type is a tuple: a kind, then the types of its parts. An instance's is `("class", cls)`.
"""

import dataclasses
import enum
import inspect
import types
import typing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    Type = tuple[Any, ...]

MAX_FUNCTIONS = 4096
SCALARS = {type(None): "none", bool: "bool", int: "int", float: "float", str: "str", bytes: "bytes"}
NONE = ("none",)
_COMPARISONS = ("__lt__", "__le__", "__gt__", "__ge__")
_SPECIAL = frozenset(
    "__%s__" % name
    for name in """len getitem setitem delitem contains call str repr bool hash next neg abs add sub
    mul truediv floordiv mod and or xor lt le gt ge""".split()
)


class Unexportable(Exception):
    def __init__(self, message, function=None):
        # type: (str, Any) -> None
        Exception.__init__(self, message)
        self.code = getattr(function, "__code__", None)


class Export(object):
    """Something that Python can call. `role` is function, new, method, static, get or set."""

    def __init__(self, role, owner, name, target):
        # type: (str, type | None, str, Any) -> None
        self.role = role
        self.owner = owner
        self.name = name
        self.target = target
        self.doc = ""
        self.parameters = []  # type: list[tuple[inspect.Parameter, Type]]
        self.result = NONE  # type: Type

    @property
    def has_receiver(self):
        # type: () -> bool
        return self.role in ("method", "get", "set")

    @property
    def title(self):
        # type: () -> str
        if self.owner is None:
            return self.name
        return self.owner.__name__ + ("" if self.role == "new" else "." + self.name)

    def signature(self, spell):
        # type: (Any) -> str
        """The parameters, each as `spell(parameter, type)` has it, with `/` and `*` among them."""
        words = [spell(*it) for it in self.parameters]
        kinds = [parameter.kind for parameter, _ in self.parameters]
        if inspect.Parameter.KEYWORD_ONLY in kinds:
            words.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
        if inspect.Parameter.POSITIONAL_ONLY in kinds:
            words.insert(kinds.count(inspect.Parameter.POSITIONAL_ONLY), "/")
        return ", ".join(words)


class Interface(object):
    def __init__(self, module):
        # type: (types.ModuleType) -> None
        self.module = module
        self.exports = []  # type: list[Export]
        # Each after its bases.
        self.classes = []  # type: list[type]
        self.exceptions = list(_own_exceptions(BaseException, set()))
        # What the module has under each public name.
        self.members = {}  # type: dict[str, Any]
        listed = getattr(module, "__all__", None)
        for name, value in list(vars(module).items()):
            is_own = getattr(value, "__module__", None) == module.__name__
            if name in listed if listed is not None else is_own and not name.startswith("_"):
                self._add_member(name, value)
        if not self.exports:
            raise Unexportable("the module has no public function or class with annotations")
        if len(self.exports) > MAX_FUNCTIONS:
            raise Unexportable("a module can export at most %d functions" % MAX_FUNCTIONS)

    def _add_member(self, name, value):
        # type: (str, Any) -> None
        if _is_annotated(value):
            self.members[name] = self._add(Export("function", None, name, value), value)
        elif any(value is it for it in self.exceptions):
            self.members[name] = value
        elif _can_cross(value) and _is_annotated(vars(value).get("__init__", value.__init__)):
            self.members[name] = self._add_class(value)
        elif _can_cross(value) and any(_is_annotated(it) for it in vars(value).values()):
            self.members[name] = self._add_class(value)

    def _add_class(self, cls):
        # type: (Any) -> type
        for base in filter(_can_cross, cls.__mro__[1:]):
            self._add_class(base)
        if cls in self.classes:
            return typing.cast(type, cls)
        self.classes.append(cls)
        self._add_constructor(cls)
        for name, member in vars(cls).items():
            if name in _SPECIAL or not name.startswith("_"):
                self._add_method(cls, name, member)
        if dataclasses.is_dataclass(cls):
            self._add_fields(cls)
            self._add_generated(cls)
        if inspect.isfunction(vars(cls).get("__eq__")):
            self._add_special(cls, "__eq__", "bool")
        for subclass in filter(_can_cross, cls.__subclasses__()):
            self._add_class(subclass)
        return typing.cast(type, cls)

    def _add_constructor(self, cls):
        # type: (Any) -> None
        export = Export("new", cls, "__new__", cls)
        if inspect.isabstract(cls):
            return
        if cls.__init__ is object.__init__:
            self.exports.append(export)
        elif _is_annotated(cls.__init__):
            self._add(export, cls.__init__, cls if dataclasses.is_dataclass(cls) else None)
        export.result = ("class", cls)

    def _add_method(self, cls, name, member):
        # type: (type, str, Any) -> None
        if isinstance(member, (staticmethod, classmethod)) and _is_annotated(member.__func__):
            self._add(Export("static", cls, name, getattr(cls, name)), member.__func__)
        elif isinstance(member, property) and _is_annotated(member.fget):
            self._add(Export("get", cls, name, None), member.fget)
            if _is_annotated(member.fset):
                self._add(Export("set", cls, name, None), member.fset)
        elif _is_annotated(member):
            self._add(Export("method", cls, name, None), member)

    def _add_fields(self, cls):
        # type: (Any) -> None
        """Not those that hold a list or dict, where a change to Python's copy would be lost."""
        hints = _hints(cls, cls.__name__)
        for name in (it.name for it in dataclasses.fields(cls) if not it.name.startswith("_")):
            getter, setter = Export("get", cls, name, None), Export("set", cls, name, None)
            try:
                getter.result = self._type(hints[name])
            except TypeError:
                continue
            value = inspect.Parameter("value", inspect.Parameter.POSITIONAL_ONLY)
            setter.parameters = [(value, getter.result)]
            if not is_mutable(getter.result):
                self.exports += [getter] if cls.__dataclass_params__.frozen else [getter, setter]

    def _add_generated(self, cls):
        # type: (Any) -> None
        """A dataclass has an order and a hash at the boundary only if its fields are scalars."""
        results = {"__repr__": "str"}
        hints = _hints(cls, cls.__name__)
        if all(hints[it.name] in SCALARS for it in dataclasses.fields(cls)):
            results.update(dict.fromkeys(_COMPARISONS, "bool"), __hash__="int")
        exported = [it.name for it in self.exports if it.owner is cls]
        for name in results:
            if inspect.isfunction(vars(cls).get(name)) and name not in exported:
                self._add_special(cls, name, results[name])

    def _add_special(self, cls, name, result):
        # type: (type, str, str) -> None
        export = Export("method", cls, name, None)
        export.result = (result,)
        if name == "__eq__" or name in _COMPARISONS:
            other = inspect.Parameter("other", inspect.Parameter.POSITIONAL_ONLY)
            export.parameters = [(other, ("class", cls))]
        self.exports.append(export)

    def _add(self, export, function, annotated=None):
        # type: (Export, Any, Any) -> Export
        hints = _hints(annotated or function, export.title)
        parameters = list(inspect.signature(function).parameters.values())
        is_bound = export.has_receiver or export.role == "new" or inspect.ismethod(export.target)

        def type_of(name, what):
            # type: (str, str) -> Type
            what = "%s of `%s`" % (what, export.title)
            if name not in hints:
                raise Unexportable("the %s needs an annotation, to be exported" % what, function)
            try:
                return self._type(hints[name])
            except TypeError as error:
                raise Unexportable("the %s cannot cross to Python: %s" % (what, error), function)

        for parameter in parameters[is_bound:]:
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                message = "`%s` cannot be exported with `*` or `**`" % export.title
                raise Unexportable(message, function)
            kind = type_of(parameter.name, "parameter `%s`" % parameter.name)
            export.parameters.append((parameter, kind))
        if export.role not in ("new", "set"):
            export.result = type_of("return", "result")
        export.doc = function.__doc__ or ""
        self.exports.append(export)
        return export

    def _type(self, annotation):
        # type: (Any) -> Type
        origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
        if annotation is None:
            return NONE
        if isinstance(annotation, type) and annotation in SCALARS:
            return (SCALARS[annotation],)
        if origin is typing.Final:
            return self._type(parts[0])
        if origin in (list, dict, tuple) and parts and Ellipsis not in parts:
            return (origin.__name__,) + tuple(self._type(part) for part in parts)
        if origin is tuple and parts[1:] == (Ellipsis,):
            return ("long_tuple", self._type(parts[0]))
        is_union = origin in (typing.Union, getattr(types, "UnionType", typing.Union))
        if is_union and len(parts) == 2 and type(None) in parts:
            return ("optional", self._type(parts[parts[0] is type(None)]))
        if origin is None and _can_cross(annotation):
            return ("class", self._add_class(annotation))
        raise TypeError("there is no conversion for `%s`" % inspect.formatannotation(annotation))

    def base_of(self, cls):
        # type: (type) -> type | None
        return next((base for base in cls.__mro__[1:] if base in self.classes), None)


def spelling(kind):
    # type: (Type) -> str
    if kind[0] == "class":
        return str(kind[1].__name__)
    parts = ", ".join(spelling(part) for part in kind[1:])
    if kind[0] == "long_tuple":
        return "tuple[%s, ...]" % parts
    if kind[0] == "optional":
        return parts + " | None"
    return "None" if kind == NONE else kind[0] + ("[%s]" % parts if parts else "")


def is_mutable(kind):
    # type: (Type) -> bool
    return kind[0] in ("list", "dict") or kind[0] != "class" and any(map(is_mutable, kind[1:]))


def _hints(annotated, title):
    # type: (Any, str) -> dict[str, Any]
    try:
        return typing.get_type_hints(annotated)
    except Exception as error:
        message = "cannot evaluate the annotations of `%s`: %s" % (title, error)
        raise Unexportable(message, annotated)


def _is_annotated(value):
    # type: (Any) -> bool
    return isinstance(value, types.FunctionType) and bool(value.__annotations__)


def _is_own(cls):
    # type: (type) -> bool
    """Whether it is the program's or `rpython`'s, and not Python's."""
    home = getattr(inspect.getmodule(cls), "__file__", None)
    library = str(inspect.__file__).rpartition("/")[0]
    is_standard = home is None or home.startswith(library) and "site-packages" not in home
    return not is_standard and not cls.__module__.startswith("keelback_agent")


def _can_cross(cls):
    # type: (Any) -> bool
    if not isinstance(cls, type) or typing.get_origin(cls) or vars(cls).get("_mixin_"):
        return False
    is_special = issubclass(cls, (BaseException, enum.Enum, tuple)) or vars(cls).get("_is_protocol")
    return _is_own(cls) and not is_special


def _own_exceptions(cls, seen):
    # type: (type, set[type]) -> Iterator[type]
    """Each after its first base."""
    subclasses = type.__subclasses__(cls)  # type: list[type]
    for subclass in subclasses:
        if subclass.__bases__[0] is cls or not issubclass(subclass.__bases__[0], BaseException):
            if _is_own(subclass) and subclass not in seen:
                seen.add(subclass)
                yield subclass
            for descendant in _own_exceptions(subclass, seen):
                yield descendant
