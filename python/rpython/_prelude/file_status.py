"""What `os.stat` gives, and the `stat` module."""

import stat

from rpython._prelude.intrinsics import check, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

_INDEXED_FIELDS = 10


class StatResult(object):
    def __init__(self, words):
        # type: (bytes) -> None
        """Takes the fields that have an index, the nanoseconds of the three times, and the rest."""
        self.words = words
        self.st_mode = self[0]
        self.st_ino = self[1]
        self.st_dev = self[2]
        self.st_nlink = self[3]
        self.st_uid = self[4]
        self.st_gid = self[5]
        self.st_size = self[6]
        self.st_atime = self[7] + native("bytes_word", words, 10) * 1e-9
        self.st_mtime = self[8] + native("bytes_word", words, 11) * 1e-9
        self.st_ctime = self[9] + native("bytes_word", words, 12) * 1e-9
        self.st_rdev = native("bytes_word", words, 13)
        self.st_blksize = native("bytes_word", words, 14)
        self.st_blocks = native("bytes_word", words, 15)

    def __getitem__(self, index):
        # type: (int) -> int
        check(-_INDEXED_FIELDS <= index < _INDEXED_FIELDS, "index")
        return native("bytes_word", self.words, index % _INDEXED_FIELDS)


def call_S_IFMT(mode):
    # type: (int) -> int
    return mode & 0o170000


def call_S_IMODE(mode):
    # type: (int) -> int
    return mode & 0o7777


def _type_test(file_type):
    # type: (int) -> Callable[[int], bool]
    def has_type(mode):
        # type: (int) -> bool
        return call_S_IFMT(mode) == file_type

    return has_type


call_S_ISBLK = _type_test(stat.S_IFBLK)
call_S_ISCHR = _type_test(stat.S_IFCHR)
call_S_ISDIR = _type_test(stat.S_IFDIR)
call_S_ISFIFO = _type_test(stat.S_IFIFO)
call_S_ISLNK = _type_test(stat.S_IFLNK)
call_S_ISREG = _type_test(stat.S_IFREG)
call_S_ISSOCK = _type_test(stat.S_IFSOCK)
