"""SHA-1."""

from rpython.rlib._digests import MASK, Digest, rotated


class RSHA(Digest):
    START = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0]
    BIG_ENDIAN = True

    def _mix(self, words):
        # type: (list[int]) -> list[int]
        a, b, c, d, e = self.state
        for at in range(80):
            if at >= 16:
                words.append(rotated(words[-3] ^ words[-8] ^ words[-14] ^ words[-16], 1))
            if at < 20:
                mixed = (b & c | ~b & d) + 0x5A827999
            elif 40 <= at < 60:
                mixed = (b & c | b & d | c & d) + 0x8F1BBCDC
            else:
                mixed = (b ^ c ^ d) + (0x6ED9EBA1 if at < 40 else 0xCA62C1D6)
            a, b, c, d, e = (rotated(a, 5) + mixed + e + words[at]) & MASK, a, rotated(b, 30), c, d
        return [a, b, c, d, e]


sha = new = RSHA
blocksize = 1
digest_size = digestsize = 20
