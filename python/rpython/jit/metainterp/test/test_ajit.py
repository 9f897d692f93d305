"""Where some programs find the mixin."""

from rpython.jit.metainterp.test.support import LLJitMixin

__all__ = ["LLJitMixin"]
