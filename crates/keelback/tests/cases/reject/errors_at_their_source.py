"""Each mistake is reported where it is made, and none hides a later one."""
# dialect: 3
from typing import Final, Iterator


class Counter:
    def __init__(self, name: str) -> None:
        self.count = name  # error 1
        self.limit: Final = 3

    def reset():  # error 2
        pass


def numbers() -> Iterator[int]:
    yield "one"  # error 3


def label(number: int) -> str:
    return number  # error 4


def main(argv: list[str]) -> int:
    counter = Counter(argv[0])
    print(counter.count - 1)
    print(counter.count + 1)
    counter.reset()
    print(list(numbers()), label(len(argv)))
    words = argv[0].split  # error 5
    print(len(words))
    counter.limit = 4  # error 6
    return 0
