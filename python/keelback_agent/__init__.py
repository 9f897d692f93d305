"""The agent that imports a target and answers the compiler's questions about its live objects.

One source runs on Python 2.7 and 3. It imports only what Python has loaded at start-up or has
built in: that is fast, and leaves the program free to have its own `ast.py` or `types.py`.
"""
