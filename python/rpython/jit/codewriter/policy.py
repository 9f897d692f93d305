"""What a target's `jitpolicy(driver)` returns."""


class JitPolicy(object):
    """Traces look inside each function that has no loop, unless a decorator says otherwise."""

    def __init__(self, jithookiface=None):
        # type: (object) -> None
        self.jithookiface = jithookiface

    def look_inside_function(self, func):
        # type: (object) -> bool
        return True
