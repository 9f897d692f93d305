"""A folder for temporary files, which is removed when the host exits."""

import atexit
import shutil
import tempfile

import py

udir = py.path.local(tempfile.mkdtemp(prefix="usession-"))
atexit.register(shutil.rmtree, str(udir), True)
