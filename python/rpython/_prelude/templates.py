"""`str.format` with a format that is known only at run time."""

from rpython._prelude.check_messages import complaint
from rpython._prelude.intrinsics import generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Reader(object):
    def __init__(self, names):
        # type: (list[str]) -> None
        # Those of the last values.
        self.names = names
        self.next_number = 0
        self.has_numbers = False

    def position_of(self, key, count):
        # type: (str, int) -> int
        positional = count - len(self.names)
        if key and not key.isdigit():
            if "." in key or "[" in key:
                raise ValueError("a field with `.` or `[` needs a constant format")
            if key not in self.names:
                raise KeyError(key)
            return positional + self.names.index(key)
        if key and self.next_number:
            raise ValueError(complaint("'{}{0}'.format(0)"))
        if not key and self.has_numbers:
            raise ValueError(complaint("'{0}{}'.format(0)"))
        self.has_numbers = key != ""
        number = int(key) if key else self.next_number
        self.next_number += not key
        if number >= positional:
            raise IndexError("Replacement index %d out of range for positional args tuple" % number)
        return number


def _end_of_field(template, at):
    # type: (str, int) -> int
    depth = 0
    for end in range(at, len(template)):
        depth += (template[end] == "{") - (template[end] == "}")
        if depth == 0:
            return end
    if at == len(template) - 1:
        raise ValueError("Single '{' encountered in format string")
    raise ValueError("expected '}' before end of string")


@generic
def _field(values, position, conversion, spec):
    # type: (Any, int, str, str) -> str
    if len(values) == 0:
        return ""
    if position > 0:
        return _field(values[1:], position - 1, conversion, spec)
    if conversion == "":
        return format(values[0], spec)
    if conversion not in ("r", "s", "a"):
        raise ValueError("Unknown conversion specifier " + conversion)
    text = str(values[0]) if conversion == "s" else repr(values[0])
    return format(ascii(values[0]) if conversion == "a" else text, spec)


@generic
def _filled(template, reader, values):
    # type: (str, _Reader, Any) -> str
    parts, at = [], 0
    while at < len(template):
        character = template[at]
        if character not in "{}" or template[at + 1 : at + 2] == character:
            parts.append(character)
            at += 2 if character in "{}" else 1
            continue
        if character == "}":
            raise ValueError("Single '}' encountered in format string")
        end = _end_of_field(template, at)
        head, _, spec = template[at + 1 : end].partition(":")
        key, _, conversion = head.partition("!")
        position = reader.position_of(key, len(values))
        parts.append(_field(values, position, conversion, _filled(spec, reader, values)))
        at = end + 1
    return "".join(parts)


@generic
def filled(template, values, names, named_values):
    # type: (str, Any, Any, Any) -> str
    return _filled(template, _Reader([name for name in names]), values + named_values)
