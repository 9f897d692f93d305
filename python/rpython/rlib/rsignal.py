"""Signals. A handler only notes its signal, which the program then polls for."""

from __future__ import absolute_import

import signal

from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

NSIG = 65
SIG_DFL, SIG_IGN = 0, 1
signal_names = [name for name in dir(signal) if name.startswith("SIG") and "_" not in name]
globals().update({name: int(getattr(signal, name)) for name in signal_names})
# Of two names for a signal, the first wins.
signal_values = {globals()[name]: name for name in reversed(signal_names)}

_SOURCE = """
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static volatile long ticker;
static atomic_ulong pending;
static volatile int wakeup = -1;

RPY_EXPORTED void pypysig_pushback(int number) {
    if (number > 0 && number <= 64) {
        pending |= 1ul << (number - 1);
        ticker = -1;
    }
}

static void note(int number) {
    int saved = errno;
    char byte = number;
    pypysig_pushback(number);
    if (wakeup >= 0 && write(wakeup, &byte, 1) < 0)
        errno = saved;
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, 0);
}

RPY_EXPORTED void pypysig_setflag(int number) { handle(number, note); }
RPY_EXPORTED void pypysig_ignore(int number) { handle(number, SIG_IGN); }
RPY_EXPORTED void pypysig_default(int number) { handle(number, SIG_DFL); }
RPY_EXPORTED void *pypysig_getaddr_occurred(void) { return (void *)&ticker; }

RPY_EXPORTED int pypysig_poll(void) {
    int number = __builtin_ffsl(pending);
    if (!number)
        return -1;
    pending &= ~(1ul << (number - 1));
    return number;
}

RPY_EXPORTED int pypysig_set_wakeup_fd(int descriptor, int flags) {
    int previous = wakeup;
    wakeup = descriptor;
    return previous;
}
"""
eci = ExternalCompilationInfo(separate_module_sources=[_SOURCE])


def _external(name, parameters, result=lltype.Void):
    # type: (str, list[Any], Any) -> Callable[..., Any]
    return rffi.llexternal(
        name, parameters, result, compilation_info=eci, random_effects_on_gcobjs=False
    )


pypysig_setflag = pypysig_reinstall = _external("pypysig_setflag", [rffi.INT])
pypysig_ignore = _external("pypysig_ignore", [rffi.INT])
pypysig_default = _external("pypysig_default", [rffi.INT])
pypysig_pushback = _external("pypysig_pushback", [rffi.INT])
# A signal that has arrived, or -1.
pypysig_poll = _external("pypysig_poll", [], rffi.INT)
pypysig_set_wakeup_fd = _external("pypysig_set_wakeup_fd", [rffi.INT, rffi.INT], rffi.INT)
# Its `c_value` becomes -1 whenever a signal arrives.
LONG_STRUCT = rffi.CStruct("ticker", ("value", lltype.Signed))
pypysig_getaddr_occurred = _external("pypysig_getaddr_occurred", [], lltype.Ptr(LONG_STRUCT))

c_alarm = rffi.llexternal("alarm", [rffi.INT], rffi.INT)
c_pause = rffi.llexternal("pause", [], rffi.INT)
c_raise = rffi.llexternal("raise", [rffi.INT], rffi.INT)
c_siginterrupt = rffi.llexternal("siginterrupt", [rffi.INT, rffi.INT], rffi.INT)


def pypysig_check_and_reset():
    # type: () -> bool
    ticker = pypysig_getaddr_occurred()
    has_arrived = ticker.c_value < 0
    ticker.c_value = 0
    return has_arrived
