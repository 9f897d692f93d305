"""Paths. In a built program `os.path` works as well."""

import os

sep = os.sep
altsep = os.altsep
risabs = os.path.isabs
risdir = os.path.isdir
rnormpath = os.path.normpath
rjoin = os.path.join


def rabspath(path):
    # type: (str) -> str
    """The path as it is, if there is no current folder."""
    try:
        return os.path.abspath(path)
    except OSError:
        return path


def rsplitdrive(path):
    # type: (str) -> tuple[str, str]
    return "", path
