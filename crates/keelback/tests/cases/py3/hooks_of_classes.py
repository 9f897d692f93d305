"""Descriptors, virtual subclasses, equal methods, and a handler's class that changes."""
import sys
from abc import ABC
from collections.abc import Callable, Iterable


class Positive:
    def __get__(self, instance, owner=None):
        return instance.stored

    def __set__(self, instance, value):
        instance.stored = abs(value)


class Account:
    balance = Positive()

    def __init__(self, balance):
        self.balance = balance

    def add(self, amount=0):
        return self.balance + amount


class Asset(ABC):
    pass


class Bond(Asset):
    pass


Asset.register(Account)


def handle_late():
    wanted = KeyError
    try:
        wanted = ValueError
        raise ValueError
    except wanted:
        print("caught")


def main(argv):
    first, second = Account(-len(argv)), Account(2)
    print(first.balance, [isinstance(it, Asset) for it in [first, Bond(), Positive()]])
    print(isinstance((x for x in argv), Iterable), isinstance(lambda: argv, Callable))
    callbacks = [first.add, second.add, lambda amount: len(argv)]
    print(first.add == first.add, first.add == second.add, isinstance(first.add, Callable))
    callbacks.remove(second.add)
    print([callback(amount=5) for callback in callbacks], first.add in callbacks)
    handle_late()


if __name__ == "__main__":
    main(sys.argv)
