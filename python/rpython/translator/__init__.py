"""What a target sees of the build."""

import os

# A folder to name in `include_dirs`. C finds `src/precommondefs.h` with or without it.
cdir = os.path.dirname(os.path.abspath(__file__))
