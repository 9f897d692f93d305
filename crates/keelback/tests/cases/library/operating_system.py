"""Sockets on the loopback interface, signals, maps, compression and the rarer system calls."""

import os
import sys

from rpython.rlib import rlocale, rmd5, rmmap, rpoll, rposix, rsha, rsignal, rsocket, rtime, rzlib
from rpython.rlib.unicodedata import unicodedb
from rpython.rtyper.lltypesystem import lltype


def text(data):
    return "".join([chr(code) for code in bytearray(data)])


def sockets():
    server = rsocket.RSocket()
    server.bind(rsocket.INETAddress("127.0.0.1", 0))
    server.listen(1)
    client = rsocket.RSocket(rsocket.AF_INET, rsocket.SOCK_STREAM)
    client.settimeout(30.0)
    client.connect(server.getsockname())
    descriptor, peer = server.accept()
    served = rsocket.RSocket(fd=descriptor)
    assert isinstance(peer, rsocket.INETAddress)
    print("%s %d" % (peer.get_host(), peer.eq(client.getsockname())))
    client.sendall(b"hello")
    print(rpoll.poll({descriptor: rpoll.POLLIN}, 30000)[0][1])
    print(text(served.recv(2, rsocket.MSG_PEEK) + served.recv(100)))
    print("%d" % (rpoll.select([descriptor], [descriptor], [], 0.0) == ([], [descriptor], [])))
    served.settimeout(0.01)
    try:
        served.recv(1)
    except rsocket.SocketTimeout as error:
        print(error.get_msg())
    served.close()
    # Until here, or its finalizer would close the connection.
    client.close()
    try:
        served.send(b"late")
    except rsocket.CSocketError as error:
        print(error.get_msg())
    left, right = rsocket.socketpair()
    left.send(b"pair")
    print(text(right.recv(9)) + " " + rsocket.inet_ntop(rsocket.AF_INET, b"\x7f\0\0\1"))
    left.close()


def signals():
    rsignal.pypysig_setflag(rsignal.SIGUSR1)
    print(rsignal.pypysig_poll())
    os.kill(os.getpid(), rsignal.SIGUSR1)
    ticker = rsignal.pypysig_getaddr_occurred()
    print("%d %s" % (ticker.c_value, rsignal.signal_values[rsignal.pypysig_poll()]))


def files():
    folder = "tree_%d" % os.getpid()
    os.makedirs(folder + "/inner")
    path = folder + "/inner/file"
    descriptor = rposix.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    rposix.write(descriptor, b"first\nsecond\n")
    mapping = rmmap.mmap(descriptor, 0)
    mapping.setslice(0, b"F")
    print("%s%d" % (text(mapping.readline()), mapping.find(b"con", 0, 99)))
    mapping.close()
    os.utime(path, (1.5, 20.0))
    os.fchmod(descriptor, 0o400)
    print("%d %o" % (int(os.path.getmtime(path)), os.stat(path).st_mode))
    for top, folders, names in os.walk(folder):
        print("%s %s" % (os.path.relpath(top, folder), " ".join(folders + names)))
    os.unlink(path)
    os.rmdir(folder + "/inner")
    os.rmdir(folder)
    print("%s %d" % (os.uname()[0], os.times()[0] >= 0.0))


def compression():
    data = b"".join([b"ab" * (n % 7) + b"." for n in range(30000)])
    stream = rzlib.deflateInit()
    packed = rzlib.compress(stream, data) + rzlib.compress(stream, b"", rzlib.Z_FINISH)
    rzlib.deflateEnd(stream)
    stream = rzlib.inflateInit()
    unpacked, is_finished, unused = rzlib.decompress(stream, packed + b"xy")
    rzlib.inflateEnd(stream)
    print("%d %d %d %x" % (unpacked == data, is_finished, unused, rzlib.crc32(data)))
    try:
        rzlib.decompress(rzlib.inflateInit(), b"not compressed")
    except rzlib.RZlibError as error:
        print(error.msg)
    print(rsha.new(b"abc" * 30).hexdigest() + " " + rmd5.new(b"abc" * 30).hexdigest())


def entry_point(argv):
    sockets()
    signals()
    files()
    compression()
    with lltype.scoped_alloc(rtime.TIMESPEC) as now:
        rtime.c_clock_gettime(rtime.CLOCK_REALTIME, now)
        print("%d" % (abs(now.c_tv_sec - rtime.time()) < 100.0))
    print(rlocale.setlocale(rlocale.LC_ALL, "C") + rlocale.numeric_formatting()[0])
    print(" ".join([unicodedb.category(code) for code in [65, 0xE9, 0x660, 0x20AC, 0xD800, 32]]))
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
