"""Turns the syntax trees of every Python version into that of the compiler's `syntax.rs`.

A struct is a tuple of its fields, and an enum is its variant's name followed by the fields. The
method that converts a node is named after the node's class.
"""

from __future__ import absolute_import

import _ast
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Node = Any
    Wire = tuple[Any, ...]

PYTHON_2 = sys.version_info[0] == 2

_OPERATORS = {
    getattr(_ast, theirs): ours or theirs
    for theirs, _, ours in [
        entry.partition("=")
        for entry in """Add Sub Mult=Mul Div FloorDiv Mod Pow LShift RShift BitAnd=And BitOr=Or
        BitXor=Xor USub=Neg UAdd=Pos Invert And Or Eq NotEq=Ne Lt LtE=Le Gt GtE=Ge Is IsNot In
        NotIn""".split()
    ]
}
_CONSTRUCTS = {
    "AsyncFor": "`async for`",
    "AsyncFunctionDef": "`async def`",
    "AsyncWith": "`async with`",
    "Await": "`await`",
    "ClassDef": "a class definition",
    "Ellipsis": "`...`",
    "Exec": "`exec`",
    "ExtSlice": "a slice with several dimensions",
    "Match": "a `match` statement",
    "Nonlocal": "`nonlocal`",
    "Repr": "an expression in backquotes",
    "Slice": "a slice with several dimensions",
    "Starred": "unpacking with `*`",
    "TryStar": "`except*`",
    "TypeAlias": "a `type` statement",
    "YieldFrom": "`yield from`",
}
_NAMED_CONSTANTS = {"None": None, "True": True, "False": False}
# `marshal` takes 2,000 levels, and an operator needs two.
_DEPTH_LIMIT = 900
_NUMBERS = (int, type(1 << 64), float)


