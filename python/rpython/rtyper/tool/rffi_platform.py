"""Learns constants, types and layouts from C's headers, by running a program that prints them.

Each entry gives C statements that print one line for each fact, and makes its result from those.
"""

from __future__ import absolute_import

from rpython._c.compiler import Workshop
from rpython._c.scalars import INTEGERS
from rpython.rlib.rarithmetic import maxint, r_uint
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.platform import CompilationError
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable
_PROGRAM = r"""
#include <stddef.h>
#include <stdio.h>
#define KB_INT(x) ((x) < 0 ? printf("%%ld\n", (long)(x)) : printf("%%lu\n", (unsigned long)(x)))
int main(void) {
%s
return 0;
}
"""


def _show(*expressions):
    # type: (*str) -> str
    return "".join("KB_INT(%s);\n" % expression for expression in expressions)


def _show_type(c_type, hint):
    # type: (str, Any) -> str
    is_integer = isinstance(hint, lltype.Number)
    return _show("sizeof(%s)" % c_type, "(%s)-1 < 0" % c_type if is_integer else "0")


def _fitted(hint, name, size, is_signed):
    # type: (Any, str, int, int) -> Any
    """The type like `hint` that has the size and sign which C gave."""
    if isinstance(hint, lltype.Number) and (size, bool(is_signed)) in INTEGERS:
        return INTEGERS[size, bool(is_signed)]
    if isinstance(hint, lltype.Array):
        return lltype.FixedSizeArray(hint.OF, size // hint.OF.size)
    for candidate in [hint] + [rffi.FLOAT, rffi.DOUBLE] * (hint.passed_as == "float"):
        if candidate.size == size:
            return candidate
    raise TypeError("%s takes %d bytes in C, so it cannot be a %s" % (name, size, hint))


class CConfigEntry(object):
    # A macro without which the result is None.
    ifdef = None  # type: str | None

    def statements(self):
        # type: () -> str
        raise NotImplementedError

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        """`resolve` gives the result of another entry."""
        number = int(lines[0])
        return number if number <= maxint else r_uint(number)


class ConstantInteger(CConfigEntry):
    def __init__(self, name):
        # type: (str) -> None
        self.name = name

    def statements(self):
        # type: () -> str
        return _show(self.name)


class SizeOf(ConstantInteger):
    def statements(self):
        # type: () -> str
        return _show("sizeof(%s)" % self.name)


class IntegerFunctionResult(ConstantInteger):
    def __init__(self, name, args=None):
        # type: (str, list[object] | None) -> None
        self.name = "%s(%s)" % (name, ", ".join(map(str, args or [])))

    def statements(self):
        # type: () -> str
        return "{ long kb_result = %s; %s }\n" % (self.name, _show("kb_result"))


class DefinedConstantInteger(ConstantInteger):
    def __init__(self, macro):
        # type: (str) -> None
        self.name = self.ifdef = macro


class DefinedConstantDouble(DefinedConstantInteger):
    def statements(self):
        # type: () -> str
        return 'printf("%%.17g\\n", (double)(%s));\n' % self.name

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        return float(lines[0])


class DefinedConstantString(CConfigEntry):
    def __init__(self, macro, name=None):
        # type: (str, str | None) -> None
        self.ifdef = macro
        self.name = name or macro

    def statements(self):
        # type: () -> str
        return "for (const char *kb_p = %s; *kb_p; kb_p++) %s" % (self.name, _show("*kb_p & 255"))

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        from rpython._c.memory import decoded

        return decoded(bytes(bytearray(map(int, lines))))


class Defined(CConfigEntry):
    def __init__(self, macro):
        # type: (str) -> None
        self.name = macro

    def statements(self):
        # type: () -> str
        return "#ifdef %s\n%s#endif\n" % (self.name, _show("1"))

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        return bool(lines)


class SimpleType(CConfigEntry):
    def __init__(self, name, ctype_hint=rffi.INT, ifdef=None):
        # type: (str, Any, str | None) -> None
        self.name = name
        self.hint = ctype_hint
        self.ifdef = ifdef

    def statements(self):
        # type: () -> str
        return _show_type(self.name, self.hint)

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        return _fitted(self.hint, self.name, *map(int, lines))


class Struct(CConfigEntry):
    """Has the size and the offsets that C gives it, and only the fields that are listed."""

    def __init__(self, name, interesting_fields, ifdef=None, adtmeths=None):
        # type: (str, list[tuple[str, Any]], str | None, dict[str, Any] | None) -> None
        self.name = name
        self.fields = interesting_fields
        self.ifdef = ifdef
        self.adtmeths = adtmeths

    def statements(self):
        # type: () -> str
        text = _show("sizeof(%s)" % self.name, "__alignof__(%s)" % self.name)
        for field, hint in self.fields:
            text += _show("offsetof(%s, %s)" % (self.name, field))
            member = "__typeof__(((%s *)0)->%s)" % (self.name, field)
            is_open = getattr(hint, "tail", None)
            text += _show("0", "0") if is_open else _show_type(member, getattr(hint, "hint", hint))
        return text

    def result(self, lines, resolve):
        # type: (list[str], Callable[[Any], Any]) -> Any
        numbers = [int(line) for line in lines]
        found = []
        for at, (field, hint) in enumerate(self.fields):
            offset, size, is_signed = numbers[2 + 3 * at : 5 + 3 * at]
            of_type = resolve(hint) if isinstance(hint, CConfigEntry) else hint
            if not getattr(of_type, "tail", None):
                of_type = _fitted(of_type, "%s.%s" % (self.name, field), size, is_signed)
            found.append((offset, at, (field, of_type)))
        found.sort()
        is_tag = self.name.startswith("struct ")
        hints = {"layout": (numbers[0], numbers[1], [it[0] for it in found]), "typedef": not is_tag}
        hints.update(size=numbers[0], align=numbers[1])
        name = self.name[len("struct ") :] if is_tag else self.name
        return rffi.CStruct(name, *[it[2] for it in found], hints=hints, adtmeths=self.adtmeths)


class Has(object):
    """Whether the headers declare the name. It takes a program of its own."""

    def __init__(self, name):
        # type: (str) -> None
        self.name = name

    def ask(self, eci):
        # type: (ExternalCompilationInfo) -> Any
        try:
            _run("(void)%s;" % self.name, eci)
        except CompilationError:
            return False
        return True


class Works(Has):
    """Raises `CompilationError` unless a program with the headers and libraries builds."""

    def __init__(self):
        # type: () -> None
        pass

    def ask(self, eci):
        # type: (ExternalCompilationInfo) -> Any
        _run("", eci)


def _run(statements, eci):
    # type: (str, ExternalCompilationInfo) -> str
    with Workshop(eci) as workshop:
        inputs = ["-O0", workshop.source("probe.c", _PROGRAM % statements)]
        return workshop.run(workshop.link(inputs + workshop.compile_modules(), "probe"))


def configure_entries(entries, eci, ignore_errors=False):
    # type: (list[Any], ExternalCompilationInfo, bool) -> list[Any]
    """The result of each entry, from one program."""
    asked = [entry for entry in entries if isinstance(entry, CConfigEntry)]
    for entry in asked:
        inner = [hint for _, hint in getattr(entry, "fields", []) if isinstance(hint, CConfigEntry)]
        asked += [hint for hint in inner if hint not in asked]
    parts = []
    for entry in asked:
        text = 'puts("defined");\n' + entry.statements()
        parts.append("#ifdef %s\n%s#endif\n" % (entry.ifdef, text) if entry.ifdef else text)
    output = _run('puts("next");\n'.join(parts), eci) if asked else ""
    printed = dict(zip(asked, output.split("next\n")))
    results = {}  # type: dict[object, Any]

    def resolve(entry):
        # type: (Any) -> Any
        if isinstance(entry, Has):
            return entry.ask(eci)
        if entry not in results:
            lines = printed[entry].split()
            results[entry] = entry.result(lines[1:], resolve) if lines else None
        return results[entry]

    return [resolve(entry) for entry in entries]


def configure(CConfig, ignore_errors=False):
    # type: (Any, bool) -> dict[str, Any]
    """The result of each entry of a class, by name. Its `_compilation_info_` has the headers."""
    names = [it for it in dir(CConfig) if isinstance(getattr(CConfig, it), (CConfigEntry, Has))]
    entries = [getattr(CConfig, name) for name in names]
    return dict(zip(names, configure_entries(entries, CConfig._compilation_info_)))


def eci_from_header(c_header_source, include_dirs=None, libraries=None):
    # type: (str, list[str] | None, list[str] | None) -> ExternalCompilationInfo
    return ExternalCompilationInfo(
        post_include_bits=[c_header_source],
        include_dirs=include_dirs or [],
        libraries=libraries or [],
    )


def _asker(kind):
    # type: (Any) -> Any
    def ask(name, c_header_source, *args):
        # type: (str, str, *Any) -> Any
        return configure_entries([kind(name, *args)], eci_from_header(c_header_source))[0]

    return ask


getconstantinteger = _asker(ConstantInteger)
getdefined = _asker(Defined)
getdefineddouble = _asker(DefinedConstantDouble)
getdefinedinteger = _asker(DefinedConstantInteger)
getdefinedstring = _asker(DefinedConstantString)
getsimpletype = _asker(SimpleType)
getstruct = _asker(Struct)


def getintegerfunctionresult(function, args=None, c_header_source="", includes=()):
    # type: (str, list[object] | None, str, Any) -> int
    eci = ExternalCompilationInfo(includes=includes).merge(eci_from_header(c_header_source))
    return configure_entries([IntegerFunctionResult(function, args)], eci)[0]


def has(name, c_header_source, include_dirs=None, libraries=None):
    # type: (str, str, list[str] | None, list[str] | None) -> bool
    return Has(name).ask(eci_from_header(c_header_source, include_dirs, libraries))


def sizeof(name, eci):
    # type: (str, ExternalCompilationInfo) -> int
    return configure_entries([SizeOf(name)], eci)[0]


def verify_eci(eci):
    # type: (ExternalCompilationInfo) -> None
    Works().ask(eci)


def memory_alignment():
    # type: () -> int
    return 8
