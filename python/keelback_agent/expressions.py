"""Each function that is named after an expression's class makes its `ExprKind`."""

from __future__ import absolute_import

import _ast
import sys

from keelback_agent import closures, scopes
from keelback_agent.handles import Long, encode
from keelback_agent.synthetic import apply, attribute, call, constant, kind_of, local
from rpython._prelude import generators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from keelback_agent.syntax import Converter

    Node = Any
    Wire = tuple[Any, ...]

PYTHON_2 = sys.version_info[0] == 2

OPERATORS = {
    getattr(_ast, name): name
    for name in """Add Sub Div FloorDiv Mod Pow LShift RShift Invert And Or Eq Lt Gt Is IsNot In
    NotIn""".split()
}  # type: dict[type, str]
OPERATORS.update({_ast.Mult: "Mul", _ast.BitAnd: "And", _ast.BitOr: "Or", _ast.BitXor: "Xor"})
OPERATORS.update({_ast.USub: "Neg", _ast.UAdd: "Pos"})
OPERATORS.update({_ast.NotEq: "Ne", _ast.LtE: "Le", _ast.GtE: "Ge"})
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
# Comparing a value with so many is faster than hashing it.
_FEW_ITEMS = 8
_NUMBERS = (int, Long, float)


def unsupported(converter, node):
    # type: (Converter, Node) -> Wire
    kind = type(node).__name__
    return ("Unsupported", _CONSTRUCTS.get(kind, "this syntax (%s)" % kind))


