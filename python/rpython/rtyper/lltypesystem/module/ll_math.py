"""C's mathematical functions, which raise nothing."""

from rpython.rtyper.lltypesystem import rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

_LIBM = ExternalCompilationInfo(includes=["math.h"], libraries=["m"])
_BY_ARITY = {1: "ceil fabs floor log log10 log1p sin cos sqrt", 2: "atan2 copysign fmod hypot pow"}

for _arity, _names in _BY_ARITY.items():
    for _name in _names.split():
        globals()["math_" + _name] = rffi.llexternal(
            _name, [rffi.DOUBLE] * _arity, rffi.DOUBLE, None, _LIBM, elidable_function=True
        )
