"""The `driver` that a target's `target(driver, args)` receives."""


class TranslationOptions(object):
    """What the build was asked for. A target may read these; changing them has no effect."""

    def __init__(self):
        # type: () -> None
        self.jit = False
        self.backend = "c"
        self.gc = "incminimark"
        self.thread = False
        self.continuation = False
        self.sandbox = False

    def _freeze_(self):
        # type: () -> bool
        return True


class Config(object):
    def __init__(self):
        # type: () -> None
        self.translating = True
        self.translation = TranslationOptions()

    def _freeze_(self):
        # type: () -> bool
        return True


class TranslationDriver(object):
    def __init__(self):
        # type: () -> None
        self.config = Config()
        # The executable's name, unless `-o` gives one. `%(targetname)s` is the target's own name.
        self.exe_name = None  # type: str | None
