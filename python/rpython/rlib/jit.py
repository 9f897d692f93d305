"""The hints from which a build makes a JIT. None of them changes what a program computes."""

from __future__ import absolute_import

import types

from rpython._prelude.intrinsics import (
    generic,
    identity_of,
    inline,
    jit_hint,
    mark,
    not_constant,
    per_site,
    we_are_translated,
)
from rpython.rlib._jit_driver import JitDriver, JitHintError, unreached_drivers
from rpython.rlib._jit_parameters import (
    ENABLE_ALL_OPTS,
    PARAMETER_DOCS,
    PARAMETERS,
    TraceLimitTooHigh,
    set_param,
    set_param_to_default,
    set_user_param,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence, TypeVar

    T = TypeVar("T")
    F = TypeVar("F", bound=Callable[..., Any])


# Decorators


def elidable(func):
    # type: (F) -> F
    """Equal arguments always give the same result, so a trace may fold or share the calls."""
    return mark(_elidable_function_=True)(func)


def dont_look_inside(func):
    # type: (F) -> F
    """Traces call the function instead of following it."""
    if getattr(func, "_jit_unroll_safe_", False):
        raise TypeError("%s cannot be both unroll_safe and dont_look_inside" % func.__name__)
    return mark(_jit_look_inside_=False)(func)


def look_inside(func):
    # type: (F) -> F
    """Undoes `dont_look_inside`."""
    return mark(_jit_look_inside_=True)(func)


def unroll_safe(func):
    # type: (F) -> F
    """Traces follow the function although it has loops, and so unroll them."""
    if not getattr(func, "_jit_look_inside_", True):
        raise TypeError("%s cannot be both unroll_safe and dont_look_inside" % func.__name__)
    return mark(_jit_unroll_safe_=True)(func)


def loop_invariant(func):
    # type: (F) -> F
    """The result stays the same while a compiled loop runs, so the loop makes one call."""
    return mark(_jit_loop_invariant_=True)(dont_look_inside(func))


def not_in_trace(func):
    # type: (F) -> F
    """The function, which returns nothing, runs while tracing but not in compiled code."""
    return mark(_keelback_role_="not_in_trace", _jit_look_inside_=False)(func)


def oopspec(spec):
    # type: (str) -> Callable[[F], F]
    """Sets the attribute `oopspec`. The JIT finds what a function does from its code instead."""
    return mark(oopspec=spec)


def _parameters(func):
    # type: (Callable[..., Any]) -> list[str]
    code = func.__code__
    if code.co_flags & 0x0C or getattr(code, "co_kwonlyargcount", 0):
        raise TypeError("%s must have only positional parameters" % func.__name__)
    return list(code.co_varnames[: code.co_argcount])


def _wrap(func, suffix, lines, **names):
    # type: (Callable[..., Any], str, Sequence[str], **object) -> Any
    """A function with the parameters and specialisation of `func`. `{0}` stands for them."""
    parameters = ", ".join(_parameters(func))
    body = "".join("    %s\n" % line.format(parameters) for line in lines)
    scope = dict(names, __name__=func.__module__)  # type: dict[str, Any]
    exec(compile("def wrapper(%s):\n%s" % (parameters, body), "<jit hint>", "exec"), scope)
    wrapper = scope["wrapper"]
    wrapper.__name__ = func.__name__ + suffix
    wrapper.__defaults__ = func.__defaults__
    wrapper.__doc__ = func.__doc__
    return _specialized_like(func, wrapper)


def _specialized_like(model, func):
    # type: (object, F) -> F
    specialization = getattr(model, "_annspecialcase_", None)
    if specialization is not None and specialization != "specialize:memo":
        mark(_annspecialcase_=specialization)(func)
    return func


def elidable_promote(promote_args="all"):
    # type: (str) -> Callable[[F], F]
    """`elidable`, and promotes the arguments: all, or those at positions such as "0,2"."""

    def decorate(func):
        # type: (F) -> F
        names = _parameters(func)
        if promote_args != "all":
            names = [names[int(position)] for position in promote_args.split(",")]
        lines = ["_jit_promote(%s)" % name for name in names] + ["return _jit_func({0})"]
        wrapper = _wrap(func, "_promote", lines, _jit_promote=promote, _jit_func=elidable(func))
        return wrapper

    return decorate


def look_inside_iff(predicate):
    # type: (Callable[..., Any]) -> Callable[[F], F]
    """Traces follow a call, loops and all, only if `predicate` accepts its arguments."""

    def decorate(func):
        # type: (F) -> F
        opaque = _wrap(func, "_opaque", ["return _jit_func({0})"], _jit_func=unroll_safe(func))
        # Each user of a predicate has a copy, since their argument types need not agree.
        test = types.FunctionType(
            predicate.__code__,
            predicate.__globals__,
            predicate.__name__,
            predicate.__defaults__,
            predicate.__closure__,
        )
        test.__dict__.update(predicate.__dict__)
        lines = [
            "if _jit_active() and not _jit_test({0}):",
            "    return _jit_opaque({0})",
            "return _jit_func({0})",
        ]
        wrapper = _wrap(
            func,
            "",
            lines,
            _jit_active=we_are_jitted,
            _jit_test=_specialized_like(func, test),
            _jit_opaque=dont_look_inside(opaque),
            _jit_func=func,
        )
        if not hasattr(func, "_annspecialcase_"):
            # A mixin's method is copied for each class, and all that it calls must follow suit.
            for inner in (func, test, opaque):
                per_site(inner)
        return wrapper

    return decorate


purefunction = elidable
purefunction_promote = elidable_promote


# Hints on values


@inline
@generic
def promote(x):
    # type: (T) -> T
    """Makes the value a constant of the trace, behind a guard."""
    if we_are_translated():
        jit_hint("promote", x)
    return x


@unroll_safe
@generic
def promote_string(x):
    # type: (T) -> T
    """Like `promote`, but the guard compares the characters."""
    # A bridge from the guard comes round again, and takes the string that it finds there.
    while we_are_jitted():
        constant = jit_hint("observe", x)  # type: T
        if x == constant:
            return constant
    return x


promote_unicode = promote_string
_promote, _promote_string = promote, promote_string


@inline
@generic
def hint(
    x,  # type: T
    promote=False,  # type: bool
    promote_string=False,  # type: bool
    promote_unicode=False,  # type: bool
    access_directly=False,  # type: bool
    fresh_virtualizable=False,  # type: bool
    force_virtualizable=False,  # type: bool
    force_no_const=False,  # type: bool
):
    # type: (...) -> T
    """The promotions by keyword. The JIT finds out for itself what the other keywords say."""
    if promote:
        return _promote(x)
    if promote_string or promote_unicode:
        return _promote_if_string(x)
    return x


@inline
@generic
def _promote_if_string(x):
    # type: (T) -> T
    # Inference may see this branch of `hint` for a value of any type.
    if isinstance(x, (bytes, _Text)):
        return _promote_string(x)
    return x


_Text = type(b"".decode("ascii"))


@inline
@mark(_keelback_role_="we_are_jitted")
def we_are_jitted():
    # type: () -> bool
    """True in traces and in the code that finishes what a trace began; false in an assert."""
    if we_are_translated():
        return bool(jit_hint("we_are_jitted"))
    return False


@inline
@generic
def isconstant(value):
    # type: (object) -> bool
    """Whether a trace is being recorded in which the value is a constant."""
    if we_are_translated():
        return bool(jit_hint("isconstant", value))
    return False


@inline
@generic
def isvirtual(value):
    # type: (object) -> bool
    """Whether a trace is being recorded that made the object and has not let it escape."""
    if we_are_translated():
        return bool(jit_hint("isvirtual", value))
    return False


@inline
@generic
def loop_unrolling_heuristic(lst, size, cutoff=2):
    # type: (object, int, int) -> bool
    """Whether a loop over the first `size` items of a list is worth unrolling."""
    return size == 0 or (isconstant(size) and (isvirtual(lst) or size <= cutoff))


@inline
def current_trace_length():
    # type: () -> int
    """How many operations the trace that is being recorded has, or -1."""
    if we_are_translated():
        return int(jit_hint("trace_length", not_constant(-1)))
    return -1


@inline
@generic
def record_exact_class(value, cls):
    # type: (object, type) -> None
    """Promises that the object's class is exactly `cls`, which saves a guard."""
    if we_are_translated():
        jit_hint("record_exact_class", value, identity_of(cls))
    else:
        assert type(value) is cls


@inline
@generic
def record_exact_value(value, const_value):
    # type: (T, T) -> None
    """Promises that the value is this constant. The JIT checks the promise with a guard."""
    promote(value)


@inline
@generic
def record_known_result(result, func, *args):
    # type: (T, Callable[..., T], *object) -> None
    """Promises what an elidable call would return. The JIT makes the call all the same."""


class AssertGreenFailed(Exception):
    pass


@inline
@generic
def assert_green(value):
    # type: (object) -> None
    """Stops the program if a trace is being recorded in which the value is not a constant."""
    if current_trace_length() >= 0:
        assert isconstant(value), "assert_green: the value is not a constant of the trace"


@inline
@generic
def jit_debug(string, arg1=0, arg2=0, arg3=0, arg4=0):
    # type: (str, int, int, int, int) -> None
    """Adds a remark to the log of the trace that is being recorded."""
    if we_are_translated():
        jit_hint("remark", string, arg1, arg2, arg3, arg4)


def _per_callee(role):
    # type: (str) -> Callable[[F], F]
    return mark(
        _annspecialcase_="specialize:call_location", _jit_look_inside_=False, _keelback_role_=role
    )


@_per_callee("conditional_call")
def conditional_call(condition, function, *args):
    # type: (bool, Callable[..., object], *object) -> None
    """Calls the function if the condition holds. A trace needs no guard or bridge for that."""
    if condition:
        function(*args)


@_per_callee("conditional_call_elidable")
def conditional_call_elidable(value, function, *args):
    # type: (T, Callable[..., T], *object) -> T
    """The value, or if that is 0 or None the result of the call, with no guard in a trace."""
    if isinstance(value, int):
        return value if value != 0 else function(*args)
    return value if value is not None else function(*args)


# Virtual references


class InvalidVirtualRef(Exception):
    pass


class DirectVRef(object):
    """Called, it gives its object. A trace makes the two only for a call that can reach them."""

    _immutable_fields_ = ["_target"]

    def __init__(self, target):
        # type: (Any) -> None
        self._target = target

    def __call__(self):
        # type: () -> Any
        return self._target

    @property
    def virtual(self):
        # type: () -> bool
        return False


@inline
def virtual_ref(x):
    # type: (object) -> DirectVRef
    return DirectVRef(x)


@inline
def virtual_ref_finish(vref, x):
    # type: (DirectVRef, object) -> None
    """Ends the life of a virtual reference."""


non_virtual_ref = virtual_ref
vref_None = DirectVRef(None)


# Callbacks and hooks


def jit_callback(name):
    # type: (str) -> Callable[[F], F]
    """Gives a function that C calls a driver of its own, so that it is traced when it is hot."""

    def decorate(func):
        # type: (F) -> F
        driver = JitDriver(greens=[], reds="auto", name=name)
        lines = ["_jit_driver.jit_merge_point()", "return _jit_func({0})"]
        return _wrap(func, "", lines, _jit_driver=driver, _jit_func=func)

    return decorate


class JitHookInterface(object):
    """A base class for the original's observers of its JIT. Nothing calls them: see `PYPYLOG`."""


class Counters(object):
    """The numbers of the original's statistics, which its hooks name."""

    counter_names = (
        "TRACING BACKEND OPS HEAPCACHED_OPS RECORDED_OPS GUARDS OPT_OPS OPT_GUARDS "
        "OPT_GUARDS_SHARED OPT_FORCINGS OPT_VECTORIZE_TRY OPT_VECTORIZED ABORT_TOO_LONG "
        "ABORT_BRIDGE ABORT_BAD_LOOP ABORT_ESCAPE ABORT_FORCE_QUASIIMMUT ABORT_SEGMENTED_TRACE "
        "FORCE_VIRTUALIZABLES NVIRTUALS NVHOLES NVREUSED TOTAL_COMPILED_LOOPS "
        "TOTAL_COMPILED_BRIDGES TOTAL_FREED_LOOPS TOTAL_FREED_BRIDGES"
    ).split()
    ncounters = len(counter_names)


for _number, _name in enumerate(Counters.counter_names):
    setattr(Counters, _name, _number)
