"""Lox, the language of Robert Nystrom's Crafting Interpreters, as a tree-walking interpreter.

keelback run -Ojit examples/lox/lox.py -- examples/lox/trees.lox
"""

import sys

from functions import Clock, Frame, run
from parsing import Parser
from values import NIL, Global, LoxError

USAGE, BAD_PROGRAM, NO_INPUT, FAILED = 64, 65, 66, 70


def interpret(source: str, variables: dict[str, Global]) -> int:
    parser = Parser(source, variables)
    script = parser.program()
    if parser.has_failed:
        return BAD_PROGRAM
    frame: Frame = [NIL] * script.frame_size
    try:
        run(script, frame)
    except LoxError as error:
        print(f"{error}\n[line {error.line}]", file=sys.stderr)
        return FAILED
    except RecursionError:
        print("Stack overflow.", file=sys.stderr)
        return FAILED
    return 0


def main(argv: list[str]) -> int:
    variables = {"clock": Global("clock")}
    variables["clock"].define(Clock())
    if len(argv) > 2:
        print("Usage: lox [script]", file=sys.stderr)
        return USAGE
    if len(argv) == 1:
        try:
            while True:
                interpret(input("> "), variables)
        except EOFError:
            return 0
    try:
        with open(argv[1], encoding="utf-8") as file:
            source = file.read()
    except OSError as error:
        print(error, file=sys.stderr)
        return NO_INPUT
    return interpret(source, variables)


if __name__ == "__main__":
    sys.exit(main(sys.argv))
