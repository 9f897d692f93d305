"""The status of files and of file systems."""

import os

stat, lstat, fstat = os.stat, os.lstat, os.fstat
statvfs, fstatvfs = os.statvfs, os.fstatvfs
