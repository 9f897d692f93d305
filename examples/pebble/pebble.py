"""An interpreter for Pebble, a small dynamically typed language. See README.md beside this file."""

import os
import sys

from compiler import compile_program
from errors import PebbleError
from interpreter import run_program


def read_file(path: str) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY, 0)
        content = b""
        while True:
            chunk = os.read(descriptor, 65536)
            if not chunk:
                os.close(descriptor)
                return content.decode("utf-8")
            content += chunk
    except OSError:
        raise PebbleError("cannot read this file")
    except UnicodeDecodeError:
        raise PebbleError("this file is not UTF-8")


def complain(message: str) -> None:
    os.write(2, f"{message}\n".encode("utf-8"))


def main(argv: list[str]) -> int:
    if len(argv) != 2:
        complain(f"usage: {argv[0]} PROGRAM.pebble")
        return 2
    try:
        run_program(compile_program(read_file(argv[1])))
    except PebbleError as error:
        place = f"{argv[1]}:{error.line}" if error.line > 0 else argv[1]
        complain(f"{place}: {error.reason}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv))
