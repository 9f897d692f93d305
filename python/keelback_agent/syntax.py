"""Turns the syntax trees of every Python version into that of the compiler's `syntax.rs`.

A struct is a tuple of its fields, and an enum is its variant's name followed by the fields. The
conversion of each kind of node is in `statements` or `expressions`.
"""

from __future__ import absolute_import

import _ast

from keelback_agent import closures, expressions, scopes, statements
from keelback_agent.expressions import PYTHON_2, unsupported
from keelback_agent.synthetic import apply, assign, attribute, call, constant, local
from rpython._prelude import generators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from keelback_agent.bodies import Context

    Node = Any
    Wire = tuple[Any, ...]

# `marshal` takes 2,000 levels, and an operator needs two.
_DEPTH_LIMIT = 900
_CO_GENERATOR = 0x20


class ScopeNeeded(Exception):
    """A function that is being converted without its scope has another inside it."""


class Converter(object):
    """Converts one function. `scope` is None if every variable is a plain local or a constant."""

    def __init__(self, context, scope, outer=None):
        # type: (Context, scopes.Scope | None, Converter | None) -> None
        self.context = context
        self.scope = scope
        # The locals of the functions around it that it uses.
        self.captured = sorted(scope.free & outer._visible) if scope and outer else []
        self._visible = (scope.locals if scope else set()).union(self.captured)  # type: set[str]
        self.cells = set(scope.cells if scope else ())  # type: set[str]
        self.cells.update(outer.cells.intersection(self.captured) if outer else ())
        self._is_nested = outer is not None
        self._depth = 0
        # The function's name, and those of its parameters.
        self.name = ""
        self.parameters = []  # type: list[str]
        # The contract of each local that is annotated.
        self.contracts = {}  # type: dict[str, object]
        # Every variable that the body names.
        self.names = set()  # type: set[str]
        self.has_yield = False
        # Whether it is a generator that takes part in `send`, `throw` and `close`.
        self.has_mail = False

    def nested(self, node):
        # type: (Node) -> Converter
        if self.scope is None:
            raise ScopeNeeded()
        return Converter(self.context, self.scope.nested[node], self)

    def function_body(self, node):
        # type: (Node) -> list[Wire]
        self.name = getattr(node, "name", "")
        self.parameters = [scopes.name_of(it) for it in scopes.parameters(node)]
        span = self.span(node)
        body = self._keywords_as_dict(node) + closures.make_cells(self, span)
        for position, parameter in enumerate(node.args.args):
            if type(parameter) is _ast.Tuple:
                body.append(
                    assign(self.expr(parameter), local(".%d" % position, self.span(parameter)))
                )
        if type(node) is _ast.Lambda:
            return body + [(self.span(node.body), ("Return", self.expr(node.body)))]
        self.has_mail = not PYTHON_2 and not self.context.is_library and self._yields(node)
        if not self.has_mail:
            return body + self.block(node.body)
        start = (span, ("Expr", apply(generators.resume, constant(None, span))))
        end = (span, ("Expr", apply(generators.finish, constant(None, span))))
        middle = self.block(node.body)
        if self.names.intersection(["next", "StopIteration"]):
            error = call(constant(RuntimeError, span), constant("generator raised StopIteration"))
            handler = (span, constant(StopIteration, span), None, [(span, ("Raise", error))])
            middle = [(span, ("Try", middle, [handler], [], []))]
        return body + [start] + middle + [end]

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
        return attribute(variable, "value") if name in self.cells else variable

    def block(self, nodes):
        # type: (list[Node]) -> list[Wire]
        block = []  # type: list[Wire]
        for node in nodes:
            converted = _CONVERSIONS.get(type(node), unsupported)(self, node)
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
        kind = _CONVERSIONS.get(type(node), unsupported)(self, node)
        self._depth -= 1
        return (self.span(node), kind)

    def exprs(self, nodes):
        # type: (list[Node]) -> list[Wire]
        return [self.expr(node) for node in nodes]

    def optional(self, node):
        # type: (Node | None) -> Wire | None
        return None if node is None else self.expr(node)


_CONVERSIONS = {
    getattr(_ast, name): function
    for module in (statements, expressions)
    for name, function in vars(module).items()
    if name[0].isupper() and hasattr(_ast, name)
}  # type: dict[type, Callable[[Converter, Node], Any]]
