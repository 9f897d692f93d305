"""Parses Lox, and resolves each name as it goes."""

from __future__ import annotations

import sys

import expressions as tree
from functions import Arguments, Expression, Function, Statement
from scanner import Kind, Token, scan
from scopes import Role, Scope
from statements import Block, Declare, Evaluate, If, Print, Return, While
from values import FALSE, NIL, TRUE, Global, Number, String
from variables import GlobalPlace, Local, Place

MOST_ARGUMENTS = 255
# The binary operators, from the loosest to the tightest.
LEVELS = [["or"], ["and"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/"]]
LITERALS = {"nil": NIL, "true": TRUE, "false": FALSE}
STATEMENT_STARTS = frozenset("class fun var for if while print return".split())


class ParseError(Exception):
    pass


class Parser:
    def __init__(self, source: str, variables: dict[str, Global]) -> None:
        self.tokens = scan(source)
        self.globals = variables
        self.has_failed = False
        self.scope = Scope(Role.SCRIPT, None)
        self.scope.frame_size += 1
        # For each class that the parser is inside, whether it has a superclass.
        self.classes: list[bool] = []
        self.previous = self.current = Token(Kind.END, "", 1)
        self.advance()

    def report(self, token: Token, message: str) -> ParseError:
        where = {Kind.END: " at end", Kind.ERROR: ""}.get(token.kind, f" at '{token.text}'")
        print(f"[line {token.line}] Error{where}: {message}", file=sys.stderr)
        self.has_failed = True
        return ParseError()

    def advance(self) -> Token:
        self.previous, self.current = self.current, next(self.tokens)
        while self.current.kind is Kind.ERROR:
            self.report(self.current, self.current.text)
            self.current = next(self.tokens)
        return self.previous

    def sees(self, symbol: str) -> bool:
        return self.current.kind is Kind.SYMBOL and self.current.text == symbol

    def accept(self, symbol: str) -> bool:
        if not self.sees(symbol):
            return False
        self.advance()
        return True

    def expect(self, symbol: str, place: str) -> None:
        if not self.accept(symbol):
            raise self.report(self.current, f"Expect '{symbol}' {place}.")

    def name(self, what: str) -> Token:
        if self.current.kind is not Kind.NAME:
            raise self.report(self.current, f"Expect {what}.")
        return self.advance()

    def resolve(self, name: str, line: int) -> Place:
        place = self.scope.find(name)
        return place or GlobalPlace(self.globals.setdefault(name, Global(name)), line)

    def declare(self, name: Token, is_ready: bool = True) -> Place:
        if not self.scope.blocks:
            return self.resolve(name.text, name.line)
        if name.text in self.scope.blocks[-1]:
            self.report(name, "Already a variable with this name in this scope.")
        local = self.scope.add_local(name.text)
        local.is_ready = is_ready
        return local

    def program(self) -> Function:
        body = Block(self.declarations())
        return Function("script", 0, self.scope.frame_size, body, [])

    def declarations(self) -> list[Statement]:
        """Parses up to the end of the source, or of the block that it is in."""
        statements = []
        scope, blocks, classes = self.scope, len(self.scope.blocks), len(self.classes)
        while self.current.kind is not Kind.END and not (blocks and self.sees("}")):
            try:
                statements.append(self.declaration())
            except ParseError:
                self.scope = scope
                del scope.blocks[blocks:], self.classes[classes:]
                self.skip_statement()
        return statements

    def skip_statement(self) -> None:
        while self.advance().text != ";" and self.current.kind is not Kind.END:
            if self.current.text in STATEMENT_STARTS:
                break

    def declaration(self) -> Statement:
        if self.accept("class"):
            return self.class_declaration()
        if self.accept("fun"):
            name = self.name("function name")
            return Declare(self.declare(name), self.function(name.text, Role.FUNCTION))
        return self.variable() if self.accept("var") else self.statement()

    def variable(self) -> Statement:
        place = self.declare(self.name("variable name"), is_ready=False)
        value = self.expression() if self.accept("=") else tree.Literal(NIL)
        self.expect(";", "after variable declaration")
        if isinstance(place, Local):
            place.is_ready = True
        return Declare(place, value)

    def class_declaration(self) -> Statement:
        name = self.name("class name")
        place, line = self.declare(name), name.line
        superclass: Expression | None = None
        super_place: Place | None = None
        self.scope.blocks.append({})
        if self.accept("<"):
            parent = self.name("superclass name")
            if parent.text == name.text:
                self.report(parent, "A class can't inherit from itself.")
            superclass, line = self.resolve(parent.text, parent.line), parent.line
            super_place = self.scope.add_local("super")
        self.classes.append(superclass is not None)
        self.expect("{", "before class body")
        methods = []
        while not self.sees("}") and self.current.kind is not Kind.END:
            method = self.name("method name").text
            role = Role.INITIALIZER if method == "init" else Role.METHOD
            methods.append(self.function(method, role))
        self.expect("}", "after class body")
        self.classes.pop()
        self.scope.blocks.pop()
        return Declare(place, tree.MakeClass(name.text, methods, superclass, super_place, line))

    def function(self, name: str, role: Role) -> tree.MakeClosure:
        kind = "function" if role is Role.FUNCTION else "method"
        outer, scope = self.scope, Scope(role, self.scope)
        self.scope = scope
        scope.blocks.append({})
        scope.add_local("" if role is Role.FUNCTION else "this")
        self.expect("(", f"after {kind} name")
        arity = 0
        while self.accept(",") if arity else not self.sees(")"):
            if arity >= MOST_ARGUMENTS:
                self.report(self.current, f"Can't have more than {MOST_ARGUMENTS} parameters.")
            self.declare(self.name("parameter name"))
            arity += 1
        self.expect(")", "after parameters")
        parameters = list(scope.blocks[0].values())
        self.expect("{", f"before {kind} body")
        body = self.declarations()
        self.expect("}", "after block")
        if role is Role.INITIALIZER:
            body.append(Return(parameters[0]))
        self.scope = outer
        captured = [local.slot for local in parameters if local.is_captured]
        function = Function(name, arity, scope.frame_size, Block(body), captured)
        return tree.MakeClosure(function, scope.captures)

    def statement(self) -> Statement:
        if self.accept("for"):
            return self.for_loop()
        if self.accept("if"):
            condition, then = self.condition("'if'", "if condition"), self.statement()
            return If(condition, then, self.statement() if self.accept("else") else Block([]))
        if self.accept("while"):
            line = self.previous.line
            return While(self.condition("'while'", "condition"), self.statement(), line)
        if self.accept("print"):
            return Print(self.terminated(";", "after value"))
        if self.accept("return"):
            return self.return_statement()
        if self.accept("{"):
            self.scope.blocks.append({})
            statements = self.declarations()
            self.expect("}", "after block")
            self.scope.blocks.pop()
            return Block(statements)
        return Evaluate(self.terminated(";", "after expression"))

    def terminated(self, symbol: str, place: str) -> Expression:
        expression = self.expression()
        self.expect(symbol, place)
        return expression

    def condition(self, keyword: str, what: str) -> Expression:
        self.expect("(", f"after {keyword}")
        return self.terminated(")", f"after {what}")

    def for_loop(self) -> Statement:
        line = self.previous.line
        self.expect("(", "after 'for'")
        self.scope.blocks.append({})
        start: Statement = Block([])
        if self.accept("var"):
            start = self.variable()
        elif not self.accept(";"):
            start = Evaluate(self.terminated(";", "after expression"))
        test = (
            tree.Literal(TRUE) if self.accept(";") else self.terminated(";", "after loop condition")
        )
        step = tree.Literal(NIL) if self.accept(")") else self.terminated(")", "after for clauses")
        body = Block([self.statement(), Evaluate(step)])
        self.scope.blocks.pop()
        return Block([start, While(test, body, line)])

    def return_statement(self) -> Statement:
        keyword, role = self.previous, self.scope.role
        if role is Role.SCRIPT:
            self.report(keyword, "Can't return from top-level code.")
        if self.accept(";"):
            is_initializer = role is Role.INITIALIZER
            return Return(self.resolve("this", 0) if is_initializer else tree.Literal(NIL))
        if role is Role.INITIALIZER:
            self.report(keyword, "Can't return a value from an initializer.")
        return Return(self.terminated(";", "after return value"))

    def expression(self) -> Expression:
        target = self.binary(0)
        if not self.accept("="):
            return target
        equals, value = self.previous, self.expression()
        if isinstance(target, Place):
            return tree.Assignment(target, value)
        if isinstance(target, tree.GetProperty):
            return tree.SetProperty(target, value)
        self.report(equals, "Invalid assignment target.")
        return target

    def binary(self, level: int) -> Expression:
        if level == len(LEVELS):
            return self.unary()
        left = self.binary(level + 1)
        while any(self.sees(symbol) for symbol in LEVELS[level]):
            operator, right = self.advance(), self.binary(level + 1)
            if operator.text in ("and", "or"):
                left = tree.Logical(operator.text == "or", left, right)
            else:
                left = tree.Binary(tree.Operator(operator.text), left, right, operator.line)
        return left

    def unary(self) -> Expression:
        line = self.current.line
        if self.accept("!"):
            return tree.Not(self.unary())
        if self.accept("-"):
            return tree.Negation(self.unary(), line)
        expression = self.primary()
        while True:
            if self.accept("("):
                expression = tree.Call(expression, self.arguments())
            elif self.accept("."):
                name = self.name("property name after '.'")
                expression = tree.GetProperty(expression, name.text, name.line)
            else:
                return expression

    def arguments(self) -> Arguments:
        values: list[Expression] = []
        while self.accept(",") if values else not self.sees(")"):
            if len(values) >= MOST_ARGUMENTS:
                self.report(self.current, f"Can't have more than {MOST_ARGUMENTS} arguments.")
            values.append(self.expression())
        self.expect(")", "after arguments")
        return Arguments(values[:], self.previous.line)

    def primary(self) -> Expression:
        token = self.current
        if self.accept("("):
            return tree.Grouping(self.terminated(")", "after expression"))
        if self.accept("super"):
            return self.super_method(token)
        if self.accept("this"):
            if not self.classes:
                self.report(token, "Can't use 'this' outside of a class.")
            return tree.Grouping(self.resolve("this", token.line))
        if token.kind is Kind.NUMBER:
            return tree.Literal(Number(float(self.advance().text)))
        if token.kind is Kind.STRING:
            return tree.Literal(String(self.advance().text[1:-1]))
        if token.text in LITERALS:
            return tree.Literal(LITERALS[self.advance().text])
        if token.kind is not Kind.NAME:
            raise self.report(token, "Expect expression.")
        place = self.resolve(self.advance().text, token.line)
        if isinstance(place, Local) and not place.is_ready:
            self.report(token, "Can't read local variable in its own initializer.")
        return place

    def super_method(self, keyword: Token) -> Expression:
        self.expect(".", "after 'super'")
        name = self.name("superclass method name")
        if not self.classes:
            self.report(keyword, "Can't use 'super' outside of a class.")
        elif not self.classes[-1]:
            self.report(keyword, "Can't use 'super' in a class with no superclass.")
        superclass, receiver = self.resolve("super", name.line), self.resolve("this", name.line)
        return tree.Super(superclass, receiver, name.text, name.line)
