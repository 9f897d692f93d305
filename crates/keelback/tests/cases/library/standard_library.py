"""Files, queues, heaps, packed numbers and iterators in Python 3."""
# dialect: 3

import bisect
import functools
import heapq
import io
import itertools
import os
import struct
import sys
from collections import defaultdict, deque
from typing import cast

WAITING = deque([1, 2, 3])
GROUPS = defaultdict(list, a=[1])


def report(file, text):
    print("report:", text, sep="\t", file=file, flush=True)


def files(one):
    path = f"case_{os.getpid()}.tmp"
    with open(path, "w", encoding="utf-8") as file:
        print(file.write("é one\r\ntwo\rthree\n" * one), file.closed)
        report(file, "four")
        file.writelines(["five", "\n", "last"])
    with open(path) as file:
        print([file.read(3), file.readline()], [line for line in file], repr(file.read()))
    open(path, "a").write("!")
    with open(path, "rb+") as binary:
        print(binary.read(4), binary.seek(-2, 2), binary.write(b"T"), binary.read(), binary.tell())
    print(open(path, newline="").read().split("\n"), len(open(path, "rb").readlines()))
    for attempt in range(4):
        try:
            if attempt == 0:
                open(path, "x")
            elif attempt == 1:
                file.read()
            elif attempt == 2:
                open(path).write("no")
            else:
                open("no such file" * one)
        except FileExistsError:
            print("exists")
        except (OSError, ValueError) as error:
            print(error)
    os.remove(path)
    memory = io.StringIO()
    for sink in [memory, sys.stdout]:
        report(sink, "both")
    memory.seek(2)
    memory.write("P")
    print(repr(memory.read()), repr(memory.getvalue()), len(sys.argv), repr(sys.stdin.read()))
    sys.stdout.flush()
    sys.stdout.buffer.write(b"bytes\n")
    try:
        input("prompt> ")
    except EOFError as error:
        print(error)


def queues(one):
    queue = deque(range(5 * one))
    for turn in range(30):
        queue.append(queue.popleft() + turn)
        queue.appendleft(turn)
        queue.rotate(turn - 9)
    queue.remove(7)
    queue[-1] = queue.pop()
    print(queue, 7 in queue, queue[0], sum(queue), list(reversed(queue))[:2])
    recent = deque("abcd" * one, maxlen=3)
    recent.extendleft("xy")
    WAITING.append(one)
    WAITING.extend([8, 9])
    print(recent, WAITING, bool(deque()))
    counts = defaultdict(int)
    for word in ("a b a c" * one).split():
        counts[word] += 1
        GROUPS[word].append(len(counts))
    print(dict(counts), dict(GROUPS), defaultdict(lambda: "none")[one])


def algorithms(one):
    heap = [(n * 37 % 11, str(n)) for n in range(9 * one)]
    heapq.heapify(heap)
    heapq.heappush(heap, (3, "x"))
    print(heapq.heappop(heap), heapq.heappushpop(heap, (9, "y")), heap, heapq.nlargest(2, heap))
    ordered = [one, 3, 3, 8]
    bisect.insort(ordered, 4)
    print(ordered, bisect.bisect_left(ordered, 3), bisect.bisect(ordered, 3), cast(int, one))
    print(functools.reduce(lambda a, b: a * b, ordered), list(itertools.chain(ordered, (0, 1))))
    print(
        list(itertools.islice(itertools.count(one), 2, 9, 3)), list(itertools.accumulate(ordered))
    )
    print(list(itertools.product([one, 2], "ab")), cast(list[int], ordered))
    packed = struct.pack("<bH3s?xdQ", -one, 515, b"ab", True, 2.5, 7)
    print(packed, struct.unpack("<bH3s?xdQ", packed), struct.unpack_from(">if", packed, 1))
    print(struct.calcsize("bid"), struct.pack("bie", one, 2, 0.1))
    try:
        struct.pack("B", 256 * one)
    except struct.error:
        print("out of range")


def entry_point(argv):
    one = len(argv)
    files(one)
    queues(one)
    algorithms(one)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
