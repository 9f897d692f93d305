"""Turning the binary log on, which always fails, and off."""


class JitlogError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg


def enable_jitlog(fileno):
    # type: (int) -> None
    raise JitlogError("the binary log is not supported; set PYPYLOG")


def disable_jitlog():
    # type: () -> None
    pass
