"""An exception that passes a handler on its way out still shows its message."""


def parse(text):
    raise ValueError(f"bad input {text!r}")  # stops: ValueError: bad input 'x'


def main(argv):
    try:
        return parse("x" * len(argv))
    finally:
        print("cleaned up")
