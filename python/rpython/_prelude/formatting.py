"""`str`, `repr`, and the fields of `%` formats and f-strings.

Python 2 programs format as the original's executables do: floats have six decimals, bools are
digits, and a container shows the `str` of its items.
"""

import sys

from rpython._prelude.characters import EMPTY_TEXT, alike, recast, whole
from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    class_name,
    generic,
    generic_on,
    has_method,
    inline,
    is_blurred,
    is_kind,
    is_mixed,
    items_have,
    memo,
    native,
    reject,
    to_byte,
    to_char,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The flag of `float_format` that keeps a whole number looking like a float.
_ADD_DOT_0 = 2


@inline
def _int_to_str(number):
    # type: (int) -> str
    return native("int_to_text", number) if PY3 else native("int_to_bytes", number)


@generic
def in_base(number, base):
    # type: (int, int) -> str
    word = cast_int(number, 64, True)
    return recast("", native("int_in_base", word, is_kind(number, "uint"), base))


@generic
def to_str(value):
    # type: (Any) -> str
    if value is None:
        return "None"
    if is_blurred(value):
        reject("this is a bool on some paths and an int on others: convert it with int() or bool()")
    if PY3 and is_kind(value, "float") and isinstance(value, int):
        return _int_to_str(int(value))
    if is_kind(value, "bool") and PY3:
        return "True" if value else "False"
    if is_kind(value, "bool", "int"):
        return _int_to_str(cast_int(value, 64, True))
    if is_kind(value, "uint"):
        return in_base(value, 10)
    if is_kind(value, "float"):
        if PY3:
            return recast("", native("float_format", value, ord("r"), 0, _ADD_DOT_0))
        return native("float_format", value, ord("f"), 6, 0)
    if is_kind(value, "char", "text"):
        return value if PY3 else value.encode("ascii")
    if not PY3 and is_kind(value, "byte", "bytes"):
        return value
    if not PY3 and is_kind(value, "bytearrays"):
        return alike("", value)
    if PY3 and is_kind(value, "instance") and has_method(value, "__str__"):
        if hasattr(value, "__str__"):
            return value.__str__()
    return to_repr(value)


@generic
def to_repr(value):
    # type: (Any) -> str
    if is_kind(value, "bool", "int", "uint", "float") or value is None:
        return to_str(value)
    if is_kind(value, "byte", "bytes"):
        return ("b" if PY3 else "") + recast("", native("str_repr", whole(value), True))
    if is_kind(value, "char", "text"):
        return ("" if PY3 else "u") + recast("", native("str_repr", whole(value), not PY3))
    if is_kind(value, "bytearrays"):
        literal = to_repr(alike(b"", value))
        if literal.endswith('"'):
            literal = literal.replace("'", "\\'")
        return ("bytearray(" if PY3 else "bytearray(b") + literal + ")"
    if is_kind(value, "list"):
        if PY3 and items_have(value, "__repr__"):
            return unless_nested(_list_repr, value, "[...]")
        return _list_repr(value)
    if is_kind(value, "tuple", "long_tuple"):
        return "(" + shown_all(value) + (",)" if len(value) == 1 else ")")
    if is_kind(value, "class", "constant") and PY3:
        return _constant_repr(value)
    if is_kind(value, "class"):
        return value.__name__
    if is_kind(value, "deques", "dicts", "sets", "views", "ranges", "pointers"):
        return value.__repr__()
    if is_kind(value, "constant") and not PY3:
        return "<constant>"
    if not is_kind(value, "instance"):
        reject("this value cannot be turned into a string")
    if PY3 and has_method(value, "__repr__") and hasattr(value, "__repr__"):
        return value.__repr__()
    identity = cast_int(native("unique_id", value), 64, False)
    return "<" + class_name(value) + " object at 0x" + in_base(identity, 16) + ">"


@generic
def _list_repr(items):
    # type: (list[Any]) -> str
    return "[" + ", ".join([shown(each) for each in items]) + "]"


# The identities of the objects whose `repr` is under way.
_BEING_SHOWN = []  # type: list[int]


@generic
def unless_nested(represent, value, ellipsis):
    # type: (Any, Any, str) -> str
    """The `repr` of an object that may hold itself."""
    if id(value) in _BEING_SHOWN:
        return ellipsis
    _BEING_SHOWN.append(id(value))
    try:
        return represent(value)
    finally:
        _BEING_SHOWN.pop()


