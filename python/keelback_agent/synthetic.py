"""Functions and classes that exist only for the compiler, and shorthand for their syntax."""

from __future__ import absolute_import

from keelback_agent.handles import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Wire = tuple[Any, ...]

# Stands for an argument that was left out, where the default is computed. It counts as frozen.
MISSING = object()
NOWHERE = (0, 0, 0)


class Function(object):
    """It has a signature and a body, but cannot be called in the host."""

    def __init__(self, name, file, line, params):
        # type: (str, str, int, list[tuple[str, list[object]]]) -> None
        self.name = self.__name__ = name
        self.file = file
        self.line = line
        # Each with a list of its encoded default, if it has one.
        self.params = params
        self.positional_only = 0
        self.positional = len(params)
        self.star_args = None  # type: str | None
        self.star_kwargs = None  # type: str | None
        self.is_generator = False
        self.statements = []  # type: list[Wire]
        self.outer = []  # type: list[tuple[str, object]]
        self.true_division = True
        # The live function that it is nested in.
        self.parent = None  # type: Any
        self.__annotations__ = {}  # type: dict[str, Any]
        self.__globals__ = {}  # type: dict[str, Any]

    def description(self):
        # type: () -> Wire
        # A call that leaves out a computed default gets its own copy, in which the test folds.
        computed = [str(n) for n, it in enumerate(self.params) if it[1] == [encode(MISSING)]]
        marks = [("_keelback_annotated_", "")] if self.__annotations__ else []
        if computed:
            marks.append(("_annspecialcase_", "specialize:argtype(%s)" % ",".join(computed)))
        return (
            self.name,
            (self.file, self.line, 0, 0),
            self.params,
            self.positional_only,
            self.positional,
            self.star_args,
            self.star_kwargs,
            self.is_generator,
            self.parent is None,
            False,
            marks,
        )

    def body(self):
        # type: () -> Wire
        return (self.file, self.statements, self.outer, self.true_division)


def kind_of(node):
    # type: (Wire) -> Wire
    """A statement or an expression without its span."""
    return tuple(node[1])


def constant(value, span=NOWHERE):
    # type: (object, Wire) -> Wire
    return (span, ("Constant", encode(value)))


def local(name, span=NOWHERE):
    # type: (str, Wire) -> Wire
    return (span, ("Name", name))


def attribute(owner, name):
    # type: (Wire, str) -> Wire
    return (owner[0], ("Attribute", owner, name))


def call(callee, *arguments):
    # type: (Wire, *Wire) -> Wire
    return (callee[0], ("Call", callee, [("Positional", it) for it in arguments]))


def apply(function, *arguments):
    # type: (object, *Wire) -> Wire
    """A call of a known function, at the place of its first argument."""
    return call(constant(function, arguments[0][0]), *arguments)


def compare(left, operator, right):
    # type: (Wire, str, Wire) -> Wire
    return (left[0], ("Compare", left, [(operator, right)]))


def assign(target, value):
    # type: (Wire, Wire) -> Wire
    return (target[0], ("Assign", [target], value))


def or_else(name, default):
    # type: (str, Wire) -> Wire
    """The parameter, or `default` if it was left out."""
    is_missing = compare(local(name, default[0]), "Is", constant(MISSING))
    return (default[0], ("Conditional", [is_missing, default, local(name, default[0])]))


def initialiser(name, fields):
    # type: (str, list[str]) -> Function
    """An `__init__` that stores its arguments."""
    function = Function(name, "<%s>" % name, 0, [(it, []) for it in [".self"] + fields])
    function.statements = [assign(attribute(local(".self"), it), local(it)) for it in fields]
    return function


def new_class(name, fields, **members):
    # type: (str, list[str], **object) -> type
    members.update(__init__=initialiser(name, fields), _keelback_generic_=True)
    return type(name, (object,), members)
