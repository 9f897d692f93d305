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
_CONSUMERS = frozenset("list tuple set dict sum min max sorted bytes join".split())
_COMPREHENSIONS = ("ListComp", "SetComp", "DictComp", "GeneratorExp")


def parameters(node):
    # type: (Node) -> list[Node]
    """The named parameters of a `def` or `lambda`, the positional ones first."""
    args = node.args
    return list(getattr(args, "posonlyargs", []) + args.args + getattr(args, "kwonlyargs", []))


def name_of(parameter):
    # type: (Node) -> Any
    return getattr(parameter, "arg", None) or getattr(parameter, "id", parameter)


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
    is_lazy = type(node) is _ast.GeneratorExp and not hasattr(node, "is_consumed")
    return is_lazy or _is_function(node)


def _rename(node, names):
    # type: (Node, dict[str, str]) -> None
    if type(node) is _ast.Name:
        node.id = names.get(node.id, node.id)
    for child in children(node):
        shadowed = [name_of(it) for it in parameters(node)] if _is_function(node) else []
        is_outside = _is_function(node) and child is node.args
        _rename(child, {old: names[old] for old in names if is_outside or old not in shadowed})


def _give_own_names(comprehension):
    # type: (Node) -> None
    """Keeps the variables of a comprehension that makes closures apart from all others."""
    leaks = sys.version_info[0] == 2 and type(comprehension) is _ast.ListComp
    if leaks or hasattr(comprehension, "own_names"):
        return
    if not any(is_own_scope(it) for it in walk(comprehension) if it is not comprehension):
        return
    targets = [it for clause in comprehension.generators for it in walk(clause.target)]
    suffix = ".%d.%d" % (comprehension.lineno, comprehension.col_offset)
    names = {it.id: it.id + suffix for it in targets if type(it) is _ast.Name}
    first = comprehension.generators[0]
    outside, first.iter = first.iter, None
    _rename(comprehension, names)
    first.iter = outside
    comprehension.own_names = sorted(names.values())


class Scope(object):
    """The names of a `def`, a `lambda` or a generator expression."""

    def __init__(self, node):
        # type: (Node) -> None
        self.nested = {}  # type: dict[Node, Scope]
        self.is_generator = not _is_function(node)
        self.comprehension_names = set()  # type: set[str]
        self._bindings = {}  # type: dict[str, list[Event]]
        self._captures = {}  # type: dict[str, list[Event]]
        self._used = set()  # type: set[str]
        self._globals = set()  # type: set[str]
        # Declared `nonlocal` here or further in.
        self._shared = set()  # type: set[str]
        self._nonlocals = set()  # type: set[str]
        self._clock = 0
        self._loops = frozenset()  # type: frozenset[int]
        self.parameters = []  # type: list[str]
        if self.is_generator:
            self._comprehension(node, None)
        else:
            starred = [it for it in (node.args.vararg, node.args.kwarg) if it]
            self.parameters = [name_of(it) for it in parameters(node) + starred]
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
        _give_own_names(node)
        self.comprehension_names.update(getattr(node, "own_names", []))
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
        for name in inner.free:
            self._captures.setdefault(name, []).append(self._now())

    def _visit(self, node):
        # type: (Node) -> None
        kind = type(node).__name__
        if kind == "Call" and node.args and type(node.args[0]) is _ast.GeneratorExp:
            if getattr(node.func, "id", getattr(node.func, "attr", "")) in _CONSUMERS:
                vars(node.args[0])["is_consumed"] = True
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
        elif kind == "AnnAssign":
            self._visit_all([node.value, node.value and node.target])
        elif kind in ("Assign", "AugAssign", "NamedExpr"):
            self._visit_all([node.value] + [it for it in children(node) if it is not node.value])
        elif kind != "ExceptHandler":
            self._visit_all(children(node))
        name = getattr(node, "name", None)
        if kind == "Name" and type(node.ctx) is not _ast.Load:
            self._bind(node.id)
        elif kind == "alias":
            self._bind(node.asname or node.name.partition(".")[0])
        elif type(name) is str:
            self._bind(name)
        if kind == "ExceptHandler":
            self._visit_all(children(node))
