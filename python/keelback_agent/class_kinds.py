"""Dataclasses, enums and named tuples as ordinary classes.

The methods that Python generates or inherits for them are not RPython, so each gets a stand-in.
"""

from __future__ import absolute_import

import sys

from keelback_agent import c_classes, definitions, sources, synthetic
from keelback_agent.handles import encode
from keelback_agent.synthetic import assign, attribute, call, constant, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SELF = local(".self")


def is_enum(cls):
    # type: (Any) -> bool
    return "enum" in sys.modules and isinstance(cls, sys.modules["enum"].EnumMeta)


def is_named_tuple(cls):
    # type: (Any) -> bool
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_make")


def is_transparent(base):
    # type: (Any) -> bool
    """Whether a base gives its subclasses nothing that is compiled."""
    return base.__module__ in ("abc", "enum", "typing")


def attributes_of(instance):
    # type: (Any) -> dict[str, object]
    """What an instance has beyond its `__dict__`."""
    if c_classes.is_data(type(instance)):
        return c_classes.attributes_of(instance)
    if is_named_tuple(type(instance)):
        return dict(zip(instance._fields, instance))
    if is_enum(type(instance)):
        texts = str(instance), repr(instance), format(instance)
        return dict(zip(["_str_", "_repr_", "_format_"], texts))
    return {}


def adapt(cls, members):
    # type: (Any, dict[str, Any]) -> None
    if is_transparent(cls):
        members["_keelback_transparent_"] = True
    elif c_classes.is_data(cls):
        c_classes.adapt(cls, members)
    elif is_enum(cls):
        _adapt_enum(cls, members)
    elif is_named_tuple(cls) and "_fields" in members:
        _adapt_named_tuple(cls, members)
    elif "__dataclass_fields__" in members:
        _adapt_dataclass(cls, members)
    if sys.version_info[0] > 2 and not is_transparent(cls):
        _adapt_modern(cls, members)
    annotations = members.get("__annotations__") or {}
    final = [name for name in annotations if _is_final(annotations[name])]
    final += _declared_final(members.get("__init__"))
    if final:
        members["_keelback_final_"] = tuple(final)
        members["_immutable_fields_"] = list(members.get("_immutable_fields_", [])) + final


def _is_final(annotation):
    # type: (object) -> bool
    """It may still be text."""
    return str(annotation).partition("[")[0].rpartition(".")[2] == "Final"


def _declared_final(init):
    # type: (Any) -> list[str]
    """The attributes that an `__init__` assigns as `self.name: Final = ...`."""
    code = getattr(init, "__code__", None)  # type: Any
    is_possible = code and "Final" in init.__globals__ and sys.version_info[0] > 2
    source = sources.of_code(code) if is_possible else None
    if source is None or source.is_library:
        return []
    import re

    found = definitions.parse_alone(source, code)
    if found is None:
        return []
    lines = source.lines()[found.line_offset + 1 : found.line_offset + found.node.end_lineno]
    return [it.decode() for it in re.findall(br"(?m)^\s+self\.(\w+): *Final\b", b"\n".join(lines))]


def _adapt_modern(cls, members):
    # type: (Any, dict[str, Any]) -> None
    from keelback_agent import hooks
    from rpython._prelude import exceptions

    hooks.adapt(cls, members)
    for name, member in list(members.items()):
        if type(member).__name__ in ("cached_property", "_lru_cache_wrapper"):
            from rpython._prelude import caches

            members.update(caches.class_members(name, member))
    if "__hash__" in members:
        members["_keelback_unhashable_"] = members["__hash__"] is None
    if issubclass(cls, BaseException):
        members.update(exceptions.class_members(cls, members))
    elif any(getattr(base, "__parameters__", None) for base in cls.__mro__):
        members["_keelback_generic_"] = True


def _is_generated(member):
    # type: (Any) -> bool
    """Whether the program did not write it."""
    code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
    if type(member) is classmethod:
        return _is_generated(member.__func__)
    if code is None or code.co_filename.startswith("<"):
        return True
    return str(code.co_filename).endswith(
        ("/enum.py", "/collections/__init__.py", "/dataclasses.py")
    )