def Constant(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Constant", encode(node.value))


def Num(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Constant", encode(node.n))


def Str(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Constant", node.s)


def Name(converter, node):
    # type: (Converter, Node) -> Wire
    name = node.id
    if name in _NAMED_CONSTANTS:
        return ("Constant", _NAMED_CONSTANTS[name])
    if name in converter.cells or name in converter.context.variables:
        converter.names.add(name)
        return kind_of(converter.variable(name, node))
    if name[0] == "_":
        name = converter.mangle(name)
    converter.names.add(name)
    return ("Name", name)


def Attribute(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Attribute", converter.expr(node.value), converter.mangle(node.attr))


def Subscript(converter, node):
    # type: (Converter, Node) -> Wire
    index, span = node.slice, converter.span(node)
    kind = type(index).__name__
    if kind == "Slice":
        bounds = [converter.optional(bound) for bound in (index.lower, index.upper, index.step)]
        # Python 2 spells the missing step of `x[a:b:]` as None.
        if bounds[2] and bounds[2][1] == ("Constant", None):
            bounds[2] = None
        converted = (span, ("Slice", bounds))  # type: Wire
    elif kind in ("ExtSlice", "Ellipsis"):
        converted = (span, unsupported(converter, index))
    else:
        converted = converter.expr(index.value if kind == "Index" else index)
    return ("Subscript", converter.expr(node.value), converted)


def Call(converter, node):
    # type: (Converter, Node) -> Wire
    arguments = [
        ("Star", converter.expr(value.value))
        if type(value).__name__ == "Starred"
        else ("Positional", converter.expr(value))
        for value in node.args
    ]  # type: list[Wire]
    for keyword in node.keywords:
        name, value = keyword.arg, converter.expr(keyword.value)
        arguments.append(("Keyword", name, value) if name else ("DoubleStar", value))
    if PYTHON_2 and node.starargs:
        arguments.append(("Star", converter.expr(node.starargs)))
    if PYTHON_2 and node.kwargs:
        arguments.append(("DoubleStar", converter.expr(node.kwargs)))
    return ("Call", converter.expr(node.func), arguments)


def UnaryOp(converter, node):
    # type: (Converter, Node) -> Wire
    if type(node.op) is _ast.Not:
        return ("Not", converter.expr(node.operand))
    # The least integer can only be written as the negation of one that is too large.
    if type(node.op) is _ast.USub and type(getattr(node.operand, "value", None)) in _NUMBERS:
        return ("Constant", encode(-node.operand.value))
    return ("Unary", OPERATORS[type(node.op)], converter.expr(node.operand))


def BinOp(converter, node):
    # type: (Converter, Node) -> Wire
    operator = OPERATORS.get(type(node.op))
    if operator is None:
        method = attribute(converter.expr(node.left), "__matmul__")
        return kind_of(call(method, converter.expr(node.right)))
    return ("Binary", operator, converter.expr(node.left), converter.expr(node.right))


def BoolOp(converter, node):
    # type: (Converter, Node) -> Wire
    return (OPERATORS[type(node.op)], converter.exprs(node.values))


def Compare(converter, node):
    # type: (Converter, Node) -> Wire
    operators = [OPERATORS[type(operator)] for operator in node.ops]
    operands = [
        _searched(converter, operand) if operator in ("In", "NotIn") else converter.expr(operand)
        for operator, operand in zip(operators, node.comparators)
    ]
    return ("Compare", converter.expr(node.left), list(zip(operators, operands)))


def _searched(converter, node):
    # type: (Converter, Node) -> Wire
    """What follows `in`. No one else can see a display there, so it need not be made each time."""
    is_set = type(node) is _ast.Set and not PYTHON_2
    if type(node) is _ast.List or (is_set and len(node.elts) <= _FEW_ITEMS):
        if not any(type(item).__name__ == "Starred" for item in node.elts):
            return (converter.span(node), ("Tuple", converter.exprs(node.elts)))
    elif is_set and all(map(_is_literal, node.elts)):
        return constant(converter.context.value_of(node), converter.span(node))
    return converter.expr(node)


def IfExp(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Conditional", converter.exprs([node.test, node.body, node.orelse]))


def Tuple(converter, node):
    # type: (Converter, Node) -> Wire
    return (type(node).__name__, converter.exprs(node.elts))


List = Tuple


def Set(converter, node):
    # type: (Converter, Node) -> Wire
    if PYTHON_2 or len(node.elts) < 3 or not all(map(_is_literal, node.elts)):
        return ("Set", converter.exprs(node.elts))
    # Python copies such a display from a frozen set, which decides its order.
    made = converter.context.value_of(node)
    return kind_of(call(constant(set, converter.span(node)), constant(made)))


def Dict(converter, node):
    # type: (Converter, Node) -> Wire
    if None not in node.keys:
        return ("Dict", list(zip(converter.exprs(node.keys), converter.exprs(node.values))))
    from rpython._prelude.dicts import from_pairs, updated

    span = converter.span(node)
    parts = [
        (span, ("Dict", [(converter.expr(key), converter.expr(value))]))
        if key
        else converter.expr(value)
        for key, value in zip(node.keys, node.values)
    ]
    # Each part is stored before the next is evaluated, which may change it.
    table = apply(from_pairs, parts[0])
    for part in parts[1:]:
        table = apply(updated, table, part)
    return kind_of(table)


def ListComp(converter, node):
    # type: (Converter, Node) -> Wire
    kind = type(node).__name__.replace("Comp", "").replace("Exp", "")
    if scopes.is_own_scope(node):
        return kind_of(closures.generator(converter, node))
    scopes.give_own_names(node)
    elements = converter.exprs([node.key, node.value] if kind == "Dict" else [node.elt])
    first = iterable_of(converter, node.generators[0].iter)
    return ("Comprehension", kind, elements, clauses_of(converter, node, first))


SetComp = DictComp = GeneratorExp = ListComp


def Lambda(converter, node):
    # type: (Converter, Node) -> Wire
    return kind_of(closures.function(converter, node))


def Yield(converter, node):
    # type: (Converter, Node) -> Wire
    converter.has_yield = True
    kind = ("Yield", converter.optional(node.value))
    return (
        kind_of(apply(generators.resume, (converter.span(node), kind)))
        if converter.has_mail
        else kind
    )


def YieldFrom(converter, node):
    # type: (Converter, Node) -> Wire
    converter.has_yield = True
    delegation = (converter.span(node), ("YieldFrom", converter.expr(node.value)))
    return kind_of(apply(generators.take_result, delegation))


def Starred(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Starred", converter.expr(node.value))


def NamedExpr(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Named", converter.expr(node.target), converter.expr(node.value))


def JoinedStr(converter, node):
    # type: (Converter, Node) -> Wire
    return ("Joined", converter.exprs(node.values))


def FormattedValue(converter, node):
    # type: (Converter, Node) -> Wire
    conversion = chr(node.conversion) if node.conversion > 0 else None
    return (
        "Formatted",
        converter.expr(node.value),
        conversion,
        converter.optional(node.format_spec),
    )


def clauses_of(converter, node, first):
    # type: (Converter, Node, Wire) -> list[Wire]
    """The clauses of a comprehension, after one turn of a loop that makes each of its cells."""
    span, clauses = converter.span(node), []  # type: tuple[Wire, list[Wire]]
    for name in sorted(converter.cells.intersection(node.own_names)):
        cells = (span, ("Tuple", [closures.new_cell(name, span)]))
        clauses.append((local(converter.mangle(name), span), cells, []))
    for clause in node.generators:
        iterable = first if clause is node.generators[0] else iterable_of(converter, clause.iter)
        clauses.append((converter.expr(clause.target), iterable, converter.exprs(clause.ifs)))
    return clauses


def iterable_of(converter, node):
    # type: (Converter, Node) -> Wire
    is_get = type(node) is _ast.Call and getattr(node.func, "attr", "") == "get"
    default = node.args[1] if is_get and len(node.args) == 2 and not PYTHON_2 else None
    if type(default) is not _ast.Tuple or default.elts or node.keywords:
        return converter.expr(node)
    from rpython._prelude.iteration import found_or_nothing

    return apply(found_or_nothing, *converter.exprs([node.func.value, node.args[0]]))


def _is_literal(node):
    # type: (Node) -> bool
    if type(node) is _ast.Tuple:
        return all(map(_is_literal, node.elts))
    inner = node.operand if type(node) is _ast.UnaryOp else node
    return type(inner).__name__ == "Constant"
