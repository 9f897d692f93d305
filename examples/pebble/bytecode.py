"""The instructions of a stack machine. Each is an opcode followed by one argument."""

from values import Value

CONSTANT, LOAD, STORE, DROP, JUMP, JUMP_UNLESS, CALL, RETURN, GET_ITEM, SET_ITEM = range(10)
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO = range(10, 15)
EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL = range(15, 21)
# These take one value and give one.
PRINT, ARRAY, LENGTH, MILLISECONDS_SINCE, USE_JIT = range(21, 26)


class Function:
    # Nothing changes these while a program runs, so the JIT reads them as it compiles a loop, and
    # no decoding of instructions is left in the machine code. `[*]` covers a list's items too.
    _immutable_fields_ = [
        "arity",
        "variables",
        "frame_size",
        "code[*]",
        "constants[*]",
        "callees[*]",
    ]

    def __init__(self, name: str) -> None:
        self.name = name
        self.arity = 0
        self.variables = 0
        self.frame_size = 0
        self.code: list[int] = []
        self.lines: list[int] = []
        self.constants: list[Value] = []
        self.callees: list[Function] = []
