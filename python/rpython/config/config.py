"""Options, and configurations that give each a value.

A value has an owner: the default, a suggestion, the user, or another option that requires it. Only
the first two give way to a later value.
"""

from __future__ import absolute_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator, Sequence

    Implied = Sequence[tuple[str, Any]]

# As `cmdline`: the flag is the option's path, with dashes.
DEFAULT_OPTION_NAME = object()
# The value that `optparse` gives this name. Importing that module would slow every build.
SUPPRESS_USAGE = "SUPPRESSUSAGE"

_WEAK_OWNERS = ("default", "suggested")


class AmbigousOptionError(Exception):
    pass


class NoMatchingOptionFound(AttributeError):
    pass


class ConfigError(Exception):
    pass


class ConflictConfigError(ConfigError):
    pass


class Option(object):
    # Makes a value, or raises TypeError, ValueError or KeyError.
    convert = str  # type: Callable[[Any], Any]

    def __init__(self, name, doc, default=None, cmdline=DEFAULT_OPTION_NAME):
        # type: (str, str, Any, Any) -> None
        self._name = name
        self.doc = doc
        self.default = default
        self.cmdline = cmdline

    def getdefault(self):
        # type: () -> Any
        return self.default

    def accept(self, value):
        # type: (Any) -> Any
        try:
            return None if value is None else self.convert(value)
        except (TypeError, ValueError, KeyError):
            raise ConfigError("%r is no value for the option %s" % (value, self._name))

    def convert_from_cmdline(self, text):
        # type: (str) -> Any
        return text.strip()

    def implied_by(self, value):
        # type: (Any) -> tuple[Implied, Implied]
        """What this value requires of other options, and what it suggests."""
        return (), ()


class StrOption(Option):
    pass


class IntOption(Option):
    convert = int


class FloatOption(Option):
    convert = float


class ArbitraryOption(Option):
    def __init__(self, name, doc, default=None, defaultfactory=None):
        # type: (str, str, Any, Callable[[], Any] | None) -> None
        Option.__init__(self, name, doc, default, None)
        self.defaultfactory = defaultfactory

    def getdefault(self):
        # type: () -> Any
        return self.defaultfactory() if self.defaultfactory else self.default

    def accept(self, value):
        # type: (Any) -> Any
        return value


class BoolOption(Option):
    convert = {0: False, 1: True}.__getitem__

    def __init__(
        self,
        name,  # type: str
        doc,  # type: str
        default=None,  # type: bool | None
        requires=None,  # type: Implied | None
        suggests=None,  # type: Implied | None
        validator=None,  # type: Callable[[Config], None] | None
        cmdline=DEFAULT_OPTION_NAME,  # type: Any
        negation=True,  # type: bool
    ):
        # type: (...) -> None
        Option.__init__(self, name, doc, default, cmdline)
        self._implied = (requires or (), suggests or ())
        self.validator = validator
        self.negation = negation

    def convert_from_cmdline(self, text):
        # type: (str) -> bool
        return text == "1"

    def implied_by(self, value):
        # type: (Any) -> tuple[Implied, Implied]
        return self._implied if value else ((), ())


class ChoiceOption(Option):
    def __init__(
        self,
        name,  # type: str
        doc,  # type: str
        values,  # type: Sequence[Any]
        default=None,  # type: Any
        requires=None,  # type: dict[Any, Implied] | None
        suggests=None,  # type: dict[Any, Implied] | None
        cmdline=DEFAULT_OPTION_NAME,  # type: Any
    ):
        # type: (...) -> None
        Option.__init__(self, name, doc, default, cmdline)
        self.values = values
        self._requires = requires or {}
        self._suggests = suggests or {}

    def accept(self, value):
        # type: (Any) -> Any
        if value is not None and value not in self.values:
            raise ConfigError("the option %s takes one of %r" % (self._name, self.values))
        return value

    def implied_by(self, value):
        # type: (Any) -> tuple[Implied, Implied]
        return self._requires.get(value, ()), self._suggests.get(value, ())


