"""MD5."""

import math

from rpython.rlib._digests import MASK, Digest, rotated

_SINES = [int(abs(math.sin(at + 1)) * 2**32) for at in range(64)]
_SHIFTS = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21]


class RMD5(Digest):
    START = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476]
    BIG_ENDIAN = False

    def _mix(self, words):
        # type: (list[int]) -> list[int]
        a, b, c, d = self.state
        for at in range(64):
            if at < 16:
                mixed = (b & c | ~b & d) + words[at]
            elif at < 32:
                mixed = (d & b | ~d & c) + words[(5 * at + 1) % 16]
            elif at < 48:
                mixed = (b ^ c ^ d) + words[(3 * at + 5) % 16]
            else:
                mixed = (c ^ (b | ~d)) + words[7 * at % 16]
            turned = rotated(a + mixed + _SINES[at], _SHIFTS[at // 16 * 4 + at % 4])
            a, b, c, d = d, (b + turned) & MASK, b, c
        return [a, b, c, d]


md5 = new = RMD5
digest_size = 16
