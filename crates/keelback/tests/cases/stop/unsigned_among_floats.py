# dialect: 3
from rpython.rlib.rarithmetic import r_uint


def or_half(number, is_wanted):
    return number if is_wanted else 0.5  # stops: OverflowError


def main(argv):
    print(or_half(r_uint(len(argv)), bool(argv)))
    print(or_half(r_uint(-len(argv)), bool(argv)))
    return 0
