"""Splits source text into tokens."""

from dataclasses import dataclass

from errors import PebbleError

NUMBER, STRING, NAME, SYMBOL, END = range(5)

KEYWORDS = ["else", "fn", "if", "return", "while"]
PAIRS = ["==", "!=", "<=", ">="]


@dataclass(frozen=True)
class Token:
    kind: int
    text: str
    line: int


def is_digit(char: str) -> bool:
    return "0" <= char <= "9"


def is_word(char: str) -> bool:
    return "a" <= char <= "z" or "A" <= char <= "Z" or char == "_" or is_digit(char)


def tokenize(source: str) -> list[Token]:
    tokens: list[Token] = []
    lines = source.split("\n")
    for number, line in enumerate(lines, 1):
        tokenize_line(line, number, tokens)
    tokens.append(Token(END, "the end of the file", len(lines)))
    return tokens


def tokenize_line(text: str, line: int, tokens: list[Token]) -> None:
    start = 0
    while start < len(text) and text[start] != "#":
        char = text[start]
        end = start + 1
        if is_digit(char):
            while end < len(text) and is_digit(text[end]):
                end += 1
            tokens.append(Token(NUMBER, text[start:end], line))
        elif is_word(char):
            while end < len(text) and is_word(text[end]):
                end += 1
            word = text[start:end]
            tokens.append(Token(SYMBOL if word in KEYWORDS else NAME, word, line))
        elif char == '"':
            closing = text.find('"', end)
            if closing < 0:
                raise PebbleError("this string does not end", line)
            tokens.append(Token(STRING, text[end:closing], line))
            end = closing + 1
        elif char not in " \t\r":
            if text[start : start + 2] in PAIRS:
                end += 1
            tokens.append(Token(SYMBOL, text[start:end], line))
        start = end
