"""Arguments and causes of exceptions, `contextlib`, and what can be sent to a generator."""
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass


class AppError(Exception):
    pass


class NotFound(AppError, KeyError):
    pass


class Overdrawn(AppError):
    def __init__(self, account: str, amount: int) -> None:
        self.amount = amount


@dataclass
class Syntax(Exception):
    line: int


@contextmanager
def section(name: str, forgiving: bool = False):
    print("enter", name)
    try:
        yield name.upper()
    except ValueError as error:
        print("saw", error)
        if not forgiving:
            raise
    finally:
        print("leave", name)


def averager():
    total, count = 0.0, 0
    try:
        while True:
            value = yield total / count if count else 0.0
            if value is None:
                return count
            total, count = total + value, count + 1
    finally:
        print("closed")


def relay():
    count = yield from averager()
    print("counted", count)


def attempt(action) -> None:
    try:
        action()
    except Exception as error:
        print(type(error).__name__, error, repr(error), error.args, len(error.args))


def throw(error: Exception) -> None:
    raise error


def main(argv):
    one = len(argv)
    for error in [AppError(), AppError("bad", one), NotFound("k"), Overdrawn("ann", 5), Syntax(3), ValueError(2.5)]:
        attempt(lambda: throw(error))
    attempt(lambda: print({(1, 2): 3}[one, one]))
    attempt(lambda: print({"a": 3}["b" * one]))
    attempt(lambda: print([one][5]))
    attempt(lambda: print([one].index(5)))
    attempt(lambda: [one].remove(5))
    attempt(lambda: print(max([one][1:])))
    attempt(lambda: print(int(float("inf") * one)))
    try:
        try:
            int("x" * one)
        except ValueError as error:
            raise NotFound("number") from error
    except KeyError as error:
        print(error.args[0], error.args[0].upper(), error.args == ("number",), repr(error.__cause__), isinstance(error, AppError))
    with section("a", forgiving=True) as title:
        raise ValueError(title)
    with suppress(KeyError, ValueError), section("b"):
        raise ValueError("passed on")
    with section("c"):
        print("fine")
    averages = relay()
    print(next(averages), averages.send(3.0), averages.send(4.0), next(averages, -1.0))
    unfinished = averager()
    next(unfinished)
    unfinished.close()
    print(next(unfinished, 9.5))


if __name__ == "__main__":
    main(sys.argv)
