"""A 64-bit mask keeps Python's result, and arithmetic that leaves its range stops loudly."""

MASK = 0xFFFF_FFFF_FFFF_FFFF


def fnv(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = ((value ^ byte) * 0x100000001B3) & MASK
    return value


def main(argv):
    one = len(argv)
    value = fnv(b"keelback" * one)
    print(value, value >> 60, value % 1000, (value & 0xFF) - 300, -one & MASK, ~value & MASK, f"{value:x}")
    print((value << 9 | value >> 55) & MASK, value // 2 + 5, value > one, (value & MASK) - one)
    print((-one & MASK) + one)  # stops: OverflowError
    return 0
