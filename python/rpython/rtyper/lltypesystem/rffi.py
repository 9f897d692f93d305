"""C's types by their names, casts, and the functions and variables of C libraries."""

from __future__ import absolute_import

from rpython._c import calls, glue, memory
from rpython._c.calls import llhelper
from rpython._c.intrinsics import address_in, pointer_type
from rpython._c.scalars import INTEGERS
from rpython._c.strings import *  # noqa: F403
from rpython._c.strings import CCHARP
from rpython._prelude import replace_calls
from rpython._prelude.intrinsics import generic, generic_on, inline, mark, memo, we_are_translated
from rpython.rlib.rarithmetic import LONG_BIT, intmask, maxint, r_singlefloat
from rpython.rlib.unroll import SpecTag
from rpython.rtyper.lltypesystem import llmemory, lltype
from rpython.rtyper.lltypesystem.llmemory import cast_ptr_to_adr, itemoffsetof, offsetof
from rpython.translator.platform import CompilationError
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name):
        # type: (str) -> Any
        """The integer types are defined in a loop."""


RFFI_ERR_NONE = 0
RFFI_SAVE_ERRNO = glue.SAVE_ERRNO
RFFI_READSAVED_ERRNO = glue.READ_SAVED_ERRNO
RFFI_ZERO_ERRNO_BEFORE = glue.ZERO_ERRNO
RFFI_FULL_ERRNO = RFFI_ERR_ALL = RFFI_SAVE_ERRNO | RFFI_READSAVED_ERRNO
RFFI_FULL_ERRNO_ZERO = RFFI_SAVE_ERRNO | RFFI_ZERO_ERRNO_BEFORE
# There is one saved `errno`, and the rest concern Windows.
RFFI_ALT_ERRNO = RFFI_FULL_LASTERROR = RFFI_READSAVED_LASTERROR = RFFI_ERR_NONE
RFFI_SAVE_LASTERROR = RFFI_SAVE_WSALASTERROR = RFFI_ERR_NONE


@memo
def CArray(item):
    # type: (Any) -> lltype.Array
    return lltype.Array(item, hints={"nolength": True})


@memo
def CArrayPtr(item):
    # type: (Any) -> lltype.Ptr
    return lltype.Ptr(CArray(item))


CFixedArray = lltype.FixedSizeArray


def CStruct(name, *fields, **options):
    # type: (str, *tuple[str, Any], **Any) -> lltype.Struct
    """The program names each field with `c_` in front."""
    options["hints"] = dict({"external": "C", "c_name": name}, **options.get("hints") or {})
    return lltype.Struct(name, *[("c_" + field, of_type) for field, of_type in fields], **options)


def CStructPtr(*args, **options):
    # type: (*Any, **Any) -> lltype.Ptr
    return lltype.Ptr(CStruct(*args, **options))


def COpaque(name=None, ptr_typedef=None, hints=None, compilation_info=None):
    # type: (str | None, str | None, dict[str, Any] | None, Any) -> lltype.OpaqueType
    """`name` is the type in C, or else `ptr_typedef` is that of a pointer to it."""
    c_name = name or ("__typeof__(*(%s)0)" % ptr_typedef if ptr_typedef else "void")

    def getsize():
        # type: () -> int
        from rpython.rtyper.tool import rffi_platform

        return rffi_platform.sizeof(c_name, compilation_info or ExternalCompilationInfo())

    known = {"external": "C", "c_name": c_name, "typedef": True, "getsize": getsize}
    return lltype.OpaqueType(name or ptr_typedef or "opaque", dict(known, **hints or {}))


def COpaquePtr(name=None, typedef=None, **options):
    # type: (str | None, str | None, **Any) -> lltype.Ptr
    return lltype.Ptr(COpaque(name, typedef, **options))


def CCallback(args, result):
    # type: (Any, Any) -> lltype.Ptr
    return lltype.Ptr(lltype.FuncType(args, result))


