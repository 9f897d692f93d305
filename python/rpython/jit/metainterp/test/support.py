"""A base for classes of tests. Its checks name keelback's operations, not the original's."""

from __future__ import absolute_import

import sys

from rpython.jit.testing import run_jitted
from rpython.rlib import jit
from rpython.rlib.nonconst import NonConstant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    from rpython.jit.testing import Trace

noConst = NonConstant


class JitMixin(object):
    def meta_interp(self, function, args, **options):
        # type: (Callable[..., object], Sequence[object], **Any) -> Any
        """Options other than the JIT's parameters and `policy` chose the original's passes."""
        kept = {it: options[it] for it in options if it in jit.PARAMETERS or it == "policy"}
        self.last_run = run_jitted(function, *args, **kept)
        sys.stdout.write(self.last_run.output)
        return self.last_run.result

    def check_simple_loop(self, expected=None, **counts):
        # type: (dict[str, int] | None, **int) -> None
        _check(self.last_run.loop, expected, counts)

    def check_resops(self, expected=None, **counts):
        # type: (dict[str, int] | None, **int) -> None
        _check(self.last_run.everything, expected, counts)

    def check_trace_count(self, count):
        # type: (int) -> None
        assert len(self.last_run.loops + self.last_run.bridges) == count, str(self.last_run)

    def check_trace_count_at_most(self, count):
        # type: (int) -> None
        assert len(self.last_run.loops + self.last_run.bridges) <= count, str(self.last_run)

    def check_aborted_count(self, count):
        # type: (int) -> None
        assert len(self.last_run.aborts) == count, str(self.last_run)


LLJitMixin = JitMixin


def _check(trace, expected, counts):
    # type: (Trace, dict[str, int] | None, dict[str, int]) -> None
    assert expected is None or trace.counts == expected, "%r in\n%s" % (trace.counts, trace)
    for name, count in sorted(counts.items()):
        assert trace.count(name) == count, "%d of `%s` in\n%s" % (trace.count(name), name, trace)
