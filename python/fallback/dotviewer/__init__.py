"""The base class that programs take from the original's graph viewer, in order to debug with it.

This package is last on the path, so the published `dotviewer` wins where it is installed.
"""
