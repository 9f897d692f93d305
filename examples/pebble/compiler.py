"""Compiles tokens to bytecode in one pass, by recursive descent."""

import bytecode as op
from bytecode import Function
from errors import PebbleError
from lexer import END, NAME, NUMBER, STRING, SYMBOL, Token, tokenize
from values import ZERO, Int, String, Value

# From the loosest binding to the tightest.
OPERATORS = [
    {
        "==": op.EQUAL,
        "!=": op.NOT_EQUAL,
        "<": op.LESS,
        "<=": op.LESS_EQUAL,
        ">": op.GREATER,
        ">=": op.GREATER_EQUAL,
    },
    {"+": op.ADD, "-": op.SUBTRACT},
    {"*": op.MULTIPLY, "/": op.DIVIDE, "%": op.MODULO},
]
BUILTINS = {
    "print": op.PRINT,
    "array": op.ARRAY,
    "length": op.LENGTH,
    "milliseconds_since": op.MILLISECONDS_SINCE,
    "use_jit": op.USE_JIT,
}
MOST_DIGITS = 18


def compile_program(source: str) -> Function:
    """Gives the program's `main`."""
    reader = Reader(tokenize(source))
    functions: dict[str, Function] = {}
    while reader.peek().kind != END:
        reader.expect("fn")
        function = Function(reader.name())
        functions[function.name] = function
        FunctionCompiler(reader, functions, function).compile()
    if "main" not in functions or functions["main"].arity != 0:
        raise PebbleError("there is no `fn main()`")
    return functions["main"]


class Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.position = 0

    def peek(self) -> Token:
        return self.tokens[self.position]

    def next(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def line(self) -> int:
        return self.tokens[self.position - 1].line

    def accept(self, symbol: str) -> bool:
        found = self.peek().kind == SYMBOL and self.peek().text == symbol
        if found:
            self.next()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f"`{symbol}`")

    def name(self) -> str:
        if self.peek().kind != NAME:
            raise self.unexpected("a name")
        return self.next().text

    def unexpected(self, wanted: str) -> PebbleError:
        return PebbleError(f"expected {wanted} before {self.peek().text}", self.peek().line)


class FunctionCompiler:
    def __init__(self, reader: Reader, functions: dict[str, Function], function: Function) -> None:
        self.reader = reader
        self.functions = functions
        self.function = function
        self.variables: dict[str, int] = {}
        self.code: list[int] = []
        self.lines: list[int] = []
        self.constants: list[Value] = []
        self.callees: list[Function] = []
        self.depth = 0
        self.deepest = 0

    def compile(self) -> None:
        function = self.function
        self.reader.expect("(")
        while not self.reader.accept(")"):
            if function.arity > 0:
                self.reader.expect(",")
            if self.declare(self.reader.name()) != function.arity:
                raise PebbleError("two parameters have one name", self.reader.line())
            function.arity += 1
        self.block()
        self.constant(ZERO)
        self.emit(op.RETURN, 0, -1)
        function.variables = len(self.variables)
        function.frame_size = len(self.variables) + self.deepest
        # Copies, because a list whose items the JIT trusts must never be resized.
        function.code = self.code[:]
        function.constants = self.constants[:]
        function.callees = self.callees[:]
        function.lines = self.lines

    def emit(self, opcode: int, argument: int, stack_effect: int) -> int:
        """Gives the place of the argument, where a jump's target is filled in later."""
        self.code.append(opcode)
        self.code.append(argument)
        self.lines.append(self.reader.line())
        self.depth += stack_effect
        self.deepest = max(self.deepest, self.depth)
        return len(self.code) - 1

    def land_here(self, jump: int) -> None:
        self.code[jump] = len(self.code)

    def constant(self, value: Value) -> None:
        self.constants.append(value)
        self.emit(op.CONSTANT, len(self.constants) - 1, 1)

    def declare(self, name: str) -> int:
        return self.variables.setdefault(name, len(self.variables))

    def block(self) -> None:
        self.reader.expect("{")
        while not self.reader.accept("}"):
            self.statement()

    def statement(self) -> None:
        if self.reader.accept("if"):
            self.conditional()
        elif self.reader.accept("while"):
            start = len(self.code)
            self.expression()
            leave = self.emit(op.JUMP_UNLESS, 0, -1)
            self.block()
            self.emit(op.JUMP, start, 0)
            self.land_here(leave)
        elif self.reader.accept("return"):
            self.expression()
            self.emit(op.RETURN, 0, -1)
        else:
            self.call_or_assignment(self.reader.name())

    def conditional(self) -> None:
        self.expression()
        skip = self.emit(op.JUMP_UNLESS, 0, -1)
        self.block()
        if self.reader.accept("else"):
            skip_else = self.emit(op.JUMP, 0, 0)
            self.land_here(skip)
            self.block()
            skip = skip_else
        self.land_here(skip)

    def call_or_assignment(self, name: str) -> None:
        if self.reader.accept("("):
            self.call(name)
            self.emit(op.DROP, 0, -1)
        elif self.reader.accept("["):
            self.variable(name)
            self.expression()
            self.reader.expect("]")
            self.reader.expect("=")
            self.expression()
            self.emit(op.SET_ITEM, 0, -3)
        else:
            self.reader.expect("=")
            self.expression()
            self.emit(op.STORE, self.declare(name), -1)

    def expression(self, level: int = 0) -> None:
        if level == len(OPERATORS):
            self.operand()
            return
        self.expression(level + 1)
        while self.reader.peek().kind == SYMBOL and self.reader.peek().text in OPERATORS[level]:
            opcode = OPERATORS[level][self.reader.next().text]
            self.expression(level + 1)
            self.emit(opcode, 0, -1)

    def operand(self) -> None:
        token = self.reader.peek()
        if token.kind == NUMBER:
            if len(token.text) > MOST_DIGITS:
                raise PebbleError("this number is too large", token.line)
            self.constant(Int(int(self.reader.next().text)))
        elif token.kind == STRING:
            self.constant(String(self.reader.next().text))
        elif token.kind == NAME:
            self.reader.next()
            if self.reader.accept("("):
                self.call(token.text)
            else:
                self.variable(token.text)
        elif self.reader.accept("("):
            self.expression()
            self.reader.expect(")")
        else:
            raise self.reader.unexpected("a value")
        while self.reader.accept("["):
            self.expression()
            self.reader.expect("]")
            self.emit(op.GET_ITEM, 0, -1)

    def variable(self, name: str) -> None:
        if name not in self.variables:
            raise PebbleError(f"`{name}` has not been assigned", self.reader.line())
        self.emit(op.LOAD, self.variables[name], 1)

    def call(self, name: str) -> None:
        count = 0
        while not self.reader.accept(")"):
            if count > 0:
                self.reader.expect(",")
            self.expression()
            count += 1
        if name in self.functions and count == self.functions[name].arity:
            self.callees.append(self.functions[name])
            self.emit(op.CALL, len(self.callees) - 1, 1 - count)
        elif name in BUILTINS and count == 1:
            self.emit(BUILTINS[name], 0, 0)
        else:
            raise PebbleError(f"no `{name}` above takes {count} arguments", self.reader.line())
