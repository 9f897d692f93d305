"""The C functions through which every call into C goes. They take and give words and doubles.

So the C compiler deals with narrow types, macros, variables and `errno`, and a wrapper with none of
those is a single jump.
"""

from __future__ import absolute_import

from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
SAVE_ERRNO, READ_SAVED_ERRNO, ZERO_ERRNO = 1, 2, 4

_REGISTERS = {"word": "long", "float": "double", "nothing": "void"}


def plain_name(of_type):
    # type: (Any) -> str
    """A spelling that needs no header, and that any prototype accepts."""
    return "void *" if of_type.c_name.endswith("*") else of_type.c_name


class CFunction(object):
    """A function, by its name. With `errno_handling` it also takes the address of the saved one."""

    def __init__(
        self,
        name,  # type: str
        params,  # type: Any
        result,  # type: Any
        eci=None,  # type: ExternalCompilationInfo | None
        calls_back=True,  # type: bool
        errno_handling=0,  # type: int
        fixed_count=-1,  # type: int
    ):
        # type: (...) -> None
        self.name = name
        self.params = tuple(params)
        self.result = result
        self.eci = eci or ExternalCompilationInfo()
        self.errno_handling = errno_handling
        # How many parameters come before a `...`, if that is known.
        self.fixed_count = fixed_count
        # The compiler reads these two.
        self.calls_back = calls_back
        self.gives = result.passed_as

    def _freeze_(self):
        # type: () -> bool
        return True

    def passed(self):
        # type: () -> list[Any]
        return [param for param in self.params if param.passed_as != "nothing"]

    def argument(self, param, variable):
        # type: (Any, str) -> str
        return "(%s)%s" % (plain_name(param), variable)

    def prototype(self, params, declarator):
        # type: (list[Any], str) -> str
        names = [plain_name(param) for param in params]
        if self.fixed_count > 0:
            names = names[: self.fixed_count] + ["..."]
        elif "double" in names and "float" not in names:
            # This tells a variadic function of its floats, and does no harm to any other.
            names.append("...")
        return "%s %s(%s)" % (plain_name(self.result), declarator, ", ".join(names) or "void")

    def expression(self, args, symbol, is_declared):
        # type: (list[str], str, bool) -> tuple[str, str]
        """What must be declared first, and the call."""
        if is_declared:
            return "", "%s(%s)" % (self.name, ", ".join(args))
        alias = symbol + "_target"
        declaration = '%s __asm__("%s");\n' % (self.prototype(self.passed(), alias), self.name)
        return declaration, "%s(%s)" % (alias, ", ".join(args))

    def definition(self, symbol, is_declared):
        # type: (str, bool) -> str
        """`is_declared` says whether a header knows the name."""
        passed = list(enumerate(self.passed()))
        params = ["%s kb_%d" % (_REGISTERS[param.passed_as], at) for at, param in passed]
        args = [self.argument(param, "kb_%d" % at) for at, param in passed]
        declaration, call = self.expression(args, symbol, is_declared)
        register = _REGISTERS[self.gives]
        lines = [call + ";"]
        if self.gives != "nothing":
            lines = [
                "%s kb_result = (%s)(%s)(%s);" % (register, register, plain_name(self.result), call)
            ]
        if self.errno_handling:
            params.append("int *kb_errno")
        if self.errno_handling & (READ_SAVED_ERRNO | ZERO_ERRNO):
            lines.insert(
                0, "errno = %s;" % ("0" if self.errno_handling & ZERO_ERRNO else "*kb_errno")
            )
        if self.errno_handling & SAVE_ERRNO:
            lines.append("*kb_errno = errno;")
        if self.gives != "nothing":
            lines.append("return kb_result;")
        head = "%s %s(%s)" % (register, symbol, ", ".join(params) or "void")
        return "%s%s { %s }\n" % (declaration, head, " ".join(lines))


class Expression(CFunction):
    """The name is any C, with `%s` for each argument."""

    declaration = ""

    def argument(self, param, variable):
        # type: (Any, str) -> str
        return "((%s)%s)" % (param.c_name, variable)

    def expression(self, args, symbol, is_declared):
        # type: (list[str], str, bool) -> tuple[str, str]
        return self.declaration, self.name % tuple(args)


class Indirect(CFunction):
    """Its first argument is the function."""

    def expression(self, args, symbol, is_declared):
        # type: (list[str], str, bool) -> tuple[str, str]
        pointer = self.prototype(self.passed()[1:], "(*)")
        return "", "((%s)%s)(%s)" % (pointer, args[0], ", ".join(args[1:]))


def callback_definition(function_type, symbol, number):
    # type: (Any, str, int) -> str
    """A function for C to call, which passes its arguments on to a callback of the program."""
    params = [param for param in function_type.ARGS if param.passed_as != "nothing"]
    names = ["%s kb_%d" % (plain_name(param), at) for at, param in enumerate(params)]
    words = [
        "{.as_%s = (%s)kb_%d}" % (param.passed_as, _REGISTERS[param.passed_as], at)
        for at, param in enumerate(params)
    ]
    result = function_type.RESULT
    lines = [
        "union { long as_word; double as_float; } words[] = {%s};" % ", ".join(words + ["{0}"]),
        "extern void (*const kb_callbacks[])(void *);",
        "kb_callbacks[%d](words);" % number,
    ]
    if result.passed_as != "nothing":
        lines.append("return (%s)words[0].as_%s;" % (plain_name(result), result.passed_as))
    head = "static %s %s(%s)" % (plain_name(result), symbol, ", ".join(names) or "void")
    return "%s { %s }\n" % (head, " ".join(lines))
