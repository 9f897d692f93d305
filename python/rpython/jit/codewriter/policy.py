"""What a target's `jitpolicy(driver)` returns."""

from rpython.tool.ansi_print import AnsiLogger

log = AnsiLogger("jitcodewriter")


class JitPolicy(object):
    """Traces look inside each function that has no loop, unless a decorator says otherwise."""

    def __init__(self, jithookiface=None):
        # type: (object) -> None
        self.jithookiface = jithookiface

    def look_inside_function(self, func):
        # type: (object) -> bool
        return True


class StopAtXPolicy(JitPolicy):
    """Traces call these functions without looking inside."""

    def __init__(self, *functions):
        # type: (*object) -> None
        JitPolicy.__init__(self)
        self.funcs = functions

    def look_inside_function(self, func):
        # type: (object) -> bool
        return func not in self.funcs
