"""Each function that is named after a statement's class makes one `StmtKind`, or a list of them."""

from __future__ import absolute_import

import _ast

from keelback_agent import closures, patterns
from keelback_agent.expressions import OPERATORS, PYTHON_2, iterable_of
from keelback_agent.synthetic import apply, call, compare, constant, kind_of, local
from rpython._prelude import exceptions, generators, intrinsics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from keelback_agent.syntax import Converter

    Node = Any
    Wire = tuple[Any, ...]


def Expr(converter, node):
    # type: (Converter, Node) -> Wire | list[Wire]
    value = converter.expr(node.value)
    return [] if value[1][0] == "Constant" else ("Expr", value)


def Pass(converter, node):
    # type: (Converter, Node) -> list[Wire]
    return []


Nonlocal = Pass


def Assign(converter, node):
    # type: (Converter, Node) -> Wire
    contract = converter.contracts.get(getattr(node.targets[0], "id", ""))
    return ("Assign", converter.exprs(node.targets), _checked(converter, node.value, contract))


def _checked(converter, node, contract):
    # type: (Converter, Node, object) -> Wire
    value = converter.expr(node)
    return apply(intrinsics.expect, value, constant(contract)) if contract else value


def AnnAssign(converter, node):
    # type: (Converter, Node) -> Wire | list[Wire]
    contract = converter.context.contract(node.annotation)
    if type(node.target) is _ast.Name:
        converter.contracts[node.target.id] = contract
    if not node.value:
        return []
    target = converter.expr(node.target)
    value = _checked(converter, node.value, contract)
    statements = [("Assign", [target], value)]  # type: list[Wire]
    is_attribute = type(node.target) is _ast.Attribute and type(node.target.value) is _ast.Name
    if contract and is_attribute:
        _, owner, name = target[1]
        declaration = apply(intrinsics.declare, owner, constant(name), constant(contract))
        statements.append(("Expr", declaration))
    return statements


def AugAssign(converter, node):
    # type: (Converter, Node) -> Wire
    operator = OPERATORS.get(type(node.op))
    if operator is None:
        return ("Unsupported", "the `@=` operator")
    return ("AugAssign", converter.expr(node.target), operator, converter.expr(node.value))


def FunctionDef(converter, node):
    # type: (Converter, Node) -> Wire
    span = converter.span(node)
    value = closures.function(converter, node)
    for decorator in reversed(node.decorator_list):
        value = (span, kind_of(call(converter.expr(decorator), value)))
    return ("Assign", [converter.variable(node.name, node)], value)


def Delete(converter, node):
    # type: (Converter, Node) -> Wire
    targets = converter.exprs(node.targets)
    for name, target in zip(node.targets, targets):
        if type(name) is _ast.Name and kind_of(target)[0] != "Name":
            return ("Unsupported", "deleting a variable that other functions share")
    return ("Delete", targets)


def Return(converter, node):
    # type: (Converter, Node) -> Wire
    if converter.has_mail:
        value = converter.optional(node.value) or constant(None, converter.span(node))
        return ("Return", apply(generators.finish, value))
    if getattr(node.value, "id", "") != "NotImplemented":
        return ("Return", converter.optional(node.value))
    # Python would try the other operand, then fall back on identity or raise.
    if converter.name in ("__eq__", "__ne__") and len(converter.parameters) == 2:
        left, right = [local(name, converter.span(node)) for name in converter.parameters]
        return ("Return", compare(left, "Is" if converter.name == "__eq__" else "IsNot", right))
    return ("Raise", apply(TypeError, constant("unsupported operand", converter.span(node))))


def Match(converter, node):
    # type: (Converter, Node) -> list[Wire]
    return patterns.statements(converter, node)


def If(converter, node):
    # type: (Converter, Node) -> Wire
    arms = [(converter.expr(node.test), converter.block(node.body))]
    while len(node.orelse) == 1 and type(node.orelse[0]) is _ast.If:
        node = node.orelse[0]
        arms.append((converter.expr(node.test), converter.block(node.body)))
    return ("If", arms, converter.block(node.orelse))


def While(converter, node):
    # type: (Converter, Node) -> Wire
    return (
        "While",
        converter.expr(node.test),
        converter.block(node.body),
        converter.block(node.orelse),
    )


def For(converter, node):
    # type: (Converter, Node) -> Wire
    target, iterable = converter.expr(node.target), iterable_of(converter, node.iter)
    return ("For", target, iterable, converter.block(node.body), converter.block(node.orelse))


def Break(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Break",)


def Continue(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Continue",)


def Raise(converter, node):
    # type: (Converter, Node) -> Wire
    if not PYTHON_2:
        if node.cause:
            return ("Raise", apply(exceptions.caused, *converter.exprs([node.exc, node.cause])))
        return ("Raise", converter.optional(node.exc))
    if node.inst is None or node.tback is not None:
        has_value = node.inst is not None and getattr(node.inst, "id", "") != "None"
        return ("Raise", converter.optional(node.inst if has_value else node.type))
    values = node.inst.elts if type(node.inst) is _ast.Tuple else [node.inst]
    return ("Raise", call(converter.expr(node.type), *converter.exprs(values)))


def Try(converter, node):
    # type: (Converter, Node) -> Wire
    handlers = [_handler(converter, handler) for handler in getattr(node, "handlers", [])]
    otherwise = converter.block(getattr(node, "orelse", []))
    cleanup = converter.block(getattr(node, "finalbody", []))
    return ("Try", converter.block(node.body), handlers, otherwise, cleanup)


TryExcept = TryFinally = Try


def _handler(converter, node):
    # type: (Converter, Node) -> Wire
    name = node.name
    target = converter.variable(name, node) if type(name) is str else converter.optional(name)
    return (converter.span(node), converter.optional(node.type), target, converter.block(node.body))


def With(converter, node):
    # type: (Converter, Node) -> Wire
    body = converter.block(node.body)
    for item in reversed(getattr(node, "items", [node])):
        kind = (
            "With",
            converter.expr(item.context_expr),
            converter.optional(item.optional_vars),
            body,
        )
        body = [(converter.span(node), kind)]
    return kind


def Assert(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Assert", converter.expr(node.test), converter.optional(node.msg))


def Import(converter, node):
    # type: (Converter, Node) -> list[Wire]
    statements = []  # type: list[Wire]
    for alias in node.names:
        package, _, member = alias.name.rpartition(".")
        what = (package, 0, member) if alias.asname and package else (alias.name, 0, None)
        name = alias.asname or alias.name.partition(".")[0]
        statements.append(("Import", what, converter.variable(name, node)))
    return statements


def ImportFrom(converter, node):
    # type: (Converter, Node) -> Wire | list[Wire]
    if node.names[0].name == "*":
        return ("Unsupported", "`import *` inside a function")
    statements = []  # type: list[Wire]
    for alias in node.names:
        what = (node.module or "", node.level or 0, converter.mangle(alias.name))
        statements.append(("Import", what, converter.variable(alias.asname or alias.name, node)))
    return statements


def Print(converter, node):
    # type: (Converter, Node) -> Wire
    if node.dest is not None:
        return ("Unsupported", "`print >>`")
    return ("Print", converter.exprs(node.values), bool(node.nl))


def Global(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Global", [converter.mangle(name) for name in node.names])