@memo
def _constant_repr(value):
    # type: (Any) -> str
    """The target is `__main__` when Python runs it, and a function's address means nothing."""
    home = sys.modules.get(getattr(value, "__module__", ""))
    if isinstance(value, type) and hasattr(home, "_keelback_main_"):
        return repr(value).replace(value.__module__ + ".", "__main__.", 1)
    text = repr(value)
    return text.partition(" at 0x")[0] + ">" if " at 0x" in text else text


@generic
def mention(value):
    # type: (Any) -> str
    """The `repr` for a message of the library's, which must not make a program fail to build."""
    return to_repr(value) if _is_plain_data(value) else "the value"


@generic
def _is_plain_data(value):
    # type: (Any) -> bool
    if is_kind(value, "tuple"):
        return len(value) == 0 or (_is_plain_data(value[0]) and _is_plain_data(value[1:]))
    if is_kind(value, "long_tuple"):
        for each in value:
            return _is_plain_data(each)
        return False
    if is_kind(value, "instance"):
        return has_method(value, "_keelback_plain_") or has_method(value, "_keelback_members_")
    is_scalar = is_kind(value, "none", "bool", "int", "uint", "float", "byte", "char")
    return (is_scalar or is_kind(value, "bytes", "text")) and not is_blurred(value)


@generic
def shown(value):
    # type: (Any) -> str
    return whole(to_repr(value) if PY3 else to_str(value))


@generic
def shown_all(values):
    # type: (Any) -> str
    if is_kind(values, "long_tuple"):
        return ", ".join([shown(each) for each in values])
    if len(values) == 0:
        return ""
    if len(values) == 1:
        return shown(values[0])
    return shown(values[0]) + ", " + shown_all(values[1:])


@memo
def _spec_of(conversion, flags, width, precision):
    # type: (str, str, int, int) -> Any
    """The format specification that does what a `%` field does."""
    spec = ""
    if "-" in flags:
        spec = "<"
    elif conversion in "srac" or "0" not in flags:
        spec = ">"
    if conversion not in "srac":
        spec += "+" if "+" in flags else " " if " " in flags else ""
        spec += "#" if "#" in flags and conversion not in "diu" else ""
        spec += "0" if "0" in flags and "-" not in flags else ""
    spec += str(width) if width > 0 else ""
    spec += "." + str(precision) if precision >= 0 and conversion != "c" else ""
    return EMPTY_TEXT + spec + ("" if conversion in "sraciu" else conversion)


@memo
def _category(conversion):
    # type: (str) -> str
    for category, conversions in [("decimal", "diu"), ("radix", "xXo"), ("real", "eEfFgG")]:
        if conversion in conversions:
            return category
    return conversion


@generic_on(2, 3, 4, 5)
def percent(like, value, conversion, flags, width, precision):
    # type: (Any, Any, str, str, int, int) -> Any
    category = _category(conversion)
    is_plain = flags == "" and width < 0 and precision < 0
    if category == "decimal" or category == "radix":
        if is_kind(value, "float") and category == "decimal":
            return percent(like, int(value), conversion, flags, width, precision)
        if is_mixed(value) and category == "decimal" and isinstance(value, float):
            return percent(like, value, conversion, flags, width, precision)
        if PY3 and has_method(value, "__index__"):
            return percent(like, value.__index__(), conversion, flags, width, precision)
        if not is_kind(value, "bool", "int", "uint"):
            if PY3 or category == "radix":
                reject("this field of the format needs an integer")
            return percent(like, value, "s", flags, width, precision)
        if is_plain and category == "decimal" and not is_kind(value, "uint"):
            return recast(like, _int_to_str(cast_int(value, 64, True)))
        if is_plain and conversion == "x":
            return recast(like, in_base(value, 16))
        return recast(
            like, _format_int(value, whole(_spec_of(conversion, flags, width, precision)))
        )
    if category == "real":
        if PY3 and has_method(value, "__float__"):
            return percent(like, value.__float__(), conversion, flags, width, precision)
        if not is_kind(value, "bool", "int", "uint", "float"):
            reject("this field of the format needs a number")
        if is_plain:
            return recast(like, native("float_format", float(value), ord(conversion), 6, 0))
        spec = whole(_spec_of(conversion, flags, width, precision))
        return recast(like, native("format_float", float(value), spec))
    string = _converted(like, value, conversion)
    if is_plain:
        return string
    spec = whole(_spec_of(conversion, flags, width, precision))
    return recast(like, native("format_text", recast(EMPTY_TEXT, string), spec))


