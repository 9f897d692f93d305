"""The sizes of C's types."""

from __future__ import absolute_import

from rpython.rtyper.tool import rffi_platform
from rpython.translator.tool.cbuild import ExternalCompilationInfo


def sizeof_c_type(name, add_source=""):
    # type: (str, str) -> int
    headers = ["stddef.h", "stdint.h", "stdio.h", "stdlib.h", "sys/types.h"]
    eci = ExternalCompilationInfo(includes=headers, post_include_bits=[add_source])
    return rffi_platform.sizeof(name, eci)
