"""The operating system."""

from rpython._c.calls import get_saved_errno, set_saved_errno
