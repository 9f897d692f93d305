"""The original's way to test traces, on `rpython.jit.testing`."""
