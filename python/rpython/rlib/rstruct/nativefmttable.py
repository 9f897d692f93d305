"""The machine's own layout."""

import sys

native_is_bigendian = sys.byteorder == "big"
