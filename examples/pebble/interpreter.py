"""Runs bytecode. The few lines that mention `jit` are all that keelback needs to make a JIT."""

import time

import bytecode as op
from bytecode import Function
from errors import PebbleError
from rpython.rlib import jit
from rpython.rlib.rarithmetic import ovfcheck
from values import ZERO, Array, Int, Value


def describe_position(pc: int, function: Function) -> str:
    return f"{function.name}, line {function.lines[pc // 2]}"


# The greens say where the Pebble program is, and are constants in compiled code. The reds are the
# rest of the interpreter's state.
driver = jit.JitDriver(
    greens=["pc", "function"],
    reds=["frame"],
    virtualizables=["frame"],
    get_printable_location=describe_position,
    is_recursive=True,
)


class Frame:
    """A call's variables, followed by its stack."""

    # Compiled code keeps these in registers, and writes them back only if something looks.
    _virtualizable_ = ["top", "slots[*]"]

    def __init__(self, function: Function) -> None:
        self = jit.hint(self, access_directly=True, fresh_virtualizable=True)
        self.slots: list[Value] = [ZERO] * function.frame_size
        self.top = function.variables

    def load(self, slot: int) -> Value:
        assert slot >= 0
        return self.slots[slot]

    def store(self, slot: int, value: Value) -> None:
        assert slot >= 0
        self.slots[slot] = value

    def push(self, value: Value) -> None:
        top = jit.promote(self.top)
        self.store(top, value)
        self.top = top + 1

    def pop(self) -> Value:
        top = jit.promote(self.top) - 1
        value = self.load(top)
        # A stale value would have to be allocated just to sit there.
        self.store(top, ZERO)
        self.top = top
        return value


def run_program(main: Function) -> None:
    try:
        run(main, Frame(main))
    except RecursionError:
        raise PebbleError("calls are nested too deeply")


def run(function: Function, frame: Frame) -> Value:
    pc = 0
    while True:
        driver.jit_merge_point(pc=pc, function=function, frame=frame)
        opcode = function.code[pc]
        argument = function.code[pc + 1]
        pc += 2
        try:
            if opcode == op.RETURN:
                return frame.pop()
            elif opcode == op.JUMP_UNLESS:
                if frame.pop().as_int() == 0:
                    pc = argument
                continue
            elif opcode != op.JUMP:
                execute(opcode, argument, function, frame)
                continue
        except OverflowError:
            raise PebbleError("the result is too large", function.lines[pc // 2 - 1])
        except PebbleError as error:
            raise PebbleError(error.reason, error.line or function.lines[pc // 2 - 1])
        closes_loop = argument < pc
        pc = argument
        if closes_loop:
            driver.can_enter_jit(pc=pc, function=function, frame=frame)


def execute(opcode: int, argument: int, function: Function, frame: Frame) -> None:
    if opcode == op.CONSTANT:
        frame.push(function.constants[argument])
    elif opcode == op.LOAD:
        frame.push(frame.load(argument))
    elif opcode == op.STORE:
        frame.store(argument, frame.pop())
    elif opcode == op.DROP:
        frame.pop()
    elif opcode == op.CALL:
        frame.push(call(function.callees[argument], frame))
    elif opcode == op.SET_ITEM:
        value, index, array = frame.pop(), frame.pop(), frame.pop().as_array()
        array.items[array.checked(index)] = value
    elif opcode >= op.PRINT:
        frame.push(builtin(opcode, frame.pop()))
    else:
        right, left = frame.pop(), frame.pop()
        frame.push(binary(opcode, left, right))


# The JIT does not look inside a function with a loop, unless told that the loop is short.
@jit.unroll_safe
def call(callee: Function, caller: Frame) -> Value:
    frame = Frame(callee)
    for slot in range(callee.arity - 1, -1, -1):
        frame.store(slot, caller.pop())
    return run(callee, frame)


def binary(opcode: int, left: Value, right: Value) -> Value:
    if opcode == op.ADD:
        return left.add(right)
    if opcode == op.GET_ITEM:
        array = left.as_array()
        return array.items[array.checked(right)]
    if opcode == op.EQUAL or opcode == op.NOT_EQUAL:
        return Int(int(left.equals(right) == (opcode == op.EQUAL)))
    return Int(arithmetic(opcode, left.as_int(), right.as_int()))


def arithmetic(opcode: int, left: int, right: int) -> int:
    if opcode == op.SUBTRACT:
        return ovfcheck(left - right)
    if opcode == op.MULTIPLY:
        return ovfcheck(left * right)
    if opcode == op.LESS:
        return int(left < right)
    if opcode == op.LESS_EQUAL:
        return int(left <= right)
    if opcode == op.GREATER:
        return int(left > right)
    if opcode == op.GREATER_EQUAL:
        return int(left >= right)
    if right == 0:
        raise PebbleError("division by zero")
    if opcode == op.DIVIDE:
        return ovfcheck(left // right)
    return left % right


def builtin(opcode: int, argument: Value) -> Value:
    if opcode == op.ARRAY:
        return Array(argument.as_int())
    if opcode == op.LENGTH:
        return Int(len(argument.as_array().items))
    if opcode == op.MILLISECONDS_SINCE:
        return Int(int(time.time() * 1000.0) - argument.as_int())
    if opcode == op.USE_JIT:
        jit.set_user_param(driver, "default" if argument.as_int() else "off")
    else:
        print(argument.show())
    return ZERO
