"""The stack. A built program checks it wherever calls can recurse."""


def stack_check():
    # type: () -> None
    """The compiler places the checks itself."""


def _stack_set_length_fraction(fraction):
    # type: (float) -> None
    """A program may always use the whole of its stack."""
