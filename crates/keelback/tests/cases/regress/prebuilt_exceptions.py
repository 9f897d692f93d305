"""An exception made at import time keeps its message and its error number."""
# dialect: 3

ERRORS = [ValueError("made early"), KeyError("key"), OSError(2, "gone")]


def main(argv):
    for error in ERRORS:
        try:
            raise error
        except OSError as caught:
            print(caught.errno, str(caught))
        except Exception as caught:
            print(str(caught))
    return 0
