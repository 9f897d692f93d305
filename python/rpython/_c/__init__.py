"""The interface to C, on which `lltype`, `rffi` and `ctypes` are built.

The compiler knows only what `intrinsics` declares: a pointer is a word with a frozen type, and a
call takes words and floats. `glue` writes the C functions that make real calls out of those, and
both a built program and an untranslated one run them.
"""
