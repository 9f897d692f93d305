"""Python's `ctypes` in a built program.

Each of its classes becomes an ordinary class whose instances hold an address and the `Owner` of
the memory there. `kinds` says how each type is read, written and passed, `members` gives the
classes their methods, `functions` makes the calls, and `prebuilt` serves objects made at import.
"""
