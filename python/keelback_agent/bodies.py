"""The body of a live function: its syntax, and the values of its outer names."""

from __future__ import absolute_import

import _ast

from keelback_agent import definitions, importer, scopes, sources, syntax, synthetic, variables
from keelback_agent.expressions import PYTHON_2
from keelback_agent.handles import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    import types
    from typing import Any

_CO_FUTURE_DIVISION = 0x2000


class SourceNotFound(Exception):
    pass


class Context(object):
    """What a live function shares with the functions nested in it."""

    def __init__(self, function, source, definition):
        # type: (types.FunctionType, sources.Source, definitions.Definition) -> None
        self.function = function
        self.file = source.name
        self.is_library = source.is_library
        self.class_name = definition.class_name
        self.line_offset = definition.line_offset
        self.has_private_names = False

        flags = function.__code__.co_flags
        self.true_division = not PYTHON_2 or bool(flags & _CO_FUTURE_DIVISION)
        self._cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        # The names outside it whose values change.
        self.variables = variables.assigned_globals(source).difference(self._cells)
        if self._cells:
            self.variables |= variables.assigned_nonlocals(source).intersection(self._cells)

    def outer_values(self, names):
        # type: (set[str]) -> list[tuple[str, object]]
        global_scope = self.function.__globals__
        builtins = global_scope.get("__builtins__", __builtins__)
        builtins = getattr(builtins, "__dict__", builtins)
        values = []
        for name in sorted(names.union(self._cells)):
            if name in self._cells:
                try:
                    values.append((name, encode(self._cells[name].cell_contents)))
                except ValueError:
                    continue
            elif name == "__name__" and "_keelback_main_" in global_scope and not PYTHON_2:
                values.append((name, "__main__"))
            elif name in global_scope:
                values.append((name, encode(global_scope[name])))
            elif name in builtins:
                values.append((name, encode(builtins[name])))
        return values

    def outer_cell(self, name):
        # type: (str) -> object
        """The cell of an outer variable that changes, if this is one."""
        if name not in self.variables:
            return None
        if name in self._cells:
            return variables.for_closure(self._cells[name], name)
        return variables.cell(self.function.__globals__, name)

    def contract(self, annotation):
        # type: (Any) -> object
        """What an annotation inside the function asks of a value, if anything."""
        from rpython._prelude import contracts

        return contracts.of_annotation(_compiled(annotation), self.function.__globals__)

    def annotations(self, node):
        # type: (Any) -> dict[str, object]
        """Those of a nested function, not yet evaluated."""
        params = scopes.parameters(node) + [node.args.vararg]
        found = {scopes.name_of(it): getattr(it, "annotation", None) for it in params if it}
        found["return"] = getattr(node, "returns", None)
        return {name: _compiled(found[name]) for name in found if found[name]}

    def value_of(self, node):
        # type: (Any) -> object
        """The value of a constant expression, made as it is inside a function."""
        return importer.python_eval(_compiled(node), {})


def _compiled(expression):
    # type: (Any) -> Any
    return importer.compile_source(_ast.Expression(expression), "<annotation>", "eval", 0)


def body_of(function):
    # type: (Any) -> tuple[Any, ...]
    if type(function) is synthetic.Function:
        return function.body()
    code = function.__code__
    source = sources.of_code(code)
    if source is None:
        raise SourceNotFound("there is no source for %s" % code.co_filename)

    def convert(definition):
        # type: (definitions.Definition) -> tuple[list[Any], syntax.Converter]
        context = Context(function, source, definition)
        # Few functions need their scope worked out, which takes a walk of its own.
        if not variables.assigned_globals(source):
            try:
                converter = syntax.Converter(context, None)
                return converter.function_body(definition.node), converter
            except syntax.ScopeNeeded:
                pass
        converter = syntax.Converter(context, scopes.Scope(definition.node))
        return converter.function_body(definition.node), converter

    alone = definitions.parse_alone(source, code)
    if alone:
        statements, converter = convert(alone)
    if not alone or converter.context.has_private_names:
        found = definitions.index_of(source).find(code)
        if not found:
            raise SourceNotFound("no function starts at %s:%d" % (source.name, code.co_firstlineno))
        statements, converter = convert(found[0])
    context = converter.context
    # A comprehension's variable can be in `co_varnames` and still name a global elsewhere.
    outer = context.outer_values(converter.names.difference(code.co_varnames[: code.co_argcount]))
    return (source.name, statements, outer, context.true_division)
