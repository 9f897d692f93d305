"""A `TypedDict` is a dict, whose values may differ in type."""
import sys
from typing import TypedDict


class Token(TypedDict):
    text: str
    line: int


def show(token: Token) -> str:
    return token["text"].upper() + ":" + str(token["line"] + 1)


def main(argv):
    tokens: list[Token] = [{"text": "if", "line": len(argv)}, Token(text="x", line=2)]
    print(tokens, [show(token) for token in tokens])


if __name__ == "__main__":
    main(sys.argv)
