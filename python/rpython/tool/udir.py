"""A folder for temporary files, which is removed when the host exits."""

import atexit
import shutil

import py

from rpython.tool._scratch import make_folder

_folder, _lifeline = make_folder("usession-")
udir = py.path.local(_folder)
atexit.register(shutil.rmtree, _folder, True)
