"""Containers that hold their own kind among numbers and strings. This needs Python 3.10."""

import sys
from typing import Union

J = Union[None, bool, int, float, str, "list[J]", "dict[str, J]"]


def dump(v: J) -> str:
    if v is None:
        return "null"
    if v is True:
        return "true"
    if v is False:
        return "false"
    if isinstance(v, str):
        return '"' + v + '"'
    if isinstance(v, list):
        return "[" + ",".join(dump(x) for x in v) + "]"
    if isinstance(v, dict):
        return "{" + ",".join(f'"{k}":{dump(x)}' for k, x in v.items()) + "}"
    return str(v)


PRE = {"p": [1, {"q": None}], "r": "s"}
Node = int | str | tuple


def ev(n: Node) -> int:
    match n:
        case int():
            return n
        case ("neg", a):
            return -ev(a)
        case ("+", a, b):
            return ev(a) + ev(b)
    raise ValueError(n)


def main(argv):
    tree: Node = ("+", len(argv), ("neg", ("+", 2, 3)))
    print(ev(tree), tree, ["%s" % it for it in [1, (2,), "three"]])
    doc: J = {"a": [1, 2.5, "x", None, True], "b": {"c": len(argv)}, "pre": PRE}
    alias = doc["a"]
    alias.append("more")
    alias += [7]
    alias[0] = False
    doc["b"]["d"] = [[]]
    print(dict(doc["b"]))
    print(
        dump(doc),
        doc,
        len(alias),
        "c" in doc["b"],
        [x for x in alias],
        alias is doc["a"],
        doc["a"] == alias,
    )


if __name__ == "__main__":
    main(sys.argv)
