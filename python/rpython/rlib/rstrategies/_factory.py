"""Declaring strategies, and the factory that switches a collection between them."""

import sys

from rpython._prelude.intrinsics import mark, per_site
from rpython.rlib.rerased import new_erasing_pair
from rpython.rlib.rstrategies.logger import Logger
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_unroll_safe = mark(_jit_unroll_safe_=True)


def make_accessors(strategy="strategy", storage="storage"):
    # type: (str, str) -> None
    """In the body of a collection's class, names the fields for its strategy and storage."""
    sys._getframe(1).f_locals.update(
        _get_strategy=lambda self: getattr(self, strategy),
        _set_strategy=lambda self, value: setattr(self, strategy, value),
        _get_storage=lambda self: getattr(self, storage),
        _set_storage=lambda self, value: setattr(self, storage, value),
    )


class StrategyMetaclass(type):
    """Gives each class its own way to erase its storage."""

    def __init__(cls, name, bases, members):
        # type: (str, tuple[type, ...], dict[str, Any]) -> None
        type.__init__(cls, name, bases, members)
        erase, unerase = new_erasing_pair(name)
        cls._is_strategy = cls._is_singleton = False
        cls._generalizations = cls._specializations = ()  # type: Any
        if not hasattr(cls, "generalized_strategy_for"):
            cls.generalized_strategy_for = _generalizer([])
        cls.get_storage = lambda self, owner: unerase(self.strategy_factory().get_storage(owner))
        cls.set_storage = lambda self, owner, storage: self.strategy_factory().set_storage(
            owner, erase(storage)
        )


def _generalizer(classes):
    # type: (list[Any]) -> Callable[[Any, Any], Any]
    candidates = unrolling_iterable(classes)

    def generalized_strategy_for(self, value):
        # type: (Any, Any) -> Any
        for candidate in candidates:
            if (
                self.strategy_factory()
                .strategy_singleton_instance(candidate)
                ._check_can_handle(value)
            ):
                return candidate
        raise ValueError("no generalisation of the strategy can hold the value")

    return generalized_strategy_for


def strategy(generalize=None, singleton=True):
    # type: (list[Any] | None, bool) -> Callable[[Any], Any]
    """Marks a class as a strategy. Unless it is a singleton, each collection gets an instance."""

    def decorate(cls):
        # type: (Any) -> Any
        cls._is_strategy, cls._is_singleton = True, singleton
        cls._generalizations = generalize
        if generalize:
            cls.generalized_strategy_for = _generalizer(generalize)
        for general in generalize or []:
            general._specializations = general._specializations + (cls,)
        return cls

    return decorate


def _descendants(cls):
    # type: (Any) -> list[Any]
    return [each for child in cls.__subclasses__() for each in [child] + _descendants(child)]


def _distance_to_general(cls, path=()):
    # type: (Any, tuple[type, ...]) -> int
    if cls in path:
        raise ValueError("%s is among its own generalisations" % cls.__name__)
    return max(
        [0] + [1 + _distance_to_general(each, path + (cls,)) for each in cls._generalizations or []]
    )


def _add_conversion(root, cls):
    # type: (type, Any) -> None
    """A strategy may have `_convert_storage_from_NAME`, for a faster way from the one so named."""
    name = "_convert_storage_from_" + cls.__name__
    setattr(root, name, lambda self, owner, old: self._convert_storage_from(owner, old))
    cls._convert_storage_to = lambda self, owner, new: getattr(new, name)(owner, self)


class StrategyFactory(object):
    def __init__(self, root_class, all_strategy_classes=None):
        # type: (type, list[Any] | None) -> None
        classes = _descendants(root_class) if all_strategy_classes is None else all_strategy_classes  # type: list[Any]
        self.logger = Logger()
        self._singletons = {}  # type: dict[type, Any]
        for cls in classes:
            _add_conversion(root_class, cls)
            if cls._is_strategy:
                self._singletons[cls] = self.instantiate_strategy(cls)
        chosen = [cls for cls in classes if cls._is_strategy]
        self.strategies = sorted(chosen, key=lambda cls: -_distance_to_general(cls))

    def _freeze_(self):
        # type: () -> bool
        return True

    def decorate_strategies(self, transitions):
        # type: (dict[type, list[type]]) -> None
        """Instead of `@strategy`: maps each strategy to its generalisations."""
        for cls in transitions:
            strategy(transitions[cls])(cls)

    @mark(_elidable_function_=True)
    def strategy_singleton_instance(self, cls):
        # type: (Any) -> Any
        return self._singletons[cls]

    def instantiate_strategy(self, cls, owner=None, initial_size=0):
        # type: (Any, Any, int) -> Any
        return cls()

    def _install(self, owner, cls, size):
        # type: (Any, Any, int) -> Any
        if cls._is_singleton:
            new = self.strategy_singleton_instance(cls)
        else:
            new = self.instantiate_strategy(cls, owner, size)
        self.set_strategy(owner, new)
        return new

    def set_initial_strategy(self, owner, cls, size, elements=None):
        # type: (Any, Any, int, list[Any] | None) -> Any
        assert self.get_strategy(owner) is None
        new = self._install(owner, cls, size)
        new._initialize_storage(owner, size)
        if elements:
            new.store_all(owner, elements)
        new.strategy_switched(owner)
        self.log(owner, new, None, elements[0] if elements else None)
        return new

    def switch_strategy(self, owner, cls, new_element=None):
        # type: (Any, Any, Any) -> Any
        old = self.get_strategy(owner)
        new = self._install(owner, cls, 0 if cls._is_singleton else old.size(owner))
        old._convert_storage_to(owner, new)
        new.strategy_switched(owner)
        self.log(owner, new, old, new_element)
        return new

    @_unroll_safe
    def strategy_type_for(self, objects):
        # type: (list[Any]) -> Any
        """The most special strategy that can hold them all."""
        for cls in self.strategies:
            candidate = self.strategy_singleton_instance(cls)
            held = 0
            while held < len(objects) and candidate._check_can_handle(objects[held]):
                held += 1
            if held == len(objects):
                return cls
        raise ValueError("no strategy can hold the objects")

    def log(self, owner, new, old=None, new_element=None):
        # type: (Any, Any, Any, Any) -> None
        if self.logger.active:
            self.logger.log(
                self.log_string_for_object(new),
                new.size(owner),
                "Created" if old is None else "Switched",
                self.log_string_for_object(old),
                "",
                self.log_string_for_object(new_element),
            )

    @per_site
    def log_string_for_object(self, thing):
        # type: (Any) -> str
        return "" if thing is None else thing.__class__.__name__

    @per_site
    def get_storage(self, owner):
        # type: (Any) -> Any
        return owner._get_storage()

    @per_site
    def set_storage(self, owner, storage):
        # type: (Any, Any) -> None
        owner._set_storage(storage)

    def get_strategy(self, owner):
        # type: (Any) -> Any
        return owner._get_strategy()

    def set_strategy(self, owner, new):
        # type: (Any, Any) -> None
        owner._set_strategy(new)
