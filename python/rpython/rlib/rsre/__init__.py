"""Regular expressions in Python's syntax, compiled at import time and matched by backtracking."""
