"""The original's binary log of the JIT, which is not supported. `PYPYLOG` writes a text log."""

from rpython.rlib.rjitlog.rjitlog import JitlogError as JitlogError
from rpython.rlib.rjitlog.rjitlog import disable_jitlog as disable_jitlog
from rpython.rlib.rjitlog.rjitlog import enable_jitlog as enable_jitlog
