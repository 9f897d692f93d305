"""Shared libraries, opened at run time."""

from __future__ import absolute_import

from rpython._prelude.intrinsics import generic
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
DLLHANDLE = rffi.VOIDP
RTLD_LOCAL, RTLD_LAZY, RTLD_NOW, RTLD_GLOBAL = 0, 1, 2, 0x100

eci = ExternalCompilationInfo(libraries=["dl"])
c_dlopen = rffi.llexternal("dlopen", [rffi.CCHARP, rffi.INT], DLLHANDLE, compilation_info=eci)
c_dlsym = rffi.llexternal("dlsym", [DLLHANDLE, rffi.CCHARP], rffi.VOIDP, compilation_info=eci)
c_dlerror = rffi.llexternal("dlerror", [], rffi.CCHARP, compilation_info=eci)
c_dlclose = dlclose = rffi.llexternal("dlclose", [DLLHANDLE], rffi.INT, compilation_info=eci)

# In one call, since untranslated the loading of `dlerror`'s own wrapper would clear the error.
_OPEN = """
#include <dlfcn.h>
#include <string.h>
RPY_EXTERN void *kb_dlopen(const char *name, int mode, char **error) {
    void *handle = dlopen(name, mode);
    *error = handle ? 0 : strdup(dlerror());
    return handle;
}
"""
_open = rffi.llexternal(
    "kb_dlopen",
    [rffi.CCHARP, rffi.INT, rffi.VOIDPP],
    DLLHANDLE,
    compilation_info=eci.merge(ExternalCompilationInfo(separate_module_sources=[_OPEN])),
)


class DLOpenError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg

    def __str__(self):
        # type: () -> str
        return self.msg


def dlerror():
    # type: () -> str
    message = c_dlerror()
    return rffi.charp2str(message) if message else ""


@generic
def dlopen(name, mode=-1):
    # type: (Any, int) -> Any
    """A null name stands for the program itself."""
    if mode == -1:
        mode = RTLD_LOCAL
    if not mode & (RTLD_LAZY | RTLD_NOW):
        mode |= RTLD_NOW
    with lltype.scoped_alloc(rffi.VOIDPP.TO, 1) as error:
        handle = _open(name, mode, error)
        if not handle:
            message = rffi.charp2str(error[0])
            rffi.free_charp(error[0])
            raise DLOpenError(message)
        return handle


@generic
def dlsym(library, name):
    # type: (Any, Any) -> Any
    """Raises KeyError if there is no such symbol."""
    address = c_dlsym(library, name)
    if not address:
        raise KeyError(name if isinstance(name, str) else rffi.charp2str(name))
    return address