CHAR, DOUBLE, FLOAT, LONGDOUBLE = lltype.Char, lltype.Float, lltype.SingleFloat, lltype.LongFloat
DOUBLEP, FLOATP, LONGDOUBLEP = CArrayPtr(DOUBLE), CArrayPtr(FLOAT), CArrayPtr(LONGDOUBLE)
INT, UINT = INTEGERS[4, True], INTEGERS[4, False]
CONST_CCHARP = CCHARP
VOIDP = CONST_VOIDP = lltype.Ptr(
    lltype.Array(CHAR, hints={"nolength": True, "render_as_void": True})
)
VOIDPP = CArrayPtr(VOIDP)
NULL = None

# As on x86-64 Linux. Each has a pointer type and a class: `INT`, `INTP` and `r_int`.
_INTEGER_NAMES = {
    (1, True): "SIGNEDCHAR INT_FAST8_T INT_LEAST8_T",
    (1, False): "UCHAR UINT_FAST8_T UINT_LEAST8_T",
    (2, True): "SHORT INT_LEAST16_T",
    (2, False): "USHORT UINT_LEAST16_T",
    (4, True): "INT INT_real INT_LEAST32_T PID_T WCHAR_T",
    (4, False): "UINT UINT_real UINT_LEAST32_T MODE_T",
    (8, True): "SIGNED LONG LONGLONG SSIZE_T INTPTR_T PTRDIFF_T TIME_T INTMAX_T INT_LEAST64_T "
    "INT_FAST16_T INT_FAST32_T INT_FAST64_T",
    (8, False): "UNSIGNED ULONG ULONGLONG SIZE_T UINTPTR_T UINTMAX_T UINT_LEAST64_T "
    "UINT_FAST16_T UINT_FAST32_T UINT_FAST64_T",
}
NUMBER_TYPES = [INTEGERS[_key] for _key in sorted(INTEGERS)]
for _key, _names in _INTEGER_NAMES.items():
    for _name in _names.split():
        globals()[_name] = INTEGERS[_key]
        globals()[_name + "P"] = CArrayPtr(INTEGERS[_key])
        globals()["r_" + _name.lower()] = INTEGERS[_key].integer_class
SIGNEDPP = CArrayPtr(CArrayPtr(lltype.Signed))


class _Platform(object):
    numbertype_to_rclass = {number: number.integer_class for number in NUMBER_TYPES}

    def inttype(self, name, c_name, signed, **options):
        # type: (str, str, bool, **Any) -> Any
        """The integer type that C calls `c_name`."""
        from rpython.rtyper.tool.rfficache import sizeof_c_type

        return INTEGERS[sizeof_c_type(c_name, **options), bool(signed)]


platform = _Platform()

cast = lltype.cast_primitive
ptradd = lltype.direct_ptradd


@memo
def sizeof(of_type):
    # type: (Any) -> int
    return of_type.size


@memo
def size_and_sign(of_type):
    # type: (Any) -> tuple[int, bool]
    """The second is whether it is unsigned."""
    return of_type.size, not getattr(of_type, "signed", True)


@inline
@generic_on(1)
def getintfield(struct, name):
    # type: (Any, str) -> int
    return intmask(getattr(struct, name))


@inline
@generic_on(1)
def setintfield(struct, name, value):
    # type: (Any, str, int) -> None
    setattr(struct, name, value)


@generic
def structcopy(target, source):
    # type: (Any, Any) -> None
    memory.copy(address_in(target), address_in(source), pointer_type(source).TO.size)


def make(struct_type, **fields):
    # type: (Any, **Any) -> Any
    struct = lltype.malloc(struct_type, flavor="raw")
    for name, value in fields.items():
        setattr(struct, name, value)
    return struct


_NOT_GIVEN = SpecTag()


