"""`late_failure MISTAKE [handled]` makes a mistake late in a hot loop."""
import os
import sys

from rpython.rlib.jit import JitDriver
from rpython.rlib.rstring import StringBuilder
from rpython.rlib.unroll import unrolling_iterable

TURNS = 3000


class Node(object):
    def __init__(self, following):
        self.following = following
        self.number = 1

    def peek(self):
        return self.number


class State(object):
    def __init__(self):
        self.numbers = [1, 2, 3]
        self.nodes = [Node(None), None]
        self.lists = [[1], None]
        self.text = "abc"


def make_program(sees_checks):
    """Each has its own copy of every function, since a handler changes what a check does."""

    def item(state, late):
        return state.numbers[late * 3]

    def item_from_end(state, late):
        return state.numbers[-1 - late * 3]

    def item_stored(state, late):
        state.numbers[late << 61] = 1
        return 0

    def item_unused(state, late):
        state.numbers[late * 3]
        return 0

    def character(state, late):
        return ord(state.text[late * 3])

    def none_read(state, late):
        return state.nodes[late].number

    def none_written(state, late):
        state.nodes[late].number = 2
        return 0

    def none_called(state, late):
        return state.nodes[late].peek()

    def none_unused(state, late):
        state.nodes[late].following
        return 0

    def quotient(state, late):
        return 7 // (1 - late)

    def remainder_unused(state, late):
        7 % (1 - late)
        return 0

    def asserted(state, late):
        assert late == 0
        return 0

    def recursion(state, late):
        return recursion(state, late) ^ state.numbers[0] if late else 0

    def tail_recursion(state, late):
        if late == 0:
            return 0
        return tail_recursion(state, late)

    def mutual_recursion(state, late):
        return partner(state, late) if late else 0

    def partner(state, late):
        return mutual_recursion(state, late + 1)

    def unused_recursion(state, late):
        if late:
            unused_recursion(state, late)
            unused_recursion(state, late)
        return 0

    def portal_recursion(state, late):
        return loop("portal_recursion", state, TURNS - 2) + 1 if late else 0

    def many_objects(state, late):
        node = state.nodes[0]
        while late:
            node = Node(node)
            state.nodes[0] = node
        return 0 if node.following is None else node.following.number

    def long_list(state, late):
        while late:
            state.numbers.append(late)
        return 0

    def large_dict(state, late):
        table = {}
        while late:
            table[len(table)] = late
        return len(table)

    def long_string(state, late):
        builder = StringBuilder()
        while late:
            builder.append(state.text * 1000)
        return len(builder.build())

    def vast_list(state, late):
        state.lists[0] = [1] * (late << 44)
        return 0

    def vast_string(state, late):
        state.text = "a" * (late << 62)
        return 0

    def output(state, late):
        while late:
            print("%d" % late)
        return 0

    def raw_output(state, late):
        while late:
            os.write(1, b"text")
        return 0

    mistakes = unrolling_iterable(sorted(it for it in locals().items() if callable(it[1])))
    driver = JitDriver(greens=["mistake"], reds=["turn", "total", "state"])

    def loop(mistake, state, turn):
        total = 0
        while turn < TURNS:
            driver.jit_merge_point(mistake=mistake, turn=turn, total=total, state=state)
            for name, function in mistakes:
                if name == mistake:
                    total ^= function(state, turn // (TURNS - 1))
            turn += 1
        return total

    def run(mistake):
        if not sees_checks:
            return loop(mistake, State(), 0)
        try:
            loop(mistake, State(), 0)
        except IndexError:
            return say("IndexError")
        except AttributeError:
            return say("AttributeError")
        except ZeroDivisionError:
            return say("ZeroDivisionError")
        except AssertionError:
            return say("AssertionError")
        except RuntimeError:
            return say("RuntimeError")
        except EnvironmentError as error:
            return say("errno %d" % error.errno)
        return 0

    return run


def say(text):
    line = "caught %s\n" % text
    os.write(2, line.encode("ascii") if sys.version_info[0] > 2 else line)
    return 3


stopping, handled = make_program(False), make_program(True)


def main(argv):
    return handled(argv[1]) if len(argv) > 2 else stopping(argv[1])