class OptionDescription(object):
    """A group of options and of other groups."""

    def __init__(self, name, doc, children):
        # type: (str, str, list[Any]) -> None
        self._name = name
        self.doc = doc
        self._children = children
        for child in children:
            setattr(self, child._name, child)

    def getpaths(self, include_groups=False):
        # type: (bool) -> list[str]
        paths = []
        for child in self._children:
            is_group = isinstance(child, OptionDescription)
            if include_groups or not is_group:
                paths.append(child._name)
            if is_group:
                paths += [child._name + "." + path for path in child.getpaths(include_groups)]
        return paths


class Config(object):
    """Each option and group is an attribute. A built program sees them as constants."""

    def __init__(self, descr, parent=None, **overrides):
        # type: (OptionDescription, Config | None, **Any) -> None
        vars(self).update(
            _cfgimpl_descr=descr,
            _cfgimpl_parent=parent,
            _cfgimpl_values={},
            _cfgimpl_value_owners={},
            _cfgimpl_warnings=[],
            _cfgimpl_frozen=False,
        )
        for child in descr._children:
            if isinstance(child, OptionDescription):
                self._cfgimpl_values[child._name] = Config(child, self)
            else:
                self._cfgimpl_values[child._name] = child.getdefault()
                self._cfgimpl_value_owners[child._name] = "default"
        self.override(overrides)

    def _freeze_(self):
        # type: () -> bool
        vars(self)["_cfgimpl_frozen"] = True
        return True

    def __getattr__(self, path):
        # type: (str) -> Any
        if path.startswith("_cfgimpl_"):
            raise AttributeError(path)
        home, name = self._find(path)
        if name not in home._cfgimpl_values:
            raise AttributeError("there is no option %s" % path)
        return home._cfgimpl_values[name]

    def __setattr__(self, path, value):
        # type: (str, Any) -> None
        self.setoption(path, value, "user")

    def __delattr__(self, name):
        # type: (str) -> None
        self._cfgimpl_values[name] = self._option(name).getdefault()
        self._cfgimpl_value_owners[name] = "default"

    def __iter__(self):
        # type: () -> Iterator[tuple[str, Any]]
        names = [child._name for child in self._cfgimpl_descr._children]
        return ((it, getattr(self, it)) for it in names if it in self._cfgimpl_value_owners)

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, Config) and self.getkey() == other.getkey()

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __hash__(self):
        # type: () -> int
        return hash(self.getkey())

    def __str__(self):
        # type: () -> str
        return "\n".join("%s = %s" % (path, getattr(self, path)) for path in self.getpaths())

    def _find(self, path):
        # type: (str) -> tuple[Config, str]
        group, _, name = path.rpartition(".")
        return getattr(self, group) if group else self, name

    def _option(self, path):
        # type: (str) -> Any
        home, name = self._find(path)
        if name not in home._cfgimpl_value_owners:
            raise AttributeError("there is no option %s" % path)
        return getattr(home._cfgimpl_descr, name)

    def _top(self):
        # type: () -> Config
        return self if self._cfgimpl_parent is None else self._cfgimpl_parent._top()

    def setoption(self, name, value, who):
        # type: (str, Any, str) -> None
        option = self._option(name)
        home, name = self._find(name)
        value = option.accept(value)
        owner, is_change = home._cfgimpl_value_owners[name], value != home._cfgimpl_values[name]
        if is_change and home._cfgimpl_frozen:
            raise TypeError("the option %s is already a constant of the program" % name)
        if owner not in _WEAK_OWNERS:
            if who in _WEAK_OWNERS or not is_change:
                return
            raise ConflictConfigError("the option %s is already %r" % (name, getattr(home, name)))
        if value and getattr(option, "validator", None):
            option.validator(self._top())
        required, suggested = option.implied_by(value)
        for path, implied in required:
            self._top().setoption(path, implied, "default" if who == "default" else "required")
        for path, implied in suggested:
            self._top().suggestoption(path, implied)
        home._cfgimpl_values[name] = value
        home._cfgimpl_value_owners[name] = who

    def set_from_text(self, path, text):
        # type: (str, str) -> None
        self.setoption(path, self._option(path).convert_from_cmdline(text), "cmdline")

    def suggestoption(self, name, value):
        # type: (str, Any) -> None
        try:
            self.setoption(name, value, "suggested")
        except ConflictConfigError:
            return

    def suggest(self, **values):
        # type: (**Any) -> None
        for name, value in values.items():
            self.suggestoption(name, value)

    def override(self, overrides):
        # type: (dict[str, Any]) -> None
        for path, value in overrides.items():
            self.setoption(path, value, "default")

    def set(self, **values):
        # type: (**Any) -> None
        """Each name is the end of the path of exactly one option."""
        for name, value in values.items():
            paths = [path for path in self.getpaths() if ("." + path).endswith("." + name)]
            if not paths:
                raise NoMatchingOptionFound("there is no option %s" % name)
            if len(paths) > 1:
                raise AmbigousOptionError("%s may be any of %s" % (name, ", ".join(paths)))
            self.setoption(paths[0], value, "user")

    def copy(self, as_default=False, parent=None):
        # type: (bool, Config | None) -> Config
        copy = Config(self._cfgimpl_descr, parent)
        for name, value in self._cfgimpl_values.items():
            is_group = name not in self._cfgimpl_value_owners
            copy._cfgimpl_values[name] = value.copy(as_default, copy) if is_group else value
        if not as_default:
            copy._cfgimpl_value_owners.update(self._cfgimpl_value_owners)
        return copy

    def add_warning(self, warning):
        # type: (str) -> None
        self._top()._cfgimpl_warnings.append(warning)

    def get_warnings(self):
        # type: () -> list[str]
        return self._top()._cfgimpl_warnings

    def getkey(self):
        # type: () -> tuple[Any, ...]
        return tuple(getattr(self, path) for path in self.getpaths())

    def getpaths(self, include_groups=False):
        # type: (bool) -> list[str]
        return self._cfgimpl_descr.getpaths(include_groups)