def _replace_generated(members, stand_ins):
    # type: (dict[str, Any], dict[str, Any]) -> None
    members.update({it: stand_ins[it] for it in stand_ins if _is_generated(members.get(it))})


def _adapt_enum(cls, members):
    # type: (Any, dict[str, Any]) -> None
    from rpython._prelude import value_classes

    stand_ins = value_classes.enum_members(cls)
    inherited = {name: getattr(cls, name, None) for name in stand_ins if name.startswith("__")}
    members.update({it: stand_ins[it] for it in stand_ins if _is_generated(inherited.get(it))})


def _adapt_named_tuple(cls, members):
    # type: (Any, dict[str, Any]) -> None
    from rpython._prelude import value_classes

    fields = list(cls._fields)
    for name in fields + ["__new__"]:
        del members[name]
    init = members["__init__"] = synthetic.initialiser(cls.__name__, fields)
    for (_, default), value in zip(reversed(init.params), reversed(cls.__new__.__defaults__ or ())):
        default.append(encode(value))

    members["_replace"] = _replacer("_replace", init.file, fields)
    members.update(_immutable_fields_=fields, _keelback_frozen_=True)
    _replace_generated(members, value_classes.named_tuple_members(fields))


def _replacer(name, file, fields):
    # type: (str, str, list[str]) -> synthetic.Function
    """A method that makes a like instance, with the fields that it is given."""
    params = [(field, [encode(synthetic.MISSING)]) for field in fields]
    replace = synthetic.Function(name, file, 0, [(".self", [])] + params)
    values = [("Keyword", it, synthetic.or_else(it, attribute(_SELF, it))) for it in fields]
    made = (_SELF[0], ("Call", attribute(_SELF, "__class__"), values))
    replace.statements = [(_SELF[0], ("Return", made))]
    return replace


def _adapt_dataclass(cls, members):
    # type: (Any, dict[str, Any]) -> None
    from rpython._prelude import value_classes

    module, options = sys.modules["dataclasses"], cls.__dataclass_params__
    fields = module.fields(cls)
    stand_ins = value_classes.dataclass_members(cls, fields)
    stand_ins["__init__"] = _dataclass_initialiser(cls, module)
    wanted = [name for name in stand_ins if members.get(name) is not None]
    _replace_generated(members, {name: stand_ins[name] for name in wanted})
    given = [field.name for field in fields if field.init]
    members["__replace__"] = _replacer("replace", "<%s>" % cls.__name__, given)
    members.update(value_classes.dataclass_views(fields))
    if options.frozen:
        members["_keelback_frozen_"] = True
        members["_immutable_fields_"] = [field.name for field in fields]


def _dataclass_initialiser(cls, module):
    # type: (Any, Any) -> synthetic.Function
    init = synthetic.Function(cls.__name__, "<%s>" % cls.__name__, 0, [(".self", [])])
    keyword_only, passed_on = [], []  # type: tuple[list[Any], list[Any]]
    init.__globals__ = vars(sys.modules.get(cls.__module__, sys))
    stored = [field.name for field in module.fields(cls)]
    for field in cls.__dataclass_fields__.values():
        if field._field_type is module._FIELD_CLASSVAR:
            continue
        value, default = None, []  # type: tuple[Any, list[object]]
        if field.default_factory is not module.MISSING:
            value, default = call(constant(field.default_factory)), [encode(synthetic.MISSING)]
        elif field.default is not module.MISSING:
            value, default = constant(field.default), [encode(field.default)]
        if field.init:
            is_computed = field.default_factory is not module.MISSING
            value = synthetic.or_else(field.name, value) if is_computed else local(field.name)
            params = keyword_only if getattr(field, "kw_only", False) is True else init.params
            params.append((field.name, default))
            init.__annotations__.update({} if is_computed else {field.name: field.type})
        if field.name not in stored:
            passed_on.append(value)
        elif value:
            init.statements.append(assign(attribute(_SELF, field.name), value))
    init.positional = len(init.params)
    init.params += keyword_only
    if hasattr(cls, "__post_init__"):
        init.statements.append(
            (_SELF[0], ("Expr", call(attribute(_SELF, "__post_init__"), *passed_on)))
        )
    return init