@generic
def _check_character(code, highest):
    # type: (int, int) -> None
    if not 0 <= code <= highest:
        raise OverflowError("%c arg not in range(" + ("256)" if highest == 0xFF else "0x110000)"))


@generic_on(2)
def _converted(like, value, conversion):
    # type: (Any, Any, str) -> Any
    if conversion == "c" and is_kind(value, "int"):
        _check_character(value, 0xFF if is_kind(like, "bytes") else 0x10FFFF)
        return to_byte(value) if is_kind(like, "bytes") else to_char(value)
    if conversion == "c" and len(value) != 1:
        raise TypeError("%c requires int or char")
    if conversion == "a" or (conversion == "r" and PY3 and is_kind(like, "bytes")):
        return recast(like, native("text_escape", whole(to_repr(value))))
    if conversion == "r":
        return recast(like, to_repr(value))
    if conversion != "s" and conversion != "c" and (conversion != "b" or is_kind(like, "text")):
        reject("the format has a conversion that is not supported")
    if is_kind(like, "text") and is_kind(value, "char", "text") and value is not None:
        return value
    if is_kind(like, "bytes") and is_kind(value, "byte", "bytes") and value is not None:
        return value
    if PY3 and is_kind(like, "bytes"):
        return alike(like, value)
    return alike(like, to_str(value))


@generic
def _format_int(number, spec):
    # type: (int, str) -> Any
    return native("format_int", cast_int(number, 64, True), is_kind(number, "uint"), spec)


def pieces_of(template):
    # type: (str) -> tuple[object, ...]
    """For the compiler: the literals of a `str.format`, and its fields.

    A field has a key, None or a function that follows its path, a conversion and a specification.
    """
    import itertools
    import re
    import string

    pieces = []  # type: list[object]
    numbers = itertools.count()
    for literal, name, spec, conversion in string.Formatter().parse(template):
        pieces += [literal] if literal else []
        if name is not None:
            name, path = re.findall(r"^(\w*)(.*)", name)[0]
            key = next(numbers) if name == "" else int(name) if name.isdigit() else name
            spec = re.sub(r"\{\}", lambda _: "{%d}" % next(numbers), spec or "")
            # In a path, an index without quotes is a string unless it is a number.
            path = re.sub(r"\[(\d*[^\]\d][^\]]*)\]", lambda it: "[%r]" % it.group(1), path)
            reach = generic(eval("lambda it: it" + path)) if path else None
            pieces.append((key, reach, conversion or "", spec))
    return tuple(pieces)


@generic_on(1)
def field(value, conversion, spec):
    # type: (Any, str, str) -> str
    if conversion != "":
        return field(_converted("", value, conversion), "", spec)
    if PY3 and is_kind(value, "instance") and has_method(value, "__format__"):
        if hasattr(value, "__format__"):
            return value.__format__(spec)
    if len(spec) == 0:
        return to_str(value)
    return recast("", _format(value, recast(EMPTY_TEXT, spec)))


@generic
def _format(value, spec):
    # type: (Any, str) -> Any
    if value is None:
        raise TypeError("unsupported format string passed to NoneType.__format__")
    if is_kind(value, "float") and isinstance(value, int):
        return _format(int(value), spec)
    if is_kind(value, "bool", "int", "uint"):
        if native("spec_suits_int", spec):
            if spec.endswith("c"):
                _check_character(value, 0x10FFFF)
            return _format_int(value, spec)
    elif is_kind(value, "float"):
        if native("spec_suits_float", spec):
            return native("format_float", value, spec)
    elif is_kind(value, "char", "text") or (not PY3 and is_kind(value, "byte", "bytes")):
        if native("spec_suits_text", spec):
            return native("format_text", recast(EMPTY_TEXT, value), spec)
    else:
        raise TypeError("unsupported format string")
    raise ValueError("invalid format specifier")
