"""Storage strategies, weak maps, and specialisation on values known only late."""

import sys

from rpython.rlib import rgc
from rpython.rlib.objectmodel import import_from_mixin, keepalive_until_here, specialize
from rpython.rlib.rstrategies import rstrategies as rs
from rpython.rlib.rweakref import RWeakKeyDictionary, RWeakValueDictionary
from rpython.tool.pairtype import extendabletype

Value = extendabletype("Value", (object,), {"FORMAT": "<%s>"})


class __extend__(Value):
    def show(self):
        return self.FORMAT % (self.__class__.__name__,)


class Number(Value):
    def __init__(self, number):
        self.number = number


NIL = Value()


class Collection(object):
    rs.make_accessors()
    strategy = None


def strategy_factory(self):
    return FACTORY


Root = rs.StrategyMetaclass("Root", (object,), {"strategy_factory": strategy_factory})


class Base(Root):
    import_from_mixin(rs.AbstractStrategy)
    import_from_mixin(rs.SafeIndexingMixin)


@rs.strategy()
class Anything(Base):
    import_from_mixin(rs.GenericStrategy)

    def default_value(self):
        return NIL


@rs.strategy(generalize=[Anything])
class Numbers(Base):
    import_from_mixin(rs.SingleTypeStrategy)
    contained_type = Number

    def default_value(self):
        return Number(0)

    def wrap(self, number):
        return Number(number)

    def unwrap(self, value):
        return value.number


@rs.strategy(generalize=[Numbers, Anything])
class Nothing(Base):
    import_from_mixin(rs.EmptyStrategy)


FACTORY = rs.StrategyFactory(Base)
FACTORY.logger.activate()
BY_NAME = RWeakValueDictionary(str, Number)
KEPT = Number(7)
BY_NAME.set("kept", KEPT)


@specialize.arg(0)
def choose(wants_text, number):
    return len("%d" % number) if wants_text else number


def entry_point(argv):
    one = len(argv)
    collection = Collection()
    FACTORY.set_initial_strategy(collection, FACTORY.strategy_type_for([]), 0)
    collection.strategy.append(collection, [Number(one), Number(2)])
    collection.strategy.insert(collection, 1, [Number(3), NIL])
    print(" ".join([value.show() for value in collection.strategy.fetch_all(collection)]))

    by_key = RWeakKeyDictionary(Value, Number)
    keys = [Number(number) for number in range(40)]
    for number in range(40):
        BY_NAME.set(str(number), keys[number])
        by_key.set(keys[number], Number(-number))
    del keys[3:]
    rgc.collect()
    print("%d %d" % (BY_NAME.get("kept").number, BY_NAME.get("30") is None))
    print("%d %d %d" % (by_key.length(), by_key.get(keys[2]).number, BY_NAME.get("2") is keys[2]))
    keepalive_until_here(keys, KEPT)
    print("%d %d" % (choose(one > 0, 500), choose(one < 0, 500)))
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
