"""The JIT's parameters, and how a program sets them. Programs find these in `rpython.rlib.jit`."""

from __future__ import absolute_import

from rpython._prelude.intrinsics import driver_index, jit_hint, mark, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rpython.rlib._jit_driver import JitDriver

ENABLE_ALL_OPTS = "intbounds:rewrite:virtualize:string:pure:earlyforce:heap:unroll"

_UNUSED = "accepted, and has no effect"
_PARAMETERS = [
    ("threshold", 101, "turns of a loop before it is traced"),
    ("function_threshold", 151, "calls of a function before it is traced"),
    ("trace_eagerness", 24, "failures of a guard before a bridge is traced"),
    ("decay", 10, "thousandths by which the counters fall whenever tracing starts"),
    ("trace_limit", 6000, "operations that a trace may record"),
    ("inlining", 1, "whether traces follow calls of portals (1 or 0)"),
    ("loop_longevity", 1000, "compilations for which a loop may go unused before it is freed"),
    ("variant_threshold", 20000, "calls with like virtual arguments before they get a trace"),
    ("max_unroll_recursion", 2, "levels of a recursive function that one trace follows"),
    ("enable_opts", "all", "the optimiser's passes: all, or some of " + ENABLE_ALL_OPTS),
    ("retrace_limit", 0, _UNUSED),
    ("max_retrace_guards", 15, _UNUSED),
    ("max_unroll_loops", 0, _UNUSED),
    ("disable_unrolling", 200, _UNUSED),
    ("pureop_historylength", 16, _UNUSED),
    ("vec", 0, _UNUSED),
    ("vec_all", 0, _UNUSED),
    ("vec_cost", 0, _UNUSED),
]  # type: list[tuple[str, object, str]]
PARAMETERS = dict((row[0], row[1]) for row in _PARAMETERS)
PARAMETER_DOCS = dict((row[0], row[2]) for row in _PARAMETERS)
_PARAMETER_NAMES = [row[0] for row in _PARAMETERS]

_per_driver = mark(_annspecialcase_="specialize:arg(0)")


class TraceLimitTooHigh(Exception):
    """Never raised: a trace may have any length."""


@_per_driver
def _tell(driver, name, value):
    # type: (JitDriver | None, str, str) -> None
    if name not in _PARAMETER_NAMES:
        raise ValueError("no such JIT parameter")
    if we_are_translated():
        jit_hint("set_param", -1 if driver is None else driver_index(driver), name, value)


@mark(_annspecialcase_="specialize:call_location")
def set_param(driver, name, value):
    # type: (JitDriver | None, str, object) -> None
    """Sets one of the `PARAMETERS` for a driver, or with None for all."""
    _tell(driver, name, value if isinstance(value, str) else str(int(value)))  # type: ignore[call-overload]


@_per_driver
def set_param_to_default(driver, name):
    # type: (JitDriver | None, str) -> None
    _tell(driver, name, "default")


@_per_driver
def set_user_param(driver, text):
    # type: (JitDriver | None, str) -> None
    """Takes "off", "default" or "name=value,...". Raises ValueError for anything else."""
    if text == "off":
        set_param(driver, "threshold", -1)
        set_param(driver, "function_threshold", -1)
    elif text == "default":
        for name in _PARAMETER_NAMES:
            set_param_to_default(driver, name)
    else:
        for setting in text.split(","):
            parts = setting.strip(" ").split("=")
            if len(parts) != 2:
                raise ValueError("a JIT setting is name=value")
            name, value = parts[0], parts[1]
            _tell(driver, name, value if name == "enable_opts" else str(int(value)))
