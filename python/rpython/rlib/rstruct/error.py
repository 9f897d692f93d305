"""The errors of packing and unpacking."""


class StructError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg

    def __str__(self):
        # type: () -> str
        return self.msg


class StructOverflowError(StructError):
    pass
