"""The less common methods of strings and numbers, and more of `math` and `struct`."""
import math
import struct
import sys

HEADER = struct.Struct("<HQ")
ROT = str.maketrans("abc", "bca", "!")


def main(argv):
    one = len(argv)
    text = "Straße cab!\tend" * one
    print(text.casefold(), text.expandtabs(4), text.translate(ROT), text.translate(str.maketrans({"a": "AA", "b": None})))
    print([(it.isnumeric(), it.isidentifier(), it.istitle(), it.isprintable()) for it in ["½", "_x1", "Ab Cd", "1a\n"]])
    print(sorted(text.split(), key=str.lower), list(map(str.upper, text.split())), text.startswith(tuple(["x", "St"])))
    print("{0[1]} {1.denominator} {name[k]}".format([one, 2], Ratio(), name={"k": "v"}))
    data = bytes.fromhex("00ff 10" * one)
    array = bytearray(b"a,b" * one)
    array.insert(0, 65)
    print(data, data.hex(":"), array.split(b","), array.upper(), array.find(b"b"), array.hex(), array < b"B", array.copy())
    print((258 * one).to_bytes(4, "little"), (-2 * one).to_bytes(2, "big", signed=True), int.from_bytes(data, "big"), int.from_bytes(data[1:], "big", signed=True))
    print(pow(3 * one, -1, 7), (2 * one) ** -1, (0.75 * one).as_integer_ratio(), callable(main), callable(one))
    for number in [7 * one, 2.5]:
        print(float(number), divmod(number, 2), round(number, 1), int(number))
    tenths = [0.1 * one] * 10
    print(sum(tenths), math.fsum(tenths), math.fsum([1e100, 1.0 * one, -1e100]), math.prod(range(1, 6)), math.isclose(sum(tenths), 1))
    print(math.gcd(12, 18 * one, 8), math.lcm(4, 6 * one), math.comb(60, 30 * one), math.perm(5, 2 * one), math.remainder(7 * one, 2))
    print([math.hypot(n * 1.1, 0.7) for n in range(12)], math.hypot(one, 2, 2), math.dist((0, 0.5), (3 * one, 4)))
    packed = HEADER.pack(one, 2**40)
    print(packed, HEADER.size, HEADER.unpack(packed), list(struct.iter_unpack("<h", data + b"\0")), struct.pack("<3B", *data))
    print(struct.unpack("<Q", b"\xff" * 8 * one), struct.Struct(">h").unpack_from(data, offset=1))
    try:
        struct.pack("B", 256 * one)
    except struct.error as error:
        print(error)


class Ratio:
    denominator = 3


if __name__ == "__main__":
    main(sys.argv)
