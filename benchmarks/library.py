"""Workloads for the built-in types and `rlib`. Each argument names one; it prints a checksum."""

import os

from rpython.rlib.listsort import make_timsort_class
from rpython.rlib.rbigint import rbigint
from rpython.rlib.rstring import StringBuilder, replace
from rpython.rlib.streamio import open_file_as_stream

WORKLOADS = {}


def workload(function):
    WORKLOADS[function.__name__] = function
    return function


def scrambled(count):
    values = [0] * count
    seed = 1
    for at in range(count):
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
        values[at] = seed >> 4
    return values


def words(count):
    return ["w%x" % (value % 20011 * 7919) for value in scrambled(count)]


class Record(object):
    def __init__(self, key):
        self.key = key


@workload
def dict_dense():
    total = 0
    for _ in range(10):
        table = {}
        for key in range(500000):
            table[key] = key
        for key in range(1000000):
            total += table.get(key, 0)
    return total


@workload
def dict_sparse():
    total = 0
    keys = scrambled(200000)
    for _ in range(10):
        table = {}
        for key in keys:
            table[key] = table.get(key, 0) + 1
        for key, value in table.iteritems():
            total += key & value
        for key in keys:
            if key in table:
                del table[key]
    return total


@workload
def dict_words():
    keys = words(200000)
    table = {}
    for _ in range(30):
        for key in keys:
            table[key] = table.get(key, 0) + 1
    return len(table)


@workload
def dict_fresh_words():
    text = " ".join(words(200000))
    table = {}
    for _ in range(10):
        for key in text.split(" "):
            table[key] = table.get(key, 0) + 1
    return len(table)


@workload
def dict_small():
    keys = words(8)
    total = 0
    for turn in range(1000000):
        table = {}
        for at in range(turn & 7):
            table[keys[at]] = at
        total += table.get(keys[3], 0)
    return total


@workload
def dict_instances():
    keys = [Record(key) for key in range(5000)]
    total = 0
    for _ in range(300):
        table = {}
        for key in keys:
            table[key] = key
        for key in keys:
            total += table[key].key
    return total


@workload
def list_stack():
    total = 0
    for _ in range(3000):
        items = []
        for at in range(10000):
            items.append(at)
        while items:
            total += items.pop()
    return total


@workload
def build_chars():
    total = 0
    for _ in range(3000):
        builder = StringBuilder()
        for at in range(20000):
            builder.append(chr(97 + (at & 15)))
        total += len(builder.build())
    return total


@workload
def build_words():
    parts = words(1000)
    total = 0
    for _ in range(5000):
        builder = StringBuilder()
        for part in parts:
            builder.append(part)
            builder.append(", ")
        total += len(builder.build()) + len(" ".join(parts))
    return total


@workload
def build_formats():
    parts = words(1000)
    total = 0
    for turn in range(2000):
        for part in parts:
            total += len("%s=%d;" % (part, turn)) + len(part + "." + part[2:])
    return total


@workload
def number_text():
    total = 0
    for value in scrambled(200000):
        total += int(str(value)) + int(float("%f" % (value * 0.001)))
    return total


@workload
def search_long():
    text = " ".join(words(100000))
    total = 0
    for _ in range(20):
        total += text.find("w12345678") + text.rfind("absent") + text.count("w1") + text.find("!")
        total += len(replace(text, "w1", "one")) + len(text.upper())
    return total


@workload
def search_short():
    parts = words(1000)
    total = 0
    for _ in range(3000):
        for part in parts:
            total += part.find("a") + part.find("1f") + int(part.startswith("w1"))
            total += int(part == parts[5]) + int(part < parts[7]) + len(part.strip("w"))
    return total


NumberSort = make_timsort_class()
WordSort = make_timsort_class()
RecordSort = make_timsort_class(lt=lambda left, right: left.key < right.key)


@workload
def sort_numbers():
    values = scrambled(1500000)
    NumberSort(values).sort()
    return values[1000]


@workload
def sort_words():
    values = words(400000)
    WordSort(values).sort()
    return len(values[1000])


@workload
def sort_nearly_sorted():
    records = [Record(key) for key in range(200000)]
    for value in scrambled(60):
        for step in range(20):
            records[value * (step + 1) % len(records)] = Record((value + step) % len(records))
        RecordSort(records).sort()
    return records[1000].key


@workload
def big_small():
    number = rbigint.fromint(3).lshift(70)
    modulus = rbigint.fromint(1).lshift(127).int_sub(1)
    for turn in range(500000):
        number = number.mul(number).int_add(turn).mod(modulus)
    return number.int_and_(0xFFFF).toint()


@workload
def big_sums():
    low = high = rbigint.fromint(1)
    for _ in range(100):
        low = high = rbigint.fromint(1)
        for _ in range(20000):
            low, high = high, low.add(high)
    return high.bit_length()


@workload
def big_digits():
    """Gibbons's spigot for the digits of pi."""
    q, r, t = rbigint.fromint(1), rbigint.fromint(0), rbigint.fromint(1)
    total = k = 0
    while k < 9000:
        k += 1
        r = r.add(q.lshift(1)).int_mul(2 * k + 1)
        q, t = q.int_mul(k), t.int_mul(2 * k + 1)
        digit = q.int_mul(3).add(r).floordiv(t)
        if digit.eq(q.int_mul(4).add(r).floordiv(t)):
            total += digit.toint()
            r, q = r.sub(t.mul(digit)).int_mul(10), q.int_mul(10)
    return total


@workload
def big_huge():
    number = rbigint.fromint(7).int_pow(200000)
    return len(number.mul(number.int_add(1)).floordiv(number.int_sub(1)).str())


@workload
def file_lines():
    path = "lines_%d.tmp" % os.getpid()
    lines = [word + " and some more text\n" for word in words(1000)]
    stream = open_file_as_stream(path, "w")
    for _ in range(2000):
        for line in lines:
            stream.write(line)
    stream.close()
    stream = open_file_as_stream(path, "r")
    total = 0
    while stream.readline():
        total += 1
    stream.close()
    os.unlink(path)
    return total


@workload
def file_blocks():
    path = "blocks_%d.tmp" % os.getpid()
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    os.unlink(path)
    block = "x" * 65536
    total = 0
    for _ in range(100):
        os.lseek(descriptor, 0, 0)
        for _ in range(32):
            os.write(descriptor, block)
        for size in [4096, 65536]:
            os.lseek(descriptor, 0, 0)
            while os.read(descriptor, size):
                total += 1
    return total


def entry_point(argv):
    for name in argv[1:]:
        print(WORKLOADS[name]())
    return 0


def target(driver, args):
    return entry_point, None