@mark(_keelback_curried_=True)
@memo
def _maker(struct_type):
    # type: (Any) -> Any
    """What `make` is in a built program: a function with a parameter for each field."""
    names = struct_type._names
    lines = ["def make(%s):" % ", ".join("%s=_not_given" % name for name in names)]
    lines.append("    _struct = _malloc(_type, flavor='raw')")
    lines += ["    if {0} is not _not_given: _struct.{0} = {0}".format(name) for name in names]
    lines.append("    return _struct\n")
    scope = {"_not_given": _NOT_GIVEN, "_malloc": lltype.malloc, "_type": struct_type}
    exec(compile("\n".join(lines), "<rffi.make>", "exec"), scope)
    return generic(scope["make"])


replace_calls(make, _maker)


def llexternal(
    name,  # type: str
    args,  # type: Any
    result,  # type: Any
    _callable=None,  # type: Any
    compilation_info=None,  # type: ExternalCompilationInfo | None
    sandboxsafe=False,  # type: bool
    releasegil="auto",  # type: object
    _nowrapper=False,  # type: bool
    calling_conv=None,  # type: str | None
    elidable_function=False,  # type: bool
    macro=None,  # type: object
    random_effects_on_gcobjs="auto",  # type: object
    save_err=RFFI_ERR_NONE,  # type: int
    natural_arity=-1,  # type: int
):
    # type: (...) -> Any
    """A function that calls C's. `macro` is True, another name to call, or "value" for no call."""
    signature = lltype.FuncType(args, result)
    kind = glue.CFunction
    if macro:
        kind = glue.Expression
        passed = ["%s" for param in args if param is not lltype.Void]
        if macro != "value":
            name = "%s(%s)" % (name if macro is True else macro, ", ".join(passed))
    calls_back = not elidable_function and random_effects_on_gcobjs is not False
    function = kind(
        name, signature.ARGS, result, compilation_info, calls_back, save_err, natural_arity
    )
    call_c = calls.caller_of(function, flushes=calls_back)
    # A program can do arithmetic on these without a cast.
    widened = {INT: lltype.Signed, UINT: lltype.Unsigned}.get(result, result)
    given = result if _nowrapper else widened

    @mark(_elidable_function_=elidable_function)
    @generic
    def call(*values):
        # type: (*Any) -> Any
        if _callable is not None and not we_are_translated():
            return _callable(*values)
        return given.convert(call_c(*values))

    call.__name__ = call_c.__name__
    return call


def CExternVariable(
    of_type,  # type: Any
    name,  # type: str
    eci,  # type: ExternalCompilationInfo
    sandboxsafe=False,  # type: bool
    _nowrapper=False,  # type: bool
    c_type=None,  # type: str | None
    getter_only=False,  # type: bool
    declare_as_extern=True,  # type: bool
):
    # type: (...) -> Any
    """A function that reads a variable of C's, and one that writes it."""
    getter = glue.Expression(name, [], of_type, eci, calls_back=False)
    setter = glue.Expression(name + " = %s", [of_type], lltype.Void, eci, calls_back=False)
    if declare_as_extern and not eci.header():
        declaration = "extern %s %s;\n" % (c_type or glue.plain_name(of_type), name)
        getter.declaration = setter.declaration = declaration
    accessors = calls.caller_of(getter, flushes=False), calls.caller_of(setter, flushes=False)
    return accessors[0] if getter_only else accessors


def CConstant(c_name, of_type):
    # type: (str, Any) -> Any
    """The value of a C expression that needs no header but the usual ones."""
    headers = ["errno.h", "limits.h", "signal.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h"]
    eci = ExternalCompilationInfo(includes=headers)
    return llexternal(c_name, [], of_type, compilation_info=eci, macro="value")()


def _from_libc(name, args):
    # type: (str, Any) -> Any
    return llexternal(name, args, lltype.Void, random_effects_on_gcobjs=False)


c_memcpy = _from_libc("memcpy", [VOIDP, VOIDP, lltype.Unsigned])
c_memset = _from_libc("memset", [VOIDP, INT, lltype.Unsigned])
