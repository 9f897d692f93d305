"""Writes the `.pyi` that tells type checkers what an extension module has."""

from rpython._extension.interface import spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inspect import Parameter

    from rpython._extension.interface import Export, Interface, Type


def _parameter(parameter, kind):
    # type: (Parameter, Type) -> str
    default = "" if parameter.default is parameter.empty else " = ..."
    return "%s: %s%s" % (parameter.name, spelling(kind), default)


def _definition(export):
    # type: (Export) -> list[str]
    decorators = {"static": "@staticmethod", "get": "@property", "set": "@%s.setter" % export.name}
    if export.name == "__eq__":
        return ["def __eq__(self, other: object, /) -> bool: ..."]
    is_new = export.role == "new"
    parameters = ["self"] * (export.has_receiver or is_new) + [export.signature(_parameter)]
    name, result = ("__init__", "None") if is_new else (export.name, spelling(export.result))
    line = "def %s(%s) -> %s: ..." % (name, ", ".join(filter(None, parameters)), result)
    return [decorators[export.role], line] if export.role in decorators else [line]


def text(interface):
    # type: (Interface) -> str
    blocks = []
    public = [it for it in interface.exceptions if it in interface.members.values()]
    for cls in public:
        base = next(it for it in cls.__mro__[1:] if it in public or it.__module__ == "builtins")
        blocks.append(["class %s(%s): ..." % (cls.__name__, base.__name__)])
    for cls in interface.classes:
        parent = interface.base_of(cls)
        body = [line for it in interface.exports if it.owner is cls for line in _definition(it)]
        head = "class %s%s:" % (cls.__name__, "(%s)" % parent.__name__ if parent else "")
        blocks.append([head] + ["    " + line for line in body or ["..."]])
    blocks.append([line for it in interface.exports if not it.owner for line in _definition(it)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
