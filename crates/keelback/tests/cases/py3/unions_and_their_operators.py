"""What works on a value whose type only the run knows. This needs Python 3.10."""

import sys

Value = bool | int | float | str | None


class Obj:
    def __repr__(self):
        return "obj"

    def __str__(self):
        return "an obj"


PRE = [1, True, 2.5, "ab", "c", None, 0, "", False]


def kind(v: Value) -> str:
    if isinstance(v, bool):
        return "b"
    if isinstance(v, (int, float)):
        return "n" + str(v * 2) + str(float(v))
    if type(v) is str:
        return v.upper()
    return "?"


def main(argv):
    vs = PRE + [Obj(), len(argv), argv[0][:0] + "z"]
    print(vs, [kind(v) for v in vs], [bool(v) for v in vs])
    print(
        [type(v).__name__ for v in vs],
        [type(v) is Obj for v in vs],
        [v is True for v in vs],
        [f"{v}" for v in vs],
    )
    print(
        [type(v) is type(vs[0]) for v in vs],
        [v == 1 for v in vs],
        [v != "c" for v in vs],
        vs.index("c"),
        2.5 in vs,
        vs.count(0),
    )
    names = {int: "i", str: "s", Obj: "o"}
    print(
        [names.get(type(v), "-") for v in vs if v is not None], [hasattr(v, "__len__") for v in vs]
    )
    print(int(vs[3], 16), round(vs[2]), sum(vs[:0]), sum(vs[:3]))
    d = {}
    for v in vs:
        d[v] = d.get(v, 0) + 1
    print(d, d[1], d["ab"], 7 in d, len(set(vs)))
    for a in PRE:
        for b in PRE:
            for op in [
                lambda x, y: x + y,
                lambda x, y: x * y,
                lambda x, y: x <= y,
                lambda x, y: x == y,
                lambda x, y: x - y,
                lambda x, y: x or y,
                lambda x, y: type(x) is type(y) and x == y,
                lambda x, y: x & y,
                lambda x, y: x // y,
            ]:
                try:
                    print(repr(op(a, b)), end=" ")
                except TypeError:
                    print("T", end=" ")
                except ZeroDivisionError:
                    print("Z", end=" ")
        print()
    print(
        vs[3].upper(),
        -vs[2],
        int(vs[2]),
        "x" + vs[3],
        1 + vs[0],
        "abc"[vs[0]],
        f"{vs[2]:.2f}",
        sorted(PRE[:3]),
        max(PRE[:3]),
        "a" < vs[3],
    )


if __name__ == "__main__":
    main(sys.argv)
