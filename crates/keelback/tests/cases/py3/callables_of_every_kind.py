"""Functions, lambdas, closures, bound methods, classes and callable objects share variables."""
from typing import Callable


class Account:
    def __init__(self, balance: int) -> None:
        self.balance = balance

    def deposit(self, amount: int) -> int:
        self.balance += amount
        return self.balance

    def withdraw(self, amount: int) -> int:
        self.balance -= amount
        return self.balance


class Scaler:
    def __init__(self, factor: int) -> None:
        self.factor = factor

    def __call__(self, value: int) -> int:
        return value * self.factor


SHARED = Account(1000)
TABLE = {"in": SHARED.deposit, "out": SHARED.withdraw}


def double(value: int) -> int:
    return 2 * value


def twice(function: Callable[[int], int]) -> Callable[[int], int]:
    def wrapper(value: int) -> int:
        return function(function(value))

    return wrapper


def counter_pair():
    total = 0

    def add(amount):
        def commit():
            nonlocal total
            total += amount

        commit()

    return add, lambda: total


def for_each(items, action):
    for item in items:
        action(item)


def main(argv):
    one = len(argv)
    account = Account(10)
    steps = [double, lambda x: x + one, account.deposit, account.withdraw, Scaler(7), abs]
    print([step(-3) for step in steps], steps[0] is double, steps[one] is double)
    print(twice(twice(double))(one), twice(account.deposit)(one), TABLE["in"](5), TABLE["out"](one))
    add, total = counter_pair()
    for_each([1, 2, 3], add)
    seen = []
    for_each([4, 5], seen.append)
    for_each([6], lambda item: str(item))
    print(total(), seen)
    handler = None
    for turn in range(3):
        print(handler(turn) if handler else -1, end=" ")
        handler = double if turn == 0 else (lambda x, bonus=turn * 10: x + bonus)
    print()

    @twice
    def bump(value: int) -> int:
        return value + one

    late = []
    for index in range(3):
        late.append(lambda: index)
    print(bump(0), [function() for function in late])
    return 0
