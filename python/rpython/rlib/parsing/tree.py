"""Parse trees and their visitors."""

from rpython._prelude.intrinsics import mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class Node(object):
    symbol = ""

    def getsourcepos(self):
        # type: () -> Any
        raise NotImplementedError

    @mark(_not_rpython_=True)
    def visit(self, visitor):
        # type: (Any) -> Any
        """Calls the visitor's `visit_SYMBOL`. A symbol that has none gives itself."""
        if isinstance(visitor, RPythonVisitor):
            return visitor.dispatch(self)
        method = getattr(visitor, "visit_" + self.symbol, None)
        if method is None and isinstance(self, Symbol):
            return self
        return (method or visitor.general_visit)(self)


class Symbol(Node):
    """A token in a tree. `additional_info` is its text."""

    def __init__(self, symbol, additional_info, token):
        # type: (str, str, Any) -> None
        self.symbol = symbol
        self.additional_info = additional_info
        self.token = token

    def getsourcepos(self):
        # type: () -> Any
        return self.token.source_pos

    def __repr__(self):
        # type: () -> str
        return "Symbol(%r, %r)" % (self.symbol, self.additional_info)


class Nonterminal(Node):
    def __init__(self, symbol, children):
        # type: (str, list[Any]) -> None
        self.symbol = symbol
        self.children = children

    def getsourcepos(self):
        # type: () -> Any
        return self.children[0].getsourcepos()

    def __str__(self):
        # type: () -> str
        return "%s(%s)" % (self.symbol, ", ".join([str(child) for child in self.children]))

    def __repr__(self):
        # type: () -> str
        return "Nonterminal(%r, %r)" % (self.symbol, self.children)


class VisitError(Exception):
    def __init__(self, node):
        # type: (Node) -> None
        self.node = node

    def __str__(self):
        # type: () -> str
        return "could not visit %s" % (self.node,)


def _dispatcher(members):
    # type: (dict[str, Any]) -> Callable[[Any, Node], Any]
    by_symbol = {name[6:]: members[name] for name in members if name.startswith("visit_")}
    for_anything = members.get("general_visit")
    for_symbols = members.get("general_symbol_visit", for_anything)
    for_nonterminals = members.get("general_nonterminal_visit", for_anything)

    def dispatch(visitor, node):
        # type: (Any, Node) -> Any
        if node.symbol in by_symbol:
            return by_symbol[node.symbol](visitor, node)
        if for_nonterminals is not None and isinstance(node, Nonterminal):
            return for_nonterminals(visitor, node)
        if for_symbols is not None and isinstance(node, Symbol):
            return for_symbols(visitor, node)
        raise VisitError(node)

    return dispatch


class CreateDispatchDictionaryMetaclass(type):
    """Gives a class `dispatch(node)`, which picks among the `visit_*` methods of its own body."""

    def __init__(cls, name, bases, members):
        # type: (str, tuple[type, ...], dict[str, Any]) -> None
        type.__init__(cls, name, bases, members)
        cls.dispatch = _dispatcher(members)


RPythonVisitor = CreateDispatchDictionaryMetaclass("RPythonVisitor", (object,), {})  # type: Any
