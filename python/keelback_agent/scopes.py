"""Which locals of a function its nested functions capture, and whether a copy will do."""

from __future__ import absolute_import

import _ast
import sys

from keelback_agent.importer import children, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Node = Any
    # When something happens, as a count of the nodes before it, and the loops around it.
    Event = tuple[int, frozenset[int]]

# They take every item of their first argument at once, so a generator expression there is a loop.
_COLLECTORS = frozenset("list tuple set dict sum min max sorted bytes".split())
# They may stop early, but have finished with their first argument when they return.
_REDUCERS = frozenset("all any next".split())
_COMPREHENSIONS = ("ListComp", "SetComp", "DictComp", "GeneratorExp")


def parameters(node):
    # type: (Node) -> list[Node]
    """The named parameters of a `def` or `lambda`, the positional ones first."""
    args = node.args
    return list(getattr(args, "posonlyargs", []) + args.args + getattr(args, "kwonlyargs", []))


def name_of(parameter):
    # type: (Node) -> Any
    return getattr(parameter, "arg", None) or getattr(parameter, "id", parameter)


def _parameter_names(node):
    # type: (Node) -> list[Any]
    starred = [it for it in (node.args.vararg, node.args.kwarg) if it]
    return [name_of(it) for it in parameters(node) + starred]


def defaults(node):
    # type: (Node) -> list[Node | None]
    """The default of each parameter."""
    args = node.args
    missing = len(getattr(args, "posonlyargs", []) + args.args) - len(args.defaults)
    return list([None] * missing + args.defaults + getattr(args, "kw_defaults", []))


def _is_function(node):
    # type: (Node) -> bool
    return type(node) in (_ast.FunctionDef, _ast.Lambda)


def own_nodes(function):
    # type: (Node) -> list[Node]
    """The nodes of its body, but for those inside the functions nested in it."""
    nodes = list(function.body) if type(function.body) is list else [function.body]
    for node in nodes:
        nodes.extend([] if _is_function(node) else children(node))
    return nodes


def is_only_passed_on(function, name):
    # type: (Node, str) -> bool
    """Whether every use of a parameter is as `**name` in one of the function's own calls."""
    uses = [it for it in walk(function) if type(it) is _ast.Name and it.id == name]
    calls = [it for it in own_nodes(function) if type(it) is _ast.Call]
    passed = [it.value for call in calls for it in call.keywords if it.arg is None]
    passed += [vars(call)["kwargs"] for call in calls if "kwargs" in vars(call)]
    return all(use in passed for use in uses)


def is_own_scope(node):
    # type: (Node) -> bool
    is_lazy = type(node) is _ast.GeneratorExp and not hasattr(node, "is_collected")
    return is_lazy or _is_function(node)


def _rename(node, names):
    # type: (Node, dict[str, str]) -> None
    if type(node) is _ast.Name:
        node.id = names.get(node.id, node.id)
    elif type(node) is _ast.Lambda:
        for default in filter(None, defaults(node)):
            _rename(default, names)
        shadowed = _parameter_names(node)
        _rename(node.body, {old: new for old, new in names.items() if old not in shadowed})
    else:
        for child in children(node):
            _rename(child, names)


def give_own_names(comprehension):
    # type: (Node) -> None
    """Makes its variables locals of the function around it, with names such as `item.12.4`."""
    if hasattr(comprehension, "own_names"):
        return
    names = {}  # type: dict[str, str]
    # Those of a list comprehension are the function's own in Python 2.
    if sys.version_info[0] > 2 or type(comprehension) is not _ast.ListComp:
        suffix = ".%d.%d" % (comprehension.lineno, comprehension.col_offset)
        for clause in comprehension.generators:
            names.update((it.id, it.id + suffix) for it in walk(clause.target) if _is_bound(it))
        first = comprehension.generators[0]
        outside, first.iter = first.iter, None
        _rename(comprehension, names)
        first.iter = outside
    comprehension.own_names = sorted(names.values())


def _is_bound(node):
    # type: (Node) -> bool
    return type(node) is _ast.Name and type(node.ctx) is not _ast.Load


def _mark_generator_argument(call):
    # type: (Node) -> None
    if not call.args or type(call.args[0]) is not _ast.GeneratorExp:
        return
    generator, callee = call.args[0], getattr(call.func, "id", "")
    if callee in _COLLECTORS or getattr(call.func, "attr", "") == "join":
        vars(generator)["is_collected"] = True
    elif callee in _REDUCERS:
        vars(generator)["is_reduced"] = True


