"""The identities of objects, at import time."""

HUGEVAL_BYTES = 8
HUGEVAL = 1 << 64


def fixid(identity):
    # type: (int) -> int
    return identity % HUGEVAL


def uid(value):
    # type: (object) -> int
    return fixid(id(value))
