"""Splits Lox source into tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

KEYWORDS = frozenset(
    "and class else false for fun if nil or print return super this true var while".split()
)
PAIRS = frozenset(["!=", "==", "<=", ">="])


class Kind(Enum):
    SYMBOL = auto()  # Punctuation or a keyword.
    NAME = auto()
    NUMBER = auto()
    STRING = auto()
    ERROR = auto()  # Its text is the message.
    END = auto()


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    line: int


def is_digit(character: str) -> bool:
    return "0" <= character <= "9"


def is_in_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def end_of_number(source: str, position: int) -> int:
    while is_digit(source[position : position + 1]):
        position += 1
    return position


def scan(source: str) -> Iterator[Token]:
    position, line = 0, 1
    while position < len(source):
        start, first = position, source[position]
        position += 1
        if first in " \t\r\n":
            line += first == "\n"
        elif source.startswith("//", start):
            while position < len(source) and source[position] != "\n":
                position += 1
        elif first == '"':
            position = source.find('"', position) + 1
            if position == 0:
                yield Token(Kind.ERROR, "Unterminated string.", line + source.count("\n", start))
                break
            line += source.count("\n", start, position)
            yield Token(Kind.STRING, source[start:position], line)
        elif is_digit(first):
            position = end_of_number(source, position)
            if source.startswith(".", position) and is_digit(source[position + 1 : position + 2]):
                position = end_of_number(source, position + 1)
            yield Token(Kind.NUMBER, source[start:position], line)
        elif is_in_name(first):
            while position < len(source) and is_in_name(source[position]):
                position += 1
            word = source[start:position]
            yield Token(Kind.SYMBOL if word in KEYWORDS else Kind.NAME, word, line)
        elif first in "(){},.-+;/*!=<>":
            position += source[start : position + 1] in PAIRS and position < len(source)
            yield Token(Kind.SYMBOL, source[start:position], line)
        else:
            yield Token(Kind.ERROR, "Unexpected character.", line)
    while True:
        yield Token(Kind.END, "", line)
