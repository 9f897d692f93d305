"""A string of a known size that is written in any order."""

from rpython.rlib.buffer import ByteBuffer


class MutableStringBuffer(ByteBuffer):
    def finish(self):
        # type: () -> bytes
        return bytes(self.data)
