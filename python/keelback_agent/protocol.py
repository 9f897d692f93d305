"""What a target may define besides `target`, and the configuration that it is shown."""

from __future__ import absolute_import

import os
import sys

from rpython.config import translationoption
from rpython.config.config import ArbitraryOption, Config, ConfigError, OptionDescription
from rpython.translator.driver import TranslationDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The options that a target must not turn on, since the executable would not do as they promise.
_UNSUPPORTED = ("sandbox", "reverse_debugger")


class Refused(Exception):
    pass


class Launch(object):
    """As the compiler's `load.rs` has it."""

    def __init__(self, command_line, opt, settings):
        # type: (list[str], str, list[str]) -> None
        self.command_line = command_line
        self.opt = opt
        self.settings = settings


launch = None  # type: Launch | None
_policy = None  # type: Any


def unreached_drivers():
    # type: () -> list[tuple[str, str, int]]
    jit = sys.modules.get("rpython.rlib.jit")
    return sorted(jit.unreached_drivers.values()) if jit else []


def hides_from_traces(function):
    # type: (object) -> bool
    return _policy is not None and not _policy.look_inside_function(function)


class Build(object):
    def __init__(self, name, jit):
        # type: (str, bool) -> None
        self.name = name
        self.opt = launch.opt if launch else "jit" if jit else "2"
        self.config = translationoption.get_combined_translation_config(translating=True)
        self.config.translation.rpython_translate = True
        for setting in launch.settings if launch else []:
            try:
                self.config.translation.set_from_text(*setting.split("=", 1))
            except ConfigError as error:
                raise Refused(str(error))
        if self.config.translation.cc:
            os.environ["CC"] = self.config.translation.cc

    def configure(self, scope):
        # type: (dict[str, Any]) -> TranslationDriver
        if "get_additional_config_options" in scope:
            self.config = translationoption.get_combined_translation_config(
                scope["get_additional_config_options"](), self.config, translating=True
            )
        translationoption.set_opt_level(self.config, self.opt)
        if "handle_config" in scope:
            scope["handle_config"](self.config, self._launcher_config())
        translationoption.set_translation_config(self.config)
        return TranslationDriver(config=self.config)

    def _launcher_config(self):
        # type: () -> Config
        values = {"targetspec": self.name, "opt": self.opt, "batch": True}  # type: dict[str, Any]
        values.update(goals=[], skipped_goals=[], help=False, pdb=False, view=False, profile=False)
        options = [ArbitraryOption(name, name, values[name]) for name in sorted(values)]
        return Config(OptionDescription("translate", "The launcher's options", options))

    def finish(self, scope, driver):
        # type: (dict[str, Any], TranslationDriver) -> tuple[str | None, bool]
        """The name of the executable, and whether it has a JIT."""
        global _policy
        translation = self.config.translation
        for option in _UNSUPPORTED:
            if getattr(translation, option):
                raise Refused("keelback cannot honour the target's `translation.%s`" % option)
        if translation.jit and "jitpolicy" in scope:
            _policy = scope["jitpolicy"](driver)
        name = translation.output or driver.exe_name
        if name is None:
            return self.name + "-c" if launch else None, translation.jit
        return str(name) % {"backend": "c", "targetname": self.name}, translation.jit
