"""Runs in a folder that has `shapes.py` built as `shapes` and as `other`."""

import contextlib
import copy
import inspect
import io
import sys
import threading

import other
import shapes


def raises(cls, function, *args, **kwargs):
    try:
        function(*args, **kwargs)
    except cls as error:
        return error
    raise AssertionError(f"{function} did not raise {cls}")


assert inspect.isbuiltin(shapes.add) and shapes.add.__doc__ == "Adds, and multiplies."
assert not hasattr(shapes, "unannotated")

assert [shapes.add(1), shapes.add(1, 2), shapes.add(b=3, a=1, times=2)] == [2, 3, 8]
assert "missing 1 required positional argument: 'a'" in str(raises(TypeError, shapes.add))
assert "unexpected keyword argument 'c'" in str(raises(TypeError, shapes.add, 1, c=2))
assert str(raises(TypeError, shapes.add, "1")) == "argument `a` of add(): expected int, got str"
raises(TypeError, shapes.add, 1, 2, 3)
raises(OverflowError, shapes.add, 1 << 64)
raises(OverflowError, shapes.add, 1 << 62, times=4)
assert shapes.add(-1, 0) == -1
assert raises(SystemExit, shapes.give_up, "no more").code == "no more"

for value in [(True, -1.0, "é\U0001f40d\ud800", b"\0\xff", None), (False, 0.5, "", b"", -7)]:
    assert repr(shapes.echo(value)) == repr(value)
raises(TypeError, shapes.echo, (True,))
rows = [()]
assert shapes.doubled((1, 2), rows=rows) == (1, 2, 1, 2) and rows == [(), ("a", "b")]
assert "multiple values" in str(raises(TypeError, shapes.add, 1, a=2))
assert shapes.count_words(["a", "b", "a"]) == {"a": 2, "b": 1}
raises(TypeError, shapes.count_words, ["a", None])

# Changes to an argument reach the caller, also when the call raises.
table = {"one": 1}
assert shapes.look_up(table, "one") == 1
assert raises(KeyError, shapes.look_up, table, "two").args == ("two",)
assert table == {"one": 1, "asked": 2}
first, second = [1, 2], [3]
rows = [first, second]
assert shapes.move_last(rows, second) is second
assert rows == [[3, 2], [1]] and rows[0] is second and rows[1] is first

square = shapes.Square(side=3)
assert isinstance(square, shapes.Shape) and (square.area(), square.is_large) == (9.0, False)
assert square.grow() is square and repr(square) == "Square(4.0)" and square.is_large
assert shapes.largest([shapes.Square.unit(), square]) is square and shapes.largest([]) is None
assert type(shapes.Square.unit()) is shapes.Square
assert isinstance(raises(shapes.ShapeError, shapes.Shape().area), ValueError)
raises(TypeError, shapes.largest, [other.Square(1.0)])
raises(TypeError, shapes.Square.area, shapes.Label("a"))
raises(TypeError, copy.copy, square)
raises(TypeError, type, "Circle", (shapes.Shape,), {})
label = shapes.Label("abc")
assert label == shapes.Label("abc") and label != "abc"
assert repr(label).startswith("Label(text='abc'")
label.size += 1
assert (label.text, label.size, len(label)) == ("abc", 13, 3)

assert shapes.Label(size=1, text="a") == shapes.Label("a", 1)
assert len(shapes.Label("a", 1, [""])) == 2
assert (shapes.Label.__module__, shapes.Label.__name__) == ("shapes", "Label")
assert shapes.Shape.__doc__ == "Something with an area."
assert "missing 1 required positional argument: 'text'" in str(raises(TypeError, shapes.Label))
raises(TypeError, shapes.Label, *range(9))
assert "made only inside" in str(raises(TypeError, shapes.Shape.__base__))

# A string that comes back unchanged is the caller's own.
text = "".join(["some", "thing"])
assert shapes.or_else(text) is text and shapes.or_else("", text) is text
assert shapes.or_else("") == "none" and shapes.upper(text) == "SOMETHING"

raises(IndexError, shapes.item, [1], 1)
raises(RecursionError, shapes.depth, 1)
with contextlib.redirect_stdout(io.StringIO()) as output:
    shapes.greet("wörld")
assert output.getvalue() == "hello wörld\n"

# Nothing that crosses is leaked.
word, counts = "".join(["un", "ique"]), []
for _ in range(2):
    for _ in range(2000):
        shapes.count_words([word])
        shapes.look_up({word: 1}, key=word)
        shapes.Square(2.0).grow()
        shapes.Label(shapes.or_else(word))
    counts.append((sys.getrefcount(word), sys.getrefcount(shapes.Square), sys.getallocatedblocks()))
assert counts[0][:2] == counts[1][:2] and counts[1][2] - counts[0][2] < 100, counts


def work(module, results):
    for n in range(300):
        results.append(module.triangle(2000 + n) == (2000 + n) * (2001 + n) // 2)
        results.append(module.count_words([str(n)] * 5) == {str(n): 5})


sys.setswitchinterval(1e-5)
results = []
threads = [threading.Thread(target=work, args=(it, results)) for it in [shapes, other] * 2]
for action in (threading.Thread.start, threading.Thread.join):
    list(map(action, threads))
assert len(results) == 2400 and all(results)

# A failure that the program cannot handle stops that module alone.
assert "in zeroes" in str(raises(MemoryError, other.zeroes, 1 << 50))
raises(RuntimeError, other.add, 1)
assert shapes.zeroes(10) == 1
print("ok")