class Scope(object):
    """The names of a `def`, a `lambda` or a generator expression."""

    def __init__(self, node):
        # type: (Node) -> None
        self.nested = {}  # type: dict[Node, Scope]
        self._is_expression = not _is_function(node)
        self.comprehension_names = set()  # type: set[str]
        self._bindings = {}  # type: dict[str, list[Event]]
        self._captures = {}  # type: dict[str, list[Event]]
        self._used = set()  # type: set[str]
        self._globals = set()  # type: set[str]
        # Declared `nonlocal` here or further in.
        self._shared = set()  # type: set[str]
        # Declared `nonlocal` here, or assigned by a `:=` in this generator expression.
        self._nonlocals = set()  # type: set[str]
        self._clock = 0
        self._loops = frozenset()  # type: frozenset[int]
        self.parameters = []  # type: list[str]
        if self._is_expression:
            self._comprehension(node, None)
        else:
            self.parameters = _parameter_names(node)
            for name in self.parameters:
                self._bind(name)
            self._visit_all(node.body if type(node.body) is list else [node.body])
        self.locals = set(self._bindings) - self._nonlocals - self._globals
        self.free = self._used - self.locals - self._globals
        self.cells = set(name for name in self.locals if self._needs_cell(name))

    def _needs_cell(self, name):
        # type: (str) -> bool
        """Whether it can be assigned after a closure has captured it."""
        return name in self._shared or any(
            bound > captured or bound_in & captured_in
            for captured, captured_in in self._captures.get(name, [])
            for bound, bound_in in self._bindings[name]
        )

    def _now(self):
        # type: () -> Event
        self._clock += 1
        return self._clock, self._loops

    def _bind(self, name):
        # type: (str) -> None
        self._used.add(name)
        self._bindings.setdefault(name, []).append(self._now())

    def _bind_with_walrus(self, name):
        # type: (str) -> None
        self._bind(name)
        if self._is_expression:
            self._nonlocals.add(name)
            self._shared.add(name)

    def _visit_all(self, nodes):
        # type: (Any) -> None
        for node in nodes:
            if node is not None:
                self._visit(node)

    def _in_loop(self, nodes):
        # type: (list[Node]) -> None
        outer, self._loops = self._loops, self._loops | {self._now()[0]}
        self._visit_all(nodes)
        self._loops = outer

    def _comprehension(self, node, first):
        # type: (Node, Node | None) -> None
        give_own_names(node)
        self.comprehension_names.update(node.own_names)
        self._visit_all([first])
        parts = [it for clause in node.generators for it in children(clause)]
        parts.remove(node.generators[0].iter)
        self._in_loop(parts + [it for it in children(node) if it not in node.generators])

    def _nest(self, node):
        # type: (Node) -> None
        if _is_function(node):
            self._visit_all(getattr(node, "decorator_list", []) + defaults(node))
        else:
            self._visit(node.generators[0].iter)
        inner = self.nested[node] = Scope(node)
        self._used |= inner.free
        self._shared |= inner._shared - inner.locals
        if inner._is_expression:
            for name in inner._nonlocals:
                self._bind_with_walrus(name)
        # Nothing is assigned here while a generator is being reduced.
        if inner.nested or not hasattr(node, "is_reduced"):
            for name in inner.free:
                self._captures.setdefault(name, []).append(self._now())

    def _visit(self, node):
        # type: (Node) -> None
        """Goes through the parts in the order in which they run."""
        kind = type(node).__name__
        if kind == "Call":
            _mark_generator_argument(node)
        if is_own_scope(node):
            self._nest(node)
        elif kind in _COMPREHENSIONS:
            self._comprehension(node, node.generators[0].iter)
        elif kind == "Name":
            self._used.add(node.id)
        elif kind == "Global":
            self._globals.update(node.names)
        elif kind == "Nonlocal":
            self._nonlocals.update(node.names)
            self._shared.update(node.names)
        elif kind == "For":
            self._visit(node.iter)
            self._in_loop([node.target] + node.body + node.orelse)
        elif kind == "While":
            self._in_loop(list(children(node)))
        elif kind == "NamedExpr":
            self._visit(node.value)
            self._bind_with_walrus(node.target.id)
        elif kind == "AnnAssign":
            self._visit_all([node.value, node.value and node.target])
        elif kind in ("Assign", "AugAssign"):
            self._visit_all([node.value] + [it for it in children(node) if it is not node.value])
        elif kind != "ExceptHandler":
            self._visit_all(children(node))
        name = _name_bound_by(node)
        if name:
            self._bind(name)
        if kind == "ExceptHandler":
            self._visit_all(children(node))


def _name_bound_by(node):
    # type: (Node) -> Any
    if _is_bound(node):
        return node.id
    if type(node) is _ast.alias:
        return node.asname or node.name.partition(".")[0]
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return name if type(name) is str else None
