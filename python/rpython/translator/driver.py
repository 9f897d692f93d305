"""The `driver` that a target's `target(driver, args)` receives."""

from rpython.config.translationoption import get_combined_translation_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class TranslationDriver(object):
    def __init__(self, exe_name=None, config=None):
        # type: (str | None, Any) -> None
        self.config = config or get_combined_translation_config(translating=True)
        # The executable's name, unless a flag gives one. It may hold `%(backend)s`, which is `c`,
        # and `%(targetname)s`.
        self.exe_name = exe_name
