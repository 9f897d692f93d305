"""The options of a build, as `config.translation`.

keelback itself reads `jit`, `output` and `cc`. The others are there for targets to read and set.
"""

from __future__ import absolute_import

from rpython.config.config import (
    ArbitraryOption,
    BoolOption,
    Config,
    FloatOption,
    IntOption,
    OptionDescription,
    StrOption,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPT_LEVELS = ["0", "1", "size", "mem", "2", "3", "jit"]
DEFAULT_OPT_LEVEL = "2"
DEFL_GC = "incminimark"
IS_64_BITS = True
SUPPORT__THREAD = True


def _options(kind, default, names):
    # type: (Any, object, str) -> list[Any]
    return [kind(name, name.replace("_", " "), default) for name in names.split()]


_BACKENDOPT = (
    _options(BoolOption, True, "constfold inline mallocs merge_if_blocks storesink")
    + _options(BoolOption, False, "none print_statistics really_remove_asserts remove_asserts")
    + _options(BoolOption, False, "replace_we_are_jitted")
    + _options(FloatOption, 32.4, "inline_threshold")
)

_TRANSLATION = (
    _options(BoolOption, True, "gcremovetypeptr log rweakref")
    + _options(BoolOption, False, "check_str_without_nul continuation countmallocs")
    + _options(BoolOption, False, "countfieldaccess dont_write_c_files")
    + _options(BoolOption, False, "dump_static_data_info instrument jit keepgoing")
    + _options(BoolOption, False, "list_comprehension_operations lldebug lldebug0 lto no__thread")
    + _options(BoolOption, False, "profopt reverse_debugger rpython_translate sandbox shared")
    + _options(BoolOption, False, "split_gc_address_space taggedpointers thread verbose")
    + _options(StrOption, None, "cc fork_before icon libname manifest output profoptargs")
    + _options(StrOption, "c", "backend")
    + _options(StrOption, DEFL_GC, "gc")
    + _options(StrOption, "shadowstack", "gcrootfinder")
    + _options(StrOption, "framework", "gctransformer")
    + _options(StrOption, "auto", "jit_backend")
    + _options(StrOption, "off", "jit_profiler")
    + _options(StrOption, "normal", "jit_opencoder_model")
    + _options(StrOption, "host", "platform")
    + _options(StrOption, "main", "secondaryentrypoints")
    + _options(StrOption, "lltype", "type_system")
    + _options(IntOption, 1, "make_jobs")
    + _options(IntOption, 0, "withsmallfuncsets")
    + [OptionDescription("backendopt", "Optimisations", _BACKENDOPT)]
)

translation_optiondescription = OptionDescription("translation", "The build", _TRANSLATION)


def get_combined_translation_config(
    other_optdescr=None, existing_config=None, overrides=None, translating=False
):
    # type: (OptionDescription | None, Config | None, dict[str, Any] | None, bool) -> Config
    """The group `translation`, or else the groups of `existing_config`, and one more."""
    children = [translation_optiondescription]  # type: list[Any]
    if existing_config is not None:
        children = existing_config._cfgimpl_descr._children
    added = [ArbitraryOption("translating", "Whether this is a build", translating)]  # type: list[Any]
    added += [other_optdescr] if other_optdescr else []
    kept = [it for it in children if it._name not in [new._name for new in added]]
    config = Config(OptionDescription("rpython", "All options", kept + added))
    for child in kept if existing_config is not None else []:
        config._cfgimpl_values[child._name] = getattr(existing_config, child._name)
    config.override(overrides or {})
    return config


def set_opt_level(config, level):
    # type: (Config, str) -> None
    config.translation.suggest(jit=level == "jit")


_current = None  # type: Config | None


def set_translation_config(config):
    # type: (Config) -> None
    global _current
    _current = config


def get_translation_config():
    # type: () -> Config | None
    """That of the build, once the target is imported. An untranslated program has none."""
    return _current
