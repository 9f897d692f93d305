"""What the original accepts, and published interpreters lean on."""

import ast
import weakref

from rpython.rlib import jit
from rpython.rlib.objectmodel import import_from_mixin, register_replacement_for, specialize
from rpython.rlib.rarithmetic import r_uint
from rpython.rlib.rweakref import dead_ref
from rpython.rtyper.lltypesystem import lltype, rffi


class Value(object):
    _attrs_ = ["never_assigned"]


class Number(Value):
    def __init__(self, value):
        self.value = value


class Word(Value):
    def __init__(self, value):
        self.value = value


class Letter(Value):
    def __init__(self, value):
        self.value = value


def size(value):
    kind = type(value)
    if kind is Number:
        return value.value
    if kind is Word:
        return len(value.value)
    if kind is Letter:
        return ord(value.value)
    return value.never_assigned


def is_three(number):
    matches = number and number.value == 3
    if matches:
        return True
    return bool(number and number.value == -3)


def remembered(table, key):
    found = False
    if key in table:
        answer = table[key]
        found = answer != "stale"
    if found:
        return answer
    return "computed"


class Storing(object):
    @jit.look_inside_iff(lambda self, values: jit.isconstant(len(values)))
    def stored(self, values):
        return [self.unwrap(value) for value in values]


class Numbers(object):
    import_from_mixin(Storing)

    def unwrap(self, value):
        return size(value)


class Words(object):
    import_from_mixin(Storing)

    def unwrap(self, value):
        return "w%d" % size(value)


class Walker(object):
    @specialize.arg(1)
    def walk(self, visit, item):
        return visit(item)

    def double(self, number):
        return 2 * number

    def shout(self, text):
        return text + "!"


def weak_references(number, word):
    numbers, words = [dead_ref, weakref.ref(number)], [dead_ref, weakref.ref(word)]
    print int(numbers[0]() is None), numbers[1]().value, words[1]().value


def where():
    return "in the host"


@register_replacement_for(where)
def where_when_built():
    return "built"


def expanded_by_a_macro():
    """Syntax that a program makes may have no line numbers."""
    tree = ast.parse("def first(): return 1\ndef second(): return 2")
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            node.lineno = 0
    scope = {}
    exec compile(tree, "<macro>", "exec") in scope
    return scope["first"], scope["second"]


first, second = expanded_by_a_macro()


def main(argv):
    values = [Number(len(argv)), Word("word"), Letter(u"a")]
    print [size(value) for value in values], Numbers().stored(values)[1], Words().stored(values)[0]
    print int(is_three(None)), int(is_three(Number(3))), int(is_three(Number(4)))
    walker = Walker()
    print walker.walk(walker.double, 4), walker.walk(walker.shout, "hey")
    number, word = Number(7), Word("seven")
    weak_references(number, word)
    print number.value, word.value
    table = {}
    table[len(table)] = "signed"
    table[r_uint(len(argv))] = "unsigned"
    print len(table), r_uint(1.5e19 * len(argv))
    print [int(letter in "0123") for letter in u"1a\u0131"]
    pointer = rffi.cast(lltype.Ptr(PAIR), 0)
    print int(bool(pointer))
    print remembered(table, 0), remembered(table, 9)
    print where(), first(), second()
    return 0


PAIR = rffi.CStruct("pair", ("left", rffi.LONG))
