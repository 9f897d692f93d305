"""The little of the `py` package that RPython programs use at import time.

The original's checkout happens to supply that package. This one is last on the path, so the
published one wins where it is installed.
"""

from py import builtin as builtin
from py import code as code
from py import path as path
from py import process as process
