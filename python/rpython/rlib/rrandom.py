"""Matsumoto and Nishimura's Mersenne Twister, MT19937, which Python's `random` also uses."""

from rpython.rlib.rarithmetic import intmask, r_uint

N = 624
M = 397
MASK_32 = 0xFFFFFFFF


def _scrambled(word, factor):
    # type: (int, int) -> int
    return intmask((word ^ word >> 30) * factor)


class Random(object):
    def __init__(self, seed=r_uint(0)):
        # type: (int) -> None
        self.state = [r_uint(0)] * N
        self.index = 0
        self.init_genrand(seed)

    def _word(self, at):
        # type: (int) -> int
        return intmask(self.state[at])

    def _set(self, at, word):
        # type: (int, int) -> None
        self.state[at] = r_uint(word & MASK_32)

    def init_genrand(self, seed):
        # type: (int) -> None
        self._set(0, intmask(seed))
        for at in range(1, N):
            self._set(at, _scrambled(self._word(at - 1), 1812433253) + at)
        self.index = N

    def init_by_array(self, key):
        # type: (list[int]) -> None
        self.init_genrand(r_uint(19650218))
        at = 1
        for turn in range(max(N, len(key))):
            place = turn % len(key)
            at = self._stir(at, 1664525, (intmask(key[place]) & MASK_32) + place)
        for _ in range(N - 1):
            at = self._stir(at, 1566083941, -at)
        self._set(0, 0x80000000)

    def _stir(self, at, factor, addend):
        # type: (int, int, int) -> int
        self._set(at, (self._word(at) ^ _scrambled(self._word(at - 1), factor)) + addend)
        if at + 1 < N:
            return at + 1
        self.state[0] = self.state[at]
        return 1

    def _twist(self):
        # type: () -> None
        for at in range(N):
            joined = self._word(at) & 0x80000000 | self._word((at + 1) % N) & 0x7FFFFFFF
            self._set(at, self._word((at + M) % N) ^ joined >> 1 ^ -(joined & 1) & 0x9908B0DF)
        self.index = 0

    def genrand32(self):
        # type: () -> int
        if self.index >= N:
            self._twist()
        word = self._word(self.index)
        self.index += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return r_uint(word ^ word >> 18)

    def random(self):
        # type: () -> float
        high = intmask(self.genrand32()) >> 5
        low = intmask(self.genrand32()) >> 6
        return (high << 26 | low) / 2.0**53

    def jumpahead(self, n):
        # type: (int) -> None
        """Moves to a state far from this one, as Python 2's `random` does."""
        for at in range(N - 1, 1, -1):
            other = intmask(n % at)
            self.state[at], self.state[other] = self.state[other], self.state[at]
        for at in range(N):
            self._set(at, self._word(at) + at + 1)
        self.index = N
