"""Streams, folders, paths and the environment."""

import errno
import os
import stat
import sys
import time

from rpython.rlib.streamio import open_file_as_stream

PATHS = ["", "/", "//a", "a/b/../c/", "/../x.tar.gz", ".hidden", "a//b/./.."]


def show(data):
    print(" ".join(["%x" % code for code in bytearray(data)]))


def streams(path):
    stream = open_file_as_stream(path, "w")
    for number in range(20000):
        stream.write(b"line\r\n" if number % 2 else b"x\n")
    print(stream.tell())
    stream.close()
    stream = open_file_as_stream(path, "r+", 7)
    show(stream.readline() + stream.read(3))
    stream.write(b"E")
    stream.seek(1, 0)
    show(stream.read(8))
    print("%d %d" % (stream.tell(), len(stream.readall())))
    stream.truncate(12)
    stream.close()
    stream = open_file_as_stream(path, "a")
    stream.write(b"\rend")
    stream.close()
    stream = open_file_as_stream(path, "U")
    show(stream.readline() + stream.readline() + stream.readall())
    stream.close()


def entry_point(argv):
    folder = "folder_%d" % os.getpid()
    os.mkdir(folder)
    path = os.path.join(folder, "file")
    streams(path)
    os.symlink("file", os.path.join(folder, "link"))
    print(" ".join(sorted(os.listdir(folder))))
    status = os.stat(path)
    print("%d %d %d" % (status.st_size, status[stat.ST_SIZE], stat.S_ISREG(status.st_mode)))
    print("%d" % (abs(time.time() - status.st_mtime) < 1000.0))
    print("%d %d %d" % (os.path.isdir(folder), os.path.isfile(folder), os.path.exists(path + "x")))
    print("%d" % (os.path.realpath(folder + "/link") == os.path.join(os.getcwd(), path)))
    try:
        os.rmdir(folder)
    except OSError as error:
        print("%d %s" % (error.errno == errno.ENOTEMPTY, os.strerror(errno.ENOENT)))
    os.rename(path, path + "2")
    os.remove(path + "2")
    os.unlink(folder + "/link")
    os.rmdir(folder)
    for path in PATHS:
        parts = [os.path.normpath(path), os.path.join(path, "z"), os.path.splitext(path)[1]]
        print("|".join(parts + [os.path.dirname(path), os.path.basename(path)]))
    os.environ["LIBRARY_CASE"] = "a=b"
    print("%s %s" % (os.getenv("LIBRARY_CASE"), os.environ.get("LIBRARY_CASE_UNSET", "unset")))
    del os.environ["LIBRARY_CASE"]
    print("%d" % ("LIBRARY_CASE" in os.environ))
    reading, writing = os.pipe()
    os.write(writing, b"!")
    show(os.read(reading, 9))
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
