"""Nested functions, lambdas and generator expressions as plain functions and classes.

One that captures nothing is a constant. A closure is an instance of a class of its own, which has
the captured values as attributes and the code as `__call__`. A generator expression is a call of a
generator that takes them as arguments. A variable that may be assigned after it is captured lives
in a cell, an instance of another class of its own, and the local holds that cell.
"""

from __future__ import absolute_import

import _ast

from keelback_agent import scopes, synthetic
from keelback_agent.synthetic import assign, attribute, call, constant, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from keelback_agent.syntax import Converter

    Node = Any
    Wire = tuple[Any, ...]


def new_cell(name, span, initial=None):
    # type: (str, Wire, Wire | None) -> Wire
    title = "the variable " + name.partition(".")[0]
    cell = synthetic.new_class(title, ["value"] if initial else [])
    return call(constant(cell, span), *([initial] if initial else []))


def make_cells(converter, span):
    # type: (Converter, Wire) -> list[Wire]
    """The statements that start a function. A comprehension makes its own cells."""
    scope = converter.scope
    if scope is None:
        return []
    statements = []
    for name in sorted(scope.cells - scope.comprehension_names):
        cell = local(converter.mangle(name), span)
        statements.append(
            assign(cell, new_cell(name, span, cell if name in scope.parameters else None))
        )
    return statements


def _nested(outer, node, name, params):
    # type: (Converter, Node, str, list[tuple[str, list[object]]]) -> tuple[synthetic.Function, Converter]
    inner = outer.nested(node)
    function = synthetic.Function(name, outer.context.file, outer.span(node)[0], params)
    function.parent = outer.context.function
    function.true_division = outer.context.true_division
    return function, inner


def function(outer, node):
    # type: (Converter, Node) -> Wire
    """The expression that makes a `def` or `lambda`."""
    span, itself = outer.span(node), local(".closure", outer.span(node))
    params = []  # type: list[tuple[str, list[object]]]
    held, prologue = [], []
    for parameter, default in zip(scopes.parameters(node), scopes.defaults(node)):
        if type(parameter) is _ast.Tuple:
            return (span, ("Unsupported", "a nested function with a tuple parameter"))
        name = outer.mangle(scopes.name_of(parameter))
        value = default and outer.expr(default)
        if value and value[1][0] != "Constant":
            held.append((name, value))
            prologue.append(
                assign(local(name, span), synthetic.or_else(name, attribute(itself, name)))
            )
            value = constant(synthetic.MISSING)
        params.append((name, [value[1][1]] if value else []))

    made, inner = _nested(outer, node, getattr(node, "name", "<lambda>"), params)
    made.positional_only = len(getattr(node.args, "posonlyargs", []))
    made.positional = made.positional_only + len(node.args.args)
    made.star_args = node.args.vararg and scopes.name_of(node.args.vararg)
    made.star_kwargs = node.args.kwarg and scopes.name_of(node.args.kwarg)
    for name in map(outer.mangle, inner.captured):
        held.append((name, local(name, span)))
        prologue.append(assign(local(name, span), attribute(itself, name)))
    made.__annotations__ = outer.context.annotations(node)
    made.__globals__ = outer.context.function.__globals__
    made.statements = prologue + inner.function_body(node)
    made.is_generator = inner.has_yield
    made.outer = outer.context.outer_values(inner.names)
    if not held:
        return constant(made, span)

    made.params.insert(0, (".closure", []))
    made.positional_only += 1
    made.positional += 1
    fields = [name for name, _ in held]
    members = {"__call__": made, "__name__": made.name, "_immutable_fields_": fields}
    closure = synthetic.new_class(made.name, fields, **members)
    return call(constant(closure, span), *[value for _, value in held])


def generator(outer, node):
    # type: (Converter, Node) -> Wire
    """The expression that starts a generator expression."""
    from keelback_agent.expressions import clauses_of

    span = outer.span(node)
    made, inner = _nested(outer, node, "<genexpr>", [])
    captured = [outer.mangle(name) for name in inner.captured]
    made.params = [(name, []) for name in [".0"] + captured]
    made.positional = len(made.params)
    made.is_generator = True
    body = [(span, ("Expr", (span, ("Yield", inner.expr(node.elt)))))]  # type: list[Wire]
    for target, iterable, conditions in reversed(clauses_of(inner, node, local(".0", span))):
        if conditions:
            body = [(span, ("If", [((span, ("And", conditions)), body)], []))]
        body = [(span, ("For", target, iterable, body, []))]
    made.statements = make_cells(inner, span) + body
    made.outer = outer.context.outer_values(inner.names)
    arguments = [outer.expr(node.generators[0].iter)] + [local(name, span) for name in captured]
    return call(constant(made, span), *arguments)
