"""Run these with `pytest`. The first two run on Python, and the last compiles the interpreter."""

import pytest
from compiler import compile_program
from errors import PebbleError
from interpreter import run_program

from rpython.jit.testing import run_jitted

SUM = """
fn double(n) { return n + n }
fn main() {
    total = 0
    n = 0
    while n < 100 {
        total = total + double(n)
        n = n + 1
    }
    print(total)
}
"""


def test_a_program_prints_its_result(capsys: pytest.CaptureFixture[str]) -> None:
    run_program(compile_program(SUM))
    assert capsys.readouterr().out == "9900\n"


def test_an_error_knows_its_line() -> None:
    with pytest.raises(PebbleError) as caught:
        run_program(compile_program("fn main() {\n print(1 / 0) }"))
    assert (caught.value.line, caught.value.reason) == (2, "division by zero")


def test_a_loop_with_a_call_is_only_arithmetic() -> None:
    run = run_jitted(run_program, compile_program(SUM))
    assert run.output == "9900\n"
    assert run.loop.count("new*", "call*", "get_*", "set_*") == 0
    assert run.loop.count("checked_add") == 2
