"""Turns the syntax trees of every Python version into that of the compiler's `syntax.rs`.

A struct is a tuple of its fields, and an enum is its variant's name followed by the fields. The
method that converts a node is named after the node's class.
"""

from __future__ import absolute_import

import _ast
import sys

from keelback_agent import closures, patterns, scopes
from keelback_agent.handles import encode
from keelback_agent.synthetic import apply, assign, attribute, call, compare, constant, local
from rpython._prelude import exceptions, generators, intrinsics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from keelback_agent.bodies import Context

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
    "Repr": "an expression in backquotes",
    "Slice": "a slice with several dimensions",
    "TryStar": "`except*`",
    "TypeAlias": "a `type` statement",
}
_NAMED_CONSTANTS = {"None": None, "True": True, "False": False}
# `marshal` takes 2,000 levels, and an operator needs two.
_DEPTH_LIMIT = 900
_NUMBERS = (int, type(1 << 64), float)
_CO_GENERATOR = 0x20


class NeedsScope(Exception):
    """The function has another inside it. Most have none, and are spared the analysis."""


class Converter(object):
    """Converts one function. `scope` is None if every variable is a plain local or a constant."""

    def __init__(self, context, scope, outer=None):
        # type: (Context, scopes.Scope | None, Converter | None) -> None
        self.context = context
        self.scope = scope
        # The locals of the functions around it that it uses.
        self.captured = sorted(scope.free & outer._visible) if scope and outer else []
        self._visible = (scope.locals if scope else set()).union(self.captured)  # type: set[str]
        self._cells = set(scope.cells if scope else ())  # type: set[str]
        self._cells.update(outer._cells.intersection(self.captured) if outer else ())
        self._is_nested = outer is not None
        self._depth = 0
        self._name = ""
        self._operands = []  # type: list[str]
        # The contract of each local that is annotated.
        self._contracts = {}  # type: dict[str, object]
        # Every variable that the body names.
        self.names = set()  # type: set[str]
        self.has_yield = False
        # Whether it is a generator that takes part in `send`, `throw` and `close`.
        self._has_mail = False

    def nested(self, node):
        # type: (Node) -> Converter
        if self.scope is None:
            raise NeedsScope()
        return Converter(self.context, self.scope.nested[node], self)

    def function_body(self, node):
        # type: (Node) -> list[Wire]
        self._name = getattr(node, "name", "")
        self._operands = [scopes.name_of(it) for it in scopes.parameters(node)]
        span = self.span(node)
        body = self._keywords_as_dict(node) + closures.make_cells(self, span)
        for position, parameter in enumerate(node.args.args):
            if type(parameter) is _ast.Tuple:
                body.append(
                    assign(self.expr(parameter), local(".%d" % position, self.span(parameter)))
                )
        if type(node) is _ast.Lambda:
            return body + [(self.span(node.body), ("Return", self.expr(node.body)))]
        self._has_mail = not PYTHON_2 and not self.context.is_library and self._yields(node)
        if not self._has_mail:
            return body + self.block(node.body)
        start = (span, ("Expr", apply(generators.resume, constant(None, span))))
        end = (span, ("Expr", apply(generators.finish, constant(None, span))))
        statements = self.block(node.body)
        if self.names.intersection(["next", "StopIteration"]):
            error = call(constant(RuntimeError, span), constant("generator raised StopIteration"))
            handler = (span, constant(StopIteration, span), None, [(span, ("Raise", error))])
            statements = [(span, ("Try", statements, [handler], [], []))]
        return body + [start] + statements + [end]

    def _yields(self, node):
        # type: (Node) -> bool
        if self._is_nested:
            return any(type(it).__name__.startswith("Yield") for it in scopes.own_nodes(node))
        return bool(self.context.function.__code__.co_flags & _CO_GENERATOR)

    def _keywords_as_dict(self, node):
        # type: (Node) -> list[Wire]
        """Makes the dict of a `**` parameter, unless the function only passes it on."""
        name = node.args.kwarg and scopes.name_of(node.args.kwarg)
        if not name or scopes.is_only_passed_on(node, name):
            return []
        span = self.span(node)
        keywords = local(name, span)
        made = (span, ("Call", constant(dict, span), [("DoubleStar", keywords)]))
        return [assign(keywords, made)]

    def span(self, node):
        # type: (Node) -> tuple[int, int, int]
        line, column = node.lineno + self.context.line_offset, node.col_offset
        if PYTHON_2 or node.end_lineno != node.lineno:
            return (line, column if column > 0 else 0, 0)
        return (line, max(column, 0), max(node.end_col_offset - column, 0))

    def mangle(self, name):
        # type: (str) -> str
        if name[:2] == "__" and name[-2:] != "__":
            self.context.has_private_names = True
            prefix = self.context.class_name.lstrip("_")
            if prefix:
                return "_" + prefix + name
        return name

    def variable(self, name, node):
        # type: (str, Node) -> Wire
        cell = name not in self._visible and self.context.outer_cell(name)
        if cell:
            return attribute(constant(cell, self.span(node)), "value")
        variable = local(self.mangle(name), self.span(node))
        return attribute(variable, "value") if name in self._cells else variable

    def block(self, nodes):
        # type: (list[Node]) -> list[Wire]
        block = []  # type: list[Wire]
        for node in nodes:
            converted = _METHODS.get(type(node), _unsupported)(self, node)
            if type(converted) is tuple:
                block.append((self.span(node), converted))
            else:
                block.extend([(self.span(node), kind) for kind in converted])
        return block

    def expr(self, node):
        # type: (Node) -> Wire
        self._depth += 1
        if self._depth > _DEPTH_LIMIT:
            raise OverflowError("an expression is nested more than %d deep" % _DEPTH_LIMIT)
        kind = _METHODS.get(type(node), _unsupported)(self, node)
        self._depth -= 1
        return (self.span(node), kind)

    def _exprs(self, nodes):
        # type: (list[Node]) -> list[Wire]
        return [self.expr(node) for node in nodes]

    def _optional(self, node):
        # type: (Node | None) -> Wire | None
        return None if node is None else self.expr(node)

    # A statement becomes one `StmtKind`, or a list of any number.

    def Expr(self, node):
        # type: (Node) -> Wire | list[Wire]
        value = self.expr(node.value)
        return [] if value[1][0] == "Constant" else ("Expr", value)

    def Pass(self, node):
        # type: (Node) -> list[Wire]
        return []

    def Assign(self, node):
        # type: (Node) -> Wire
        contract = self._contracts.get(getattr(node.targets[0], "id", ""))
        return ("Assign", self._exprs(node.targets), self._checked(node.value, contract))

    def _checked(self, node, contract):
        # type: (Node, object) -> Wire
        value = self.expr(node)
        return (
            call(constant(intrinsics.expect, value[0]), value, constant(contract))
            if contract
            else value
        )

    def AnnAssign(self, node):
        # type: (Node) -> Wire | list[Wire]
        contract = self.context.contract(node.annotation)
        if type(node.target) is _ast.Name:
            self._contracts[node.target.id] = contract
        if not node.value:
            return []
        target = self.expr(node.target)
        statements = [("Assign", [target], self._checked(node.value, contract))]  # type: list[Wire]
        if (
            contract
            and type(node.target) is _ast.Attribute
            and type(node.target.value) is _ast.Name
        ):
            arguments = target[1][1], constant(target[1][2]), constant(contract)
            statements.append(("Expr", call(constant(intrinsics.declare, target[0]), *arguments)))
        return statements

    def AugAssign(self, node):
        # type: (Node) -> Wire
        operator = _OPERATORS.get(type(node.op))
        if operator is None:
            return ("Unsupported", "the `@=` operator")
        return ("AugAssign", self.expr(node.target), operator, self.expr(node.value))

    def FunctionDef(self, node):
        # type: (Node) -> Wire
        span = self.span(node)
        value = closures.function(self, node)
        for decorator in reversed(node.decorator_list):
            value = (span, ("Call", self.expr(decorator), [("Positional", value)]))
        return ("Assign", [self.variable(node.name, node)], value)

    def Delete(self, node):
        # type: (Node) -> Wire
        return ("Delete", self._exprs(node.targets))

    def Return(self, node):
        # type: (Node) -> Wire
        if self._has_mail:
            value = self._optional(node.value) or constant(None, self.span(node))
            return ("Return", apply(generators.finish, value))
        if getattr(node.value, "id", "") != "NotImplemented":
            return ("Return", self._optional(node.value))
        # Python would try the other operand, then fall back on identity or raise.
        if self._name in ("__eq__", "__ne__") and len(self._operands) == 2:
            left, right = [local(name, self.span(node)) for name in self._operands]
            return ("Return", compare(left, "Is" if self._name == "__eq__" else "IsNot", right))
        return (
            "Raise",
            call(constant(TypeError, self.span(node)), constant("unsupported operand")),
        )

    def Match(self, node):
        # type: (Node) -> list[Wire]
        return patterns.statements(self, node)

    def Nonlocal(self, node):
        # type: (Node) -> list[Wire]
        return []

    def If(self, node):
        # type: (Node) -> Wire
        arms = [(self.expr(node.test), self.block(node.body))]
        while len(node.orelse) == 1 and type(node.orelse[0]) is _ast.If:
            node = node.orelse[0]
            arms.append((self.expr(node.test), self.block(node.body)))
        return ("If", arms, self.block(node.orelse))

    def While(self, node):
        # type: (Node) -> Wire
        return ("While", self.expr(node.test), self.block(node.body), self.block(node.orelse))

    def For(self, node):
        # type: (Node) -> Wire
        target, iterable = self.expr(node.target), self._iterable(node.iter)
        return ("For", target, iterable, self.block(node.body), self.block(node.orelse))

    def _iterable(self, node):
        # type: (Node) -> Wire
        is_get = type(node) is _ast.Call and getattr(node.func, "attr", "") == "get"
        default = node.args[1] if is_get and len(node.args) == 2 and not PYTHON_2 else None
        if type(default) is not _ast.Tuple or default.elts or node.keywords:
            return self.expr(node)
        from rpython._prelude.iteration import found_or_nothing

        return apply(found_or_nothing, *self._exprs([node.func.value, node.args[0]]))

    def Break(self, node):
        # type: (Node) -> Wire
        return ("Break",)

    def Continue(self, node):
        # type: (Node) -> Wire
        return ("Continue",)

    def Raise(self, node):
        # type: (Node) -> Wire
        if not PYTHON_2:
            if node.cause:
                return ("Raise", apply(exceptions.caused, *self._exprs([node.exc, node.cause])))
            return ("Raise", self._optional(node.exc))
        if node.inst is None or node.tback is not None:
            has_value = node.inst is not None and getattr(node.inst, "id", "") != "None"
            return ("Raise", self._optional(node.inst if has_value else node.type))
        values = node.inst.elts if type(node.inst) is _ast.Tuple else [node.inst]
        arguments = [("Positional", value) for value in self._exprs(values)]
        return ("Raise", (self.span(node), ("Call", self.expr(node.type), arguments)))

    def Try(self, node):
        # type: (Node) -> Wire
        handlers = [self._handler(handler) for handler in getattr(node, "handlers", [])]
        otherwise = self.block(getattr(node, "orelse", []))
        cleanup = self.block(getattr(node, "finalbody", []))
        return ("Try", self.block(node.body), handlers, otherwise, cleanup)

    TryExcept = TryFinally = Try

    def _handler(self, node):
        # type: (Node) -> Wire
        name = node.name
        target = self.variable(name, node) if type(name) is str else self._optional(name)
        return (self.span(node), self._optional(node.type), target, self.block(node.body))

    def With(self, node):
        # type: (Node) -> Wire
        body = self.block(node.body)
        for item in reversed(getattr(node, "items", [node])):
            kind = ("With", self.expr(item.context_expr), self._optional(item.optional_vars), body)
            body = [(self.span(node), kind)]
        return kind

    def Assert(self, node):
        # type: (Node) -> Wire
        return ("Assert", self.expr(node.test), self._optional(node.msg))

    def Import(self, node):
        # type: (Node) -> list[Wire]
        statements = []  # type: list[Wire]
        for alias in node.names:
            package, _, member = alias.name.rpartition(".")
            what = (package, 0, member) if alias.asname and package else (alias.name, 0, None)
            name = alias.asname or alias.name.partition(".")[0]
            statements.append(("Import", what, self.mangle(name)))
        return statements

    def ImportFrom(self, node):
        # type: (Node) -> Wire | list[Wire]
        if node.names[0].name == "*":
            return ("Unsupported", "`import *` inside a function")
        module, level, mangle = node.module or "", node.level or 0, self.mangle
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
        return ("Global", [self.mangle(name) for name in node.names])

    # An expression becomes an `ExprKind`.

    def Constant(self, node):
        # type: (Node) -> Wire
        return ("Constant", encode(node.value))

    def Num(self, node):
        # type: (Node) -> Wire
        return ("Constant", encode(node.n))

    def Str(self, node):
        # type: (Node) -> Wire
        return ("Constant", node.s)

    def Name(self, node):
        # type: (Node) -> Wire
        name = node.id
        if name in _NAMED_CONSTANTS:
            return ("Constant", _NAMED_CONSTANTS[name])
        if name in self._cells or name in self.context.variables:
            self.names.add(name)
            return tuple(self.variable(name, node)[1])
        if name[0] == "_":
            name = self.mangle(name)
        self.names.add(name)
        return ("Name", name)

    def Attribute(self, node):
        # type: (Node) -> Wire
        return ("Attribute", self.expr(node.value), self.mangle(node.attr))

    def Subscript(self, node):
        # type: (Node) -> Wire
        index, span = node.slice, self.span(node)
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
            converted = self.expr(index.value if kind == "Index" else index)
        return ("Subscript", self.expr(node.value), converted)

    def Call(self, node):
        # type: (Node) -> Wire
        arguments = [
            ("Star", self.expr(value.value))
            if type(value).__name__ == "Starred"
            else ("Positional", self.expr(value))
            for value in node.args
        ]  # type: list[Wire]
        for keyword in node.keywords:
            name, value = keyword.arg, self.expr(keyword.value)
            arguments.append(("Keyword", name, value) if name else ("DoubleStar", value))
        if PYTHON_2 and node.starargs:
            arguments.append(("Star", self.expr(node.starargs)))
        if PYTHON_2 and node.kwargs:
            arguments.append(("DoubleStar", self.expr(node.kwargs)))
        return ("Call", self.expr(node.func), arguments)

    def UnaryOp(self, node):
        # type: (Node) -> Wire
        if type(node.op) is _ast.Not:
            return ("Not", self.expr(node.operand))
        # The least integer can only be written as the negation of one that is too large.
        if type(node.op) is _ast.USub and type(getattr(node.operand, "value", None)) in _NUMBERS:
            return ("Constant", encode(-node.operand.value))
        return ("Unary", _OPERATORS[type(node.op)], self.expr(node.operand))

    def BinOp(self, node):
        # type: (Node) -> Wire
        operator = _OPERATORS.get(type(node.op))
        if operator is None:
            method = attribute(self.expr(node.left), "__matmul__")
            return tuple(call(method, self.expr(node.right))[1])
        return ("Binary", operator, self.expr(node.left), self.expr(node.right))

    def BoolOp(self, node):
        # type: (Node) -> Wire
        return (_OPERATORS[type(node.op)], self._exprs(node.values))

    def Compare(self, node):
        # type: (Node) -> Wire
        operators = [_OPERATORS[type(operator)] for operator in node.ops]
        comparisons = list(zip(operators, self._exprs(node.comparators)))
        return ("Compare", self.expr(node.left), comparisons)

    def IfExp(self, node):
        # type: (Node) -> Wire
        return ("Conditional", self._exprs([node.test, node.body, node.orelse]))

    def Tuple(self, node):
        # type: (Node) -> Wire
        return (type(node).__name__, self._exprs(node.elts))

    List = Tuple

    def Set(self, node):
        # type: (Node) -> Wire
        if PYTHON_2 or len(node.elts) < 3 or not all(map(_is_literal, node.elts)):
            return ("Set", self._exprs(node.elts))
        # Python copies such a display from a frozen set, which decides its order.
        made = self.context.value_of(node)
        return tuple(call(constant(set, self.span(node)), constant(made))[1])

    def Dict(self, node):
        # type: (Node) -> Wire
        if None not in node.keys:
            return ("Dict", list(zip(self._exprs(node.keys), self._exprs(node.values))))
        from rpython._prelude.dicts import merged

        span = self.span(node)
        parts = [
            (span, ("Dict", [(self.expr(key), self.expr(value))])) if key else self.expr(value)
            for key, value in zip(node.keys, node.values)
        ]
        return tuple(apply(merged, *parts)[1])

    def ListComp(self, node):
        # type: (Node) -> Wire
        kind = type(node).__name__.replace("Comp", "").replace("Exp", "")
        if scopes.is_own_scope(node):
            return tuple(closures.generator(self, node)[1])
        elements = self._exprs([node.key, node.value] if kind == "Dict" else [node.elt])
        return (
            "Comprehension",
            kind,
            elements,
            self.clauses(node, self._iterable(node.generators[0].iter)),
        )

    def clauses(self, node, first):
        # type: (Node, Wire) -> list[Wire]
        """The clauses of a comprehension, after one turn of a loop that makes each of its cells."""
        span, clauses = self.span(node), []  # type: tuple[Wire, list[Wire]]
        for name in self._cells.intersection(getattr(node, "own_names", [])):
            clauses.append(
                (local(name, span), (span, ("Tuple", [closures.new_cell(name, span)])), [])
            )
        clauses.sort(key=lambda clause: clause[0][1])
        for clause in node.generators:
            iterable = first if clause is node.generators[0] else self._iterable(clause.iter)
            clauses.append((self.expr(clause.target), iterable, self._exprs(clause.ifs)))
        return clauses

    SetComp = DictComp = GeneratorExp = ListComp

    def Lambda(self, node):
        # type: (Node) -> Wire
        return tuple(closures.function(self, node)[1])

    def Yield(self, node):
        # type: (Node) -> Wire
        self.has_yield = True
        kind = ("Yield", self._optional(node.value))
        return apply(generators.resume, (self.span(node), kind))[1] if self._has_mail else kind

    def YieldFrom(self, node):
        # type: (Node) -> Wire
        self.has_yield = True
        delegation = (self.span(node), ("YieldFrom", self.expr(node.value)))
        return tuple(apply(generators.take_result, delegation)[1])

    def Starred(self, node):
        # type: (Node) -> Wire
        return ("Starred", self.expr(node.value))

    def NamedExpr(self, node):
        # type: (Node) -> Wire
        return ("Named", self.expr(node.target), self.expr(node.value))

    def JoinedStr(self, node):
        # type: (Node) -> Wire
        return ("Joined", self._exprs(node.values))

    def FormattedValue(self, node):
        # type: (Node) -> Wire
        conversion = chr(node.conversion) if node.conversion > 0 else None
        return ("Formatted", self.expr(node.value), conversion, self._optional(node.format_spec))


def _is_literal(node):
    # type: (Node) -> bool
    if type(node) is _ast.Tuple:
        return all(map(_is_literal, node.elts))
    inner = node.operand if type(node) is _ast.UnaryOp else node
    return type(inner).__name__ == "Constant"


def _unsupported(converter, node):
    # type: (Converter, Node) -> Wire
    kind = type(node).__name__
    return ("Unsupported", _CONSTRUCTS.get(kind, "this syntax (%s)" % kind))


_METHODS = {
    getattr(_ast, name): method
    for name, method in vars(Converter).items()
    if name[0].isupper() and hasattr(_ast, name)
}  # type: dict[type, Callable[[Converter, Node], Any]]
