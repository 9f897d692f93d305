"""An interpreter for Pebble, a small dynamically typed language. See README.md beside this file."""

import sys

from compiler import compile_program
from errors import PebbleError
from interpreter import run_program


def read_file(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except OSError:
        raise PebbleError("cannot read this file")
    except UnicodeDecodeError:
        raise PebbleError("this file is not UTF-8")


def main(argv: list[str]) -> int:
    if len(argv) != 2:
        print(f"usage: {argv[0]} PROGRAM.pebble", file=sys.stderr)
        return 2
    try:
        run_program(compile_program(read_file(argv[1])))
    except PebbleError as error:
        place = f"{argv[1]}:{error.line}" if error.line > 0 else argv[1]
        print(f"{place}: {error.reason}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv))
