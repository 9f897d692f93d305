"""Every operation on big integers, on numbers round the edges of a word."""

import sys

from rpython.rlib.rbigint import _divrem, rbigint

MAGNITUDES = [0, 1, 7, 2**63 - 1, 2**63, 2**64 - 1, 2**64, 3**90, 5**400 + 1]
NUMBERS = [rbigint.fromlong(sign * size) for size in MAGNITUDES for sign in (1, -1)]


def digest(checksum, results):
    for result in results:
        for digit in result.str():
            checksum = (checksum * 31 + ord(digit)) % 1000000007
    return checksum


def with_others(a):
    checksum = 0
    order = []
    for b in NUMBERS:
        checksum = digest(checksum, [a.add(b), a.sub(b), a.mul(b), a.and_(b), a.or_(b), a.xor(b)])
        order.append(str(a.lt(b) + 2 * a.eq(b) + 4 * a.ge(b)))
        if b.tobool():
            quotient, remainder = a.divmod(b)
            checksum = digest(checksum, [quotient, remainder, a.floordiv(b), a.mod(b), a.gcd(b)])
            checksum = digest(checksum, list(_divrem(a, b)) + [a.int_pow(65537, b)])
    for n in [-9223372036854775807 - 1, -3, 1, 64]:
        checksum = digest(checksum, [a.int_add(n), a.int_mul(n), a.int_mod(n), a.int_floordiv(n)])
        order.append(str(a.int_lt(n) + 2 * a.int_eq(n)))
    for shift in [0, 1, 63, 64, 130]:
        checksum = digest(checksum, [a.lshift(shift), a.rshift(shift), a.int_pow(shift & 7)])
    print("%d %s" % (digest(checksum, [a.neg(), a.invert(), a.abs().isqrt()]), "".join(order)))


def conversions(a):
    row = [str(a.bit_length()), str(a.bit_count()), str(a.get_sign()), str(a.digit(0))]
    row.append(str(a.toint()) if a.fits_int() else "wide")
    row.append("%x %d %.17g" % (a.uintmask(), a.hash(), a.truediv(NUMBERS[4])))
    row.append(a.hex()[:24] + " " + rbigint.fromfloat(a.tofloat()).str()[:24])
    size = a.bit_length() // 8 + 1
    back = rbigint.frombytes(a.tobytes(size, "big", True), "big", True)
    print("%s %d%d" % (" ".join(row), back.eq(a), rbigint.fromstr(a.hex()).eq(a)))


def entry_point(argv):
    for number in NUMBERS:
        with_others(number)
        conversions(number)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
