"""The body of a live function: its syntax, and the values of its outer names."""

from __future__ import absolute_import

import _ast
import sys

from keelback_agent import definitions, importer, sources, syntax
from keelback_agent.handles import FunctionType, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    import types
    from typing import Any

_CO_FUTURE_DIVISION = 0x2000
_LITERALS = ("Constant", "Num", "Str", "Tuple", "UnaryOp", "USub", "Load")


class SourceNotFound(Exception):
    pass


def body_of(function):
    # type: (types.FunctionType) -> tuple[Any, ...]
    code = function.__code__
    source = sources.of_code(code)
    if source is None:
        raise SourceNotFound("there is no source for %s" % code.co_filename)

    def convert(definition):
        # type: (definitions.Definition) -> tuple[list[Any], syntax.Converter]
        converter = syntax.Converter(
            definition.class_name,
            definition.line_offset,
            encode,
            lambda node: _nested_function(function, source, node),
        )
        return converter.function_body(definition.node), converter

    alone = definitions.parse_alone(source, code)
    if alone:
        statements, converter = convert(alone)
    if not alone or converter.has_private_names:
        found = definitions.index_of(source).find(code)
        if not found:
            raise SourceNotFound("no function starts at %s:%d" % (source.name, code.co_firstlineno))
        statements, converter = convert(found[0])
    true_division = sys.version_info[0] > 2 or bool(code.co_flags & _CO_FUTURE_DIVISION)
    return (source.name, statements, _outer_values(function, converter.names), true_division)


def _cells(function):
    # type: (types.FunctionType) -> dict[str, Any]
    return dict(zip(function.__code__.co_freevars, function.__closure__ or ()))


def _outer_values(function, names):
    # type: (types.FunctionType, set[str]) -> list[tuple[str, object]]
    code, cells, global_scope = function.__code__, _cells(function), function.__globals__
    builtins = global_scope.get("__builtins__", __builtins__)
    builtins = getattr(builtins, "__dict__", builtins)
    values = []
    for name in sorted(names.difference(code.co_varnames, code.co_cellvars).union(cells)):
        if name in cells:
            try:
                values.append((name, encode(cells[name].cell_contents)))
            except ValueError:
                continue
        elif name in global_scope:
            values.append((name, encode(global_scope[name])))
        elif name in builtins:
            values.append((name, encode(builtins[name])))
    return values


def _nested_function(parent, source, node):
    # type: (types.FunctionType, sources.Source, Any) -> tuple[str, object]
    index = definitions.index_of(source)
    for code in sources.nested_code(parent.__code__):
        if code is not parent.__code__ and code.co_name == getattr(node, "name", "<lambda>"):
            if any(definition.node is node for definition in index.find(code)):
                break
    else:
        return ("Unsupported", "a function in code that never runs")
    cells = _cells(parent)
    if not all(name in cells for name in code.co_freevars):
        return ("Unsupported", "a closure")
    keyword_only = zip(getattr(node.args, "kwonlyargs", []), getattr(node.args, "kw_defaults", []))
    keywords = {parameter.arg: default for parameter, default in keyword_only if default}
    if not all(_is_literal(default) for default in node.args.defaults + list(keywords.values())):
        return ("Unsupported", "a nested function with a computed default")
    defaults = tuple(_evaluate(default) for default in node.args.defaults)
    closure = tuple(cells[name] for name in code.co_freevars)
    function = FunctionType(code, parent.__globals__, code.co_name, defaults, closure or None)
    if keywords:
        function.__kwdefaults__ = {name: _evaluate(default) for name, default in keywords.items()}
    return ("Constant", encode(function))


def _is_literal(tree):
    # type: (Any) -> bool
    return all(
        type(node).__name__ in _LITERALS or getattr(node, "id", "") in ("None", "True", "False")
        for node in importer.walk(tree)
    )


def _evaluate(literal):
    # type: (Any) -> object
    code = importer.compile_source(_ast.Expression(literal), "<default>", "eval", 0)
    return importer.python_eval(code, {})
