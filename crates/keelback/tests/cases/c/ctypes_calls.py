"""Calls into a `CDLL`, and back out of it."""
# dialect: 3
import ctypes
import errno
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_double, c_float, c_int, c_long, c_size_t, c_void_p, sizeof

libc = CDLL("libc.so.6", use_errno=True)
libm = CDLL("libm.so.6")


class Division(Structure):
    _fields_ = [("quot", c_long), ("rem", c_long)]


class Complex(Structure):
    _fields_ = [("real", c_double), ("imag", c_double)]


Compare = CFUNCTYPE(c_int, POINTER(c_int), POINTER(c_int))


class Sorter(Structure):
    _fields_ = [("compare", Compare)]


def declare(function, result, *params):
    function.restype, function.argtypes = result, params
    return function


strlen = declare(libc.strlen, c_size_t, c_char_p)
declare(libc.strchr, c_char_p, c_char_p, c_int)
declare(libc.ldiv, Division, c_long, c_long)
declare(libc.qsort, None, c_void_p, c_size_t, c_size_t, Compare)
declare(libc.snprintf, c_int, c_char_p, c_size_t, c_char_p)
declare(libc.calloc, POINTER(c_long), c_size_t, c_size_t)
declare(libc.free, None, c_void_p)
declare(libm.frexp, c_double, c_double, POINTER(c_int))
declare(libm.powf, c_float, c_float, c_float)
declare(libm.cabs, c_double, Complex)


@Compare
def ascending(left, right):
    return left[0] - right[0]


def descending(left, right):
    return right.contents.value - left.contents.value


def main(argv):
    print(strlen(b"four" * len(argv)) - 5, libc.strchr(b"key=value", ord("=")), libc.strchr(b"", 1), libc.abs(-3))
    exponent = c_int()
    print(libm.frexp(48, byref(exponent)), exponent.value, libm.powf(1.5, 2), libm.cabs(Complex(3, 4)))
    division = libc.ldiv(-17, 5)
    print(division.quot, division.rem, libc.close(-1), ctypes.get_errno() == errno.EBADF)
    text = ctypes.create_string_buffer(32)
    print(libc.snprintf(text, 32, b"%s %d %.1f", b"a", 7, c_double(2.25)), text.value)
    block = libc.calloc(4, 8)
    block[3] = -1
    print(block[:4])
    libc.free(block)

    numbers = (c_int * 5)(3, -1, 4, 1, 5)
    libc.qsort(numbers, len(numbers), sizeof(c_int), ascending)
    print(list(numbers))
    sorter = Sorter(Compare(descending))
    libc.qsort(numbers, len(numbers), sizeof(c_int), sorter.compare)
    print(list(numbers), sorter.compare(byref(exponent), c_int(1)), bool(Sorter().compare))
    return 0