class Converter(object):
    def __init__(self, class_name, line_offset, encode, nested_function):
        # type: (str, int, Callable[[object], object], Callable[[Node], Wire]) -> None
        self._prefix = class_name.lstrip("_")
        self._line_offset = line_offset
        self._encode = encode
        self._depth = 0
        self._nested_function = nested_function
        # Every variable that the body names.
        self.names = set()  # type: set[str]
        self.has_private_names = False

    def function_body(self, node):
        # type: (Node) -> list[Wire]
        body = []  # type: list[Wire]
        for position, parameter in enumerate(node.args.args):
            if type(parameter) is _ast.Tuple:
                span = self._span(parameter)
                whole = (span, ("Name", ".%d" % position))
                body.append((span, ("Assign", [self._expr(parameter)], whole)))
        if type(node) is _ast.Lambda:
            return body + [(self._span(node.body), ("Return", self._expr(node.body)))]
        return body + self._block(node.body)

    def _span(self, node):
        # type: (Node) -> tuple[int, int, int]
        line, column = node.lineno, node.col_offset
        if PYTHON_2 or node.end_lineno != line:
            return (line + self._line_offset, column if column > 0 else 0, 0)
        return (line + self._line_offset, max(column, 0), max(node.end_col_offset - column, 0))

    def _mangle(self, name):
        # type: (str) -> str
        if name[:2] == "__" and name[-2:] != "__":
            self.has_private_names = True
            if self._prefix:
                return "_" + self._prefix + name
        return name

    def _variable(self, name, node):
        # type: (str, Node) -> Wire
        return (self._span(node), ("Name", self._mangle(name)))

    def _block(self, nodes):
        # type: (list[Node]) -> list[Wire]
        block = []  # type: list[Wire]
        for node in nodes:
            converted = _METHODS.get(type(node), _unsupported)(self, node)
            if type(converted) is tuple:
                block.append((self._span(node), converted))
            else:
                block.extend([(self._span(node), kind) for kind in converted])
        return block

    def _expr(self, node):
        # type: (Node) -> Wire
        self._depth += 1
        if self._depth > _DEPTH_LIMIT:
            raise OverflowError("an expression is nested more than %d deep" % _DEPTH_LIMIT)
        kind = _METHODS.get(type(node), _unsupported)(self, node)
        self._depth -= 1
        return (self._span(node), kind)

    def _exprs(self, nodes):
        # type: (list[Node]) -> list[Wire]
        return [self._expr(node) for node in nodes]

    def _optional(self, node):
        # type: (Node | None) -> Wire | None
        return None if node is None else self._expr(node)

    # A statement becomes one `StmtKind`, or a list of any number.

    def Expr(self, node):
        # type: (Node) -> Wire | list[Wire]
        value = self._expr(node.value)
        return [] if value[1][0] == "Constant" else ("Expr", value)

    def Pass(self, node):
        # type: (Node) -> list[Wire]
        return []

    def Assign(self, node):
        # type: (Node) -> Wire
        return ("Assign", self._exprs(node.targets), self._expr(node.value))

    def AnnAssign(self, node):
        # type: (Node) -> Wire | list[Wire]
        return ("Assign", [self._expr(node.target)], self._expr(node.value)) if node.value else []

    def AugAssign(self, node):
        # type: (Node) -> Wire
        operator = _OPERATORS.get(type(node.op))
        if operator is None:
            return ("Unsupported", "the `@=` operator")
        return ("AugAssign", self._expr(node.target), operator, self._expr(node.value))

    def FunctionDef(self, node):
        # type: (Node) -> Wire
        span = self._span(node)
        value = (span, self._nested_function(node))  # type: Wire
        for decorator in reversed(node.decorator_list):
            value = (span, ("Call", self._expr(decorator), [("Positional", value)]))
        return ("Assign", [self._variable(node.name, node)], value)

    def Delete(self, node):
        # type: (Node) -> Wire
        return ("Delete", self._exprs(node.targets))

    def Return(self, node):
        # type: (Node) -> Wire
        return ("Return", self._optional(node.value))

    def If(self, node):
        # type: (Node) -> Wire
        arms = [(self._expr(node.test), self._block(node.body))]
        while len(node.orelse) == 1 and type(node.orelse[0]) is _ast.If:
            node = node.orelse[0]
            arms.append((self._expr(node.test), self._block(node.body)))
        return ("If", arms, self._block(node.orelse))

    def While(self, node):
        # type: (Node) -> Wire
        return ("While", self._expr(node.test), self._block(node.body), self._block(node.orelse))

    def For(self, node):
        # type: (Node) -> Wire
        target, iterable = self._expr(node.target), self._expr(node.iter)
        return ("For", target, iterable, self._block(node.body), self._block(node.orelse))

    def Break(self, node):
        # type: (Node) -> Wire
        return ("Break",)

    def Continue(self, node):
        # type: (Node) -> Wire
        return ("Continue",)

    def Raise(self, node):
        # type: (Node) -> Wire
        if not PYTHON_2:
            if node.cause and type(node.cause).__name__ not in ("Name", "Constant"):
                return ("Unsupported", "`raise ... from` with a computed cause")
            return ("Raise", self._optional(node.exc))
        if node.inst is None or node.tback is not None:
            has_value = node.inst is not None and getattr(node.inst, "id", "") != "None"
            return ("Raise", self._optional(node.inst if has_value else node.type))
        values = node.inst.elts if type(node.inst) is _ast.Tuple else [node.inst]
        arguments = [("Positional", value) for value in self._exprs(values)]
        return ("Raise", (self._span(node), ("Call", self._expr(node.type), arguments)))

    def Try(self, node):
        # type: (Node) -> Wire
        handlers = [self._handler(handler) for handler in getattr(node, "handlers", [])]
        otherwise = self._block(getattr(node, "orelse", []))
        cleanup = self._block(getattr(node, "finalbody", []))
        return ("Try", self._block(node.body), handlers, otherwise, cleanup)

    TryExcept = TryFinally = Try

    def _handler(self, node):
        # type: (Node) -> Wire
        name = node.name
        target = self._variable(name, node) if type(name) is str else self._optional(name)
        return (self._span(node), self._optional(node.type), target, self._block(node.body))

    def With(self, node):
        # type: (Node) -> Wire
        body = self._block(node.body)
        for item in reversed(getattr(node, "items", [node])):
            kind = ("With", self._expr(item.context_expr), self._optional(item.optional_vars), body)
            body = [(self._span(node), kind)]
        return kind

    def Assert(self, node):
        # type: (Node) -> Wire
        return ("Assert", self._expr(node.test), self._optional(node.msg))

    def Import(self, node):
        # type: (Node) -> list[Wire]
        statements = []  # type: list[Wire]
        for alias in node.names:
            package, _, member = alias.name.rpartition(".")
            what = (package, 0, member) if alias.asname and package else (alias.name, 0, None)
            name = alias.asname or alias.name.partition(".")[0]
            statements.append(("Import", what, self._mangle(name)))
        return statements

    def ImportFrom(self, node):
        # type: (Node) -> Wire | list[Wire]
        if node.names[0].name == "*":
            return ("Unsupported", "`import *` inside a function")
        module, level, mangle = node.module or "", node.level or 0, self._mangle
        return [
            ("Import", (module, level, mangle(alias.name)), mangle(alias.asname or alias.name))
            for alias in node.names
        ]

    def Print(self, node):
        # type: (Node) -> Wire
        if node.dest is not None:
            return ("Unsupported", "`print >>`")
        return ("Print", self._exprs(node.values), bool(node.nl))

    def Global(self, node):
        # type: (Node) -> Wire
        return ("Global", [self._mangle(name) for name in node.names])

    # An expression becomes an `ExprKind`.

    def Constant(self, node):
        # type: (Node) -> Wire
        return ("Constant", self._encode(node.value))

    def Num(self, node):
        # type: (Node) -> Wire
        return ("Constant", self._encode(node.n))

    def Str(self, node):
        # type: (Node) -> Wire
        return ("Constant", node.s)

    def Name(self, node):
        # type: (Node) -> Wire
        name = node.id
        if name in _NAMED_CONSTANTS:
            return ("Constant", _NAMED_CONSTANTS[name])
        if name[0] == "_":
            name = self._mangle(name)
        self.names.add(name)
        return ("Name", name)

    def Attribute(self, node):
        # type: (Node) -> Wire
        return ("Attribute", self._expr(node.value), self._mangle(node.attr))

    def Subscript(self, node):
        # type: (Node) -> Wire
        index, span = node.slice, self._span(node)
        kind = type(index).__name__
        if kind == "Slice":
            bounds = [self._optional(bound) for bound in (index.lower, index.upper, index.step)]
            # Python 2 spells the missing step of `x[a:b:]` as None.
            if bounds[2] and bounds[2][1] == ("Constant", None):
                bounds[2] = None
            converted = (span, ("Slice", bounds))  # type: Wire
        elif kind in ("ExtSlice", "Ellipsis"):
            converted = (span, _unsupported(self, index))
        else:
            converted = self._expr(index.value if kind == "Index" else index)
        return ("Subscript", self._expr(node.value), converted)

    def Call(self, node):
        # type: (Node) -> Wire
        arguments = [
            ("Star", self._expr(value.value))
            if type(value).__name__ == "Starred"
            else ("Positional", self._expr(value))
            for value in node.args
        ]  # type: list[Wire]
        for keyword in node.keywords:
            name, value = keyword.arg, self._expr(keyword.value)
            arguments.append(("Keyword", name, value) if name else ("DoubleStar", value))
        if PYTHON_2 and node.starargs:
            arguments.append(("Star", self._expr(node.starargs)))
        if PYTHON_2 and node.kwargs:
            arguments.append(("DoubleStar", self._expr(node.kwargs)))
        return ("Call", self._expr(node.func), arguments)

    def UnaryOp(self, node):
        # type: (Node) -> Wire
        if type(node.op) is _ast.Not:
            return ("Not", self._expr(node.operand))
        # The least integer can only be written as the negation of one that is too large.
        if type(node.op) is _ast.USub and type(getattr(node.operand, "value", None)) in _NUMBERS:
            return ("Constant", self._encode(-node.operand.value))
        return ("Unary", _OPERATORS[type(node.op)], self._expr(node.operand))

    def BinOp(self, node):
        # type: (Node) -> Wire
        operator = _OPERATORS.get(type(node.op))
        if operator is None:
            return ("Unsupported", "the `@` operator")
        return ("Binary", operator, self._expr(node.left), self._expr(node.right))

    def BoolOp(self, node):
        # type: (Node) -> Wire
        return (_OPERATORS[type(node.op)], self._exprs(node.values))

    def Compare(self, node):
        # type: (Node) -> Wire
        operators = [_OPERATORS[type(operator)] for operator in node.ops]
        comparisons = list(zip(operators, self._exprs(node.comparators)))
        return ("Compare", self._expr(node.left), comparisons)

    def IfExp(self, node):
        # type: (Node) -> Wire
        return ("Conditional", self._exprs([node.test, node.body, node.orelse]))

    def Tuple(self, node):
        # type: (Node) -> Wire
        return (type(node).__name__, self._exprs(node.elts))

    List = Set = Tuple

    def Dict(self, node):
        # type: (Node) -> Wire
        if None in node.keys:
            return ("Unsupported", "unpacking with `**`")
        return ("Dict", list(zip(self._exprs(node.keys), self._exprs(node.values))))

    def ListComp(self, node):
        # type: (Node) -> Wire
        kind = type(node).__name__.replace("Comp", "").replace("Exp", "")
        elements = self._exprs([node.key, node.value] if kind == "Dict" else [node.elt])
        clauses = [
            (self._expr(clause.target), self._expr(clause.iter), self._exprs(clause.ifs))
            for clause in node.generators
        ]
        return ("Comprehension", kind, elements, clauses)

    SetComp = DictComp = GeneratorExp = ListComp

    def Lambda(self, node):
        # type: (Node) -> Wire
        return self._nested_function(node)

    def Yield(self, node):
        # type: (Node) -> Wire
        return ("Yield", self._optional(node.value))

    def NamedExpr(self, node):
        # type: (Node) -> Wire
        return ("Named", self._mangle(node.target.id), self._expr(node.value))

    def JoinedStr(self, node):
        # type: (Node) -> Wire
        return ("Joined", self._exprs(node.values))

    def FormattedValue(self, node):
        # type: (Node) -> Wire
        conversion = chr(node.conversion) if node.conversion > 0 else None
        return ("Formatted", self._expr(node.value), conversion, self._optional(node.format_spec))


def _unsupported(converter, node):
    # type: (Converter, Node) -> Wire
    kind = type(node).__name__
    return ("Unsupported", _CONSTRUCTS.get(kind, "this syntax (%s)" % kind))


_METHODS = {
    getattr(_ast, name): method
    for name, method in vars(Converter).items()
    if name[0].isupper() and hasattr(_ast, name)
}  # type: dict[type, Callable[[Converter, Node], Any]]
