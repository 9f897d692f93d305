"""What names the variables of an interpreter's loop. Programs find it in `rpython.rlib.jit`."""

from __future__ import absolute_import

import sys

from rpython._prelude.intrinsics import driver_index, jit_hint, mark, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Sequence


class JitHintError(Exception):
    """A hint is used in a way that cannot work."""


# For a build's warnings: the name, file and line of each driver that it has not met.
unreached_drivers = {}  # type: dict[int, tuple[str, str, int]]


class JitDriver(object):
    """Names the variables of an interpreter's loop: greens say where it is, reds are the rest."""

    active = True
    virtualizables = ()  # type: Sequence[str]
    # A subclass may give these in place of the arguments.
    greens = None  # type: Sequence[str] | None
    reds = None  # type: Sequence[str] | None

    def __init__(
        self,
        greens=None,  # type: Sequence[str] | None
        reds=None,  # type: Sequence[str] | None
        virtualizables=None,  # type: Sequence[str] | None
        get_jitcell_at=None,  # type: None
        set_jitcell_at=None,  # type: None
        get_printable_location=None,  # type: Callable[..., str] | None
        confirm_enter_jit=None,  # type: Callable[..., bool] | None
        can_never_inline=None,  # type: Callable[..., bool] | None
        should_unroll_one_iteration=None,  # type: Callable[..., bool] | None
        name="jitdriver",  # type: str
        check_untranslated=True,  # type: bool
        vectorize=False,  # type: bool
        get_unique_id=None,  # type: Callable[..., int] | None
        is_recursive=False,  # type: bool
        get_location=None,  # type: Callable[..., object] | None
    ):
        # type: (...) -> None
        greens = self.greens if greens is None else greens
        reds = self.reds if reds is None else reds
        if greens is None or reds is None:
            raise AttributeError("a JitDriver needs both greens and reds")
        self.name = name
        self.autoreds = reds == "auto"
        self.greens = list(greens)
        self.reds = "auto" if self.autoreds else list(reds)
        self.virtualizables = list(virtualizables or self.virtualizables)
        self.is_recursive = is_recursive
        self.get_printable_location = get_printable_location
        self.get_location = get_location
        self.get_unique_id = get_unique_id
        self.confirm_enter_jit = confirm_enter_jit
        self.can_never_inline = can_never_inline
        self.should_unroll_one_iteration = should_unroll_one_iteration
        self.check_untranslated = check_untranslated
        self._variables = self.greens + ([] if self.autoreds else list(reds))
        self._check_declaration()
        caller = sys._getframe(1)
        unreached_drivers[id(self)] = (name, caller.f_code.co_filename, caller.f_lineno)

    def _check_declaration(self):
        # type: () -> None
        for variable in self._variables:
            if "." in variable:
                raise ValueError("%r is not a variable: copy the field to one" % variable)
            if self._variables.count(variable) > 1:
                raise JitHintError("%r is named twice among the greens and reds" % variable)
        if len(self.virtualizables) > 1:
            raise JitHintError("a JitDriver has at most one virtualizable")
        for variable in self.virtualizables:
            if variable in (self.greens or ()) or variable not in self._variables:
                raise JitHintError("the virtualizable %r must be one of the reds" % variable)

    def _freeze_(self):
        # type: () -> bool
        unreached_drivers.pop(id(self), None)
        return True

    def _check_variables(self, variables):
        # type: (dict[str, object]) -> None
        if self.check_untranslated and sorted(variables) != sorted(self._variables):
            raise JitHintError(
                "the variables (%s) differ from the driver's (%s)"
                % (", ".join(sorted(variables)), ", ".join(sorted(self._variables)))
            )

    @mark(_keelback_intrinsic_="merge_point")
    def jit_merge_point(_driver, **variables):
        # type: (**object) -> None
        """Marks the head of the interpreter's loop."""
        _driver._check_variables(variables)

    @mark(_keelback_intrinsic_="can_enter")
    def can_enter_jit(_driver, **variables):
        # type: (**object) -> None
        """Says that the next merge point may be the head of a loop in the interpreted program."""
        _driver._check_variables(variables)

    @mark(_annspecialcase_="specialize:arg(0)", _always_inline_=True)
    def loop_header(self):
        # type: () -> None
        """`can_enter_jit` without the variables."""
        if we_are_translated():
            jit_hint("loop_header", driver_index(self))