def make_dict(config):
    # type: (Config) -> dict[str, Any]
    return {path: getattr(config, path) for path in config.getpaths()}


def _negated(flag):
    # type: (str) -> str
    for prefix, opposite in [("--without", "--with"), ("--with", "--without"), ("--", "--no-")]:
        if flag.startswith(prefix):
            return opposite + flag[len(prefix) :]
    raise ValueError("only a long flag has a negation")


def to_optparse(
    config, useoptions=None, parser=None, parserargs=None, parserkwargs=None, extra_useage=None
):
    # type: (Config, list[str] | None, Any, Any, Any, str | None) -> Any
    """A parser whose flags set the options. `group.*` in `useoptions` stands for a whole group."""
    import optparse

    def store(option, flag, given, parser, path, text):
        # type: (Any, str, str, Any, str, str | None) -> None
        try:
            config.set_from_text(path, text or given)
        except ConfigError as error:
            raise optparse.OptionValueError(str(error))

    def add(flags, path, text, **details):
        # type: (list[str], str, str | None, **Any) -> None
        parser.add_option(
            *flags, action="callback", callback=store, callback_args=(path, text), **details
        )

    if parser is None:
        parser = optparse.OptionParser(*(parserargs or []), **(parserkwargs or {}))
        parser.epilog = extra_useage
    for path in config.getpaths():
        wanted = [
            path == it or it.endswith("*") and path.startswith(it[:-1]) for it in useoptions or []
        ]
        option = config._option(path)
        if option.cmdline is None or (useoptions is not None and not any(wanted)):
            continue
        is_named = option.cmdline is not DEFAULT_OPTION_NAME
        flags = option.cmdline.split() if is_named else ["--" + path.replace(".", "-")]
        if not isinstance(option, BoolOption):
            add(flags, path, None, help=option.doc, type="string", metavar=option._name.upper())
            continue
        add(flags, path, "1", help=option.doc)
        negations = [_negated(flag) for flag in flags if flag.startswith("--")]
        if option.negation and negations:
            add(negations, path, "0", help="Undoes %s" % flags[0])
    return parser
