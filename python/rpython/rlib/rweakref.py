"""Weak references."""

import weakref

ref = weakref.ref


def has_weakref_support():
    # type: () -> bool
    return True


class _Gone(object):
    pass


# A reference whose target has died. It can stand wherever a live one can.
dead_ref = ref(_Gone())
if dead_ref() is not None:
    import gc

    gc.collect()
