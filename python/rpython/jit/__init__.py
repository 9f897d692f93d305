"""What a target tells the build about its JIT. The hints are in `rpython.rlib.jit`."""
