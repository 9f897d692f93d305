"""Values of every type share lists, dicts and results. This needs Python 3.10."""

from __future__ import annotations
import sys
from dataclasses import dataclass
from typing import Union


@dataclass(frozen=True)
class Sym:
    name: str

    def __repr__(self):
        return self.name


Value = Union[None, bool, int, float, str, Sym, "Proc", "list[Value]"]


class Env:
    def __init__(self, parent: Env | None = None):
        self.vars: dict[str, Value] = {}
        self.parent = parent

    def find(self, name: str) -> Value:
        if name in self.vars:
            return self.vars[name]
        if self.parent is None:
            raise NameError(name)
        return self.parent.find(name)


class Proc:
    def __init__(self, params, body, env):
        self.params, self.body, self.env = params, body, env

    def __call__(self, args):
        env = Env(self.env)
        for p, a in zip(self.params, args):
            env.vars[p.name] = a
        return ev(self.body, env)

    def __repr__(self):
        return "<proc>"


def atom(t: str) -> Value:
    if t in ("#t", "#f"):
        return t == "#t"
    if t[0] == '"':
        return t[1:-1]
    try:
        return int(t)
    except ValueError:
        try:
            return float(t)
        except ValueError:
            return Sym(t)


def read(ts: list[str]) -> Value:
    t = ts.pop(0)
    if t != "(":
        return atom(t)
    out = []
    while ts[0] != ")":
        out.append(read(ts))
    ts.pop(0)
    return out


def ev(x: Value, env: Env) -> Value:
    match x:
        case Sym(name):
            return env.find(name)
        case [Sym("quote"), v]:
            return v
        case [Sym("if"), c, a, b]:
            return ev(a if ev(c, env) is not False else b, env)
        case [Sym("def"), Sym(n), v]:
            env.vars[n] = ev(v, env)
            return None
        case [Sym("fn"), list(ps), body]:
            return Proc(ps, body, env)
        case [f, *args]:
            return ev(f, env)([ev(a, env) for a in args])
        case _:
            return x


def main(argv):
    env = Env()
    env.vars.update(
        {
            "+": lambda a: a[0] + a[1],
            "-": lambda a: a[0] - a[1],
            "*": lambda a: a[0] * a[1],
            "<": lambda a: a[0] < a[1],
            "=": lambda a: a[0] == a[1],
            "car": lambda a: a[0][0],
            "cdr": lambda a: a[0][1:],
            "len": lambda a: len(a[0]),
            "list": lambda a: a,
        }
    )
    for src in [
        "(def f (fn (n) (if (< n 2) 1 (* n (f (- n 1))))))",
        "(f 10)",
        '(+ "a" "b")',
        "(+ 1 2.5)",
        '(* "ab" 2)',
        '(cdr (list 1 #t "x" (quote (a b))))',
        "(= 1 1.0)",
        '(= 1 "1")',
        '(+ 1 "a")',
        '(+ "a" 1)',
        "(len 3)",
        '(< "a" 2)',
        "(+ (list 1) (list f))",
        "(= (list 1 2) (list 1 2))",
        "g",
        '(car "xy")',
    ]:
        try:
            print(repr(ev(read(src.replace("(", " ( ").replace(")", " ) ").split()), env)))
        except (TypeError, NameError) as e:
            print(type(e).__name__, e)


if __name__ == "__main__":
    main(sys.argv)
