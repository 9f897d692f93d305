"""`rpython.jit.testing` and the original's mixin, on either Python, under pytest or unittest."""

import sys
import unittest

from rpython.jit.codewriter.policy import StopAtXPolicy
from rpython.jit.metainterp.test.support import LLJitMixin
from rpython.jit.testing import BuildError, ProgramError, run_jitted
from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto", get_printable_location=lambda: "the sum")
calls = 0


class Box(object):
    def __init__(self, value):
        self.value = value


def unbox(box):
    return box.value


def boxed_sum(limit):
    total = 0
    while limit > 0:
        driver.jit_merge_point()
        total ^= unbox(Box(limit))
        limit -= 1
    return total


def after_a_loop(value):
    boxed_sum(1)
    return value


def bump():
    global calls
    calls += 1


class Traces(unittest.TestCase):
    def test_a_loop_lists_its_operations(self):
        run = run_jitted(boxed_sum, 100)
        assert run.result == boxed_sum(100)
        assert run.loop.counts == {"int_xor": 1, "int_add": 1, "int_lt": 1, "guard_true": 1}
        assert len(run.loop) == 4 < len(run.loops[0])
        assert run.loop.count("guard_*") == 1
        (xor,) = run.loop.find("int_xor")
        assert xor.source.endswith("test_trace_testing.py:28") and xor.runs > 90
        assert str(run.loop).startswith("loop 0: the sum\n    label")
        assert (run.bridges, run.aborts, run.advice) == ([], [], [])
        self.assertRaises(ValueError, run.loop.count, "int_exor")

    def test_a_policy_hides_a_function(self):
        run = run_jitted(boxed_sum, 100, policy=StopAtXPolicy(unbox))
        assert run.loop.count("new Box") == run.loop.count("call unbox") == 1
        assert run.loop.count("call other") == 0
        assert "a new `Box` escapes here: it is passed to `unbox`" in run.advice[0]

    def test_keywords_are_parameters(self):
        run = run_jitted(boxed_sum, 100, trace_limit=1)
        assert set(run.aborts) == {"trace too long"}
        self.assertRaises(AssertionError, getattr, run, "loop")
        self.assertRaises(TypeError, run_jitted, boxed_sum, 1, treshold=1)

    def test_a_closure_brings_its_live_objects(self):
        boxes = [Box(1), Box(2)]
        local_driver = jit.JitDriver(greens=[], reds="auto")

        def run_through(turns, word):
            while turns > 0:
                local_driver.jit_merge_point()
                assert boxes[0].value > 0
                if turns % 2 == 0:
                    boxes[1].value += 1
                turns -= 1
            print(word)
            return "%d\n" % boxes[1].value

        run = run_jitted(run_through, 100, "done")
        assert (run.output, run.result, len(run.bridges)) == ("done\n", "52\n", 1)
        assert boxes[1].value == 2

    def test_results_keep_their_type(self):
        for value in [None, True, -0.1]:
            assert repr(run_jitted(after_a_loop, value).result) == repr(value)
        self.assertRaises(TypeError, getattr, run_jitted(after_a_loop, Box(1)), "result")

    def test_generated_code_is_found(self):
        scope = {"after_a_loop": after_a_loop}
        exec("def triple(n):\n    return after_a_loop(3 * n)", scope)
        assert run_jitted(scope["triple"], 5).result == 15

    @unittest.skipIf(sys.version_info[0] == 2, "only Python 3 programs assign globals")
    def test_a_global_is_a_variable(self):
        module = sys.modules[__name__]

        def twice():
            bump()
            bump()
            return after_a_loop(module.calls)

        assert run_jitted(twice).result == 2

    def test_failures_name_their_line(self):
        with self.assertRaises(BuildError) as caught:
            run_jitted(lambda n: len(n), 1)
        assert "run_jitted(lambda n: len(n), 1)" in str(caught.exception)
        with self.assertRaises(ProgramError) as caught:
            run_jitted(lambda n: [1][n], 1)
        assert "IndexError" in str(caught.exception)
        self.assertRaises(BuildError, run_jitted, unbox, Box(1))


class Mixin(LLJitMixin, unittest.TestCase):
    def test_the_checks_count(self):
        assert self.meta_interp(boxed_sum, [100], listops=True, backendopt=True) == boxed_sum(100)
        self.check_simple_loop(int_xor=1, new=0)
        self.check_resops(int_xor=2)
        self.check_trace_count(1)
        self.check_trace_count_at_most(1)
        self.check_aborted_count(0)
        self.assertRaises(AssertionError, self.check_simple_loop, {"int_xor": 1})
        self.assertRaises(ValueError, self.check_resops, new_with_vtable=0)
