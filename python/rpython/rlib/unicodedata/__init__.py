"""Properties of code points. Every version's name gives the runtime's own, recent tables."""

import sys

from rpython.rlib.unicodedata import unicodedb

for _version in ("3_2", "5_2", "6_0", "6_2", "8_0", "9_0", "11_0", "12_1", "13_0", "14_0"):
    globals()["unicodedb_%s_0" % _version] = unicodedb
    sys.modules["%s.unicodedb_%s_0" % (__name__, _version)] = unicodedb
