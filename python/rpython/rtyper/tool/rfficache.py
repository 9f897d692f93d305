"""The sizes of C's types."""

from __future__ import absolute_import

from rpython.rtyper.tool import rffi_platform
from rpython.translator.tool.cbuild import ExternalCompilationInfo


def sizeof_c_type(name):
    # type: (str) -> int
    headers = ["stddef.h", "stdint.h", "stdio.h", "stdlib.h", "sys/types.h"]
    return rffi_platform.sizeof(name, ExternalCompilationInfo(includes=headers))
