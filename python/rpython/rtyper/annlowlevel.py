"""RPython functions as C sees them."""

from rpython._c.calls import llhelper

__all__ = ["llhelper"]
