"""Raw structs, arrays and pointers are laid out and cast as in C."""
from __future__ import print_function

from rpython.rlib.rarithmetic import intmask, r_singlefloat, r_uint
from rpython.rlib.rawstorage import alloc_raw_storage, free_raw_storage, raw_storage_getitem, raw_storage_setitem
from rpython.rtyper.lltypesystem import llmemory, lltype, rffi

POINT = rffi.CStruct("point", ("tag", rffi.CHAR), ("x", rffi.DOUBLE), ("y", rffi.SHORT))
NODE = lltype.ForwardReference()
NODE.become(lltype.Struct("node", ("value", rffi.INT), ("next", lltype.Ptr(NODE))))
SHAPE = lltype.Struct("shape", ("kind", rffi.UCHAR), ("origin", POINT), ("sides", rffi.CFixedArray(rffi.INT, 3)), ("scale", rffi.FLOAT))
PACKET = lltype.Struct("packet", ("flag", lltype.Bool), ("items", lltype.Array(lltype.Signed)))


class Holder(object):
    def __init__(self, node):
        self.node = node


def show(label, number):
    print("%s %d" % (label, intmask(number)))


def structs():
    show("size", rffi.sizeof(POINT) * 100 + rffi.sizeof(SHAPE))
    show("offset", rffi.offsetof(POINT, "c_y") * 100 + rffi.offsetof(SHAPE, "sides"))
    with lltype.scoped_alloc(SHAPE, zero=True) as shape:
        shape.origin.c_x = 2.5
        shape.origin.c_tag = "q"
        rffi.setintfield(shape.origin, "c_y", 70000)
        shape.sides[2] = rffi.cast(rffi.INT, -7)
        shape.scale = r_singlefloat(0.1)
        print("%s %f %f" % (shape.origin.c_tag, shape.origin.c_x, float(shape.scale) * 1e9))
        show("short", rffi.getintfield(shape.origin, "c_y"))
        show("through a cast", rffi.cast(rffi.INTP, shape)[10])


def linked(count):
    head = lltype.nullptr(NODE)
    holders = []
    for value in range(count):
        node = lltype.malloc(NODE, flavor="raw")
        node.value = rffi.cast(rffi.INT, value)
        node.next = head
        head = node
        holders.append(Holder(node))
    show("same", (holders[-1].node == head) + 2 * (holders[0].node != head))
    show("as a key", {holders[1].node: 7}[holders[2].node.next] + str(head).startswith("<Ptr(node) 0x"))
    total = 0
    while head:
        total += intmask(head.value)
        done, head = head, head.next
        lltype.free(done, flavor="raw")
    show("linked", total)


def arrays(count):
    packet = lltype.malloc(PACKET, count, flavor="raw")
    packet.flag = True
    for at in range(len(packet.items)):
        packet.items[at] = at * at
    show("last", packet.items[count - 1] + packet.flag)
    lltype.free(packet, flavor="raw")
    points = lltype.malloc(rffi.CArray(POINT), 3, flavor="raw", zero=True)
    points[2].c_x = 4.0
    show("ptradd", int(rffi.ptradd(points, 2)[0].c_x))
    address = llmemory.cast_ptr_to_adr(points) + 56
    show("address", int(address.float[0]) + (address - llmemory.cast_ptr_to_adr(points)))
    lltype.free(points, flavor="raw")
    storage = alloc_raw_storage(16, zero=True)
    raw_storage_setitem(storage, 1, rffi.cast(rffi.SHORT, -2))
    raw_storage_setitem(storage, 8, 1.0)
    show("storage", raw_storage_getitem(rffi.UINT, storage, 0))
    show("bits", raw_storage_getitem(lltype.Signed, storage, 8))
    free_raw_storage(storage)


def casts(big):
    show("uchar", rffi.cast(rffi.UCHAR, big))
    show("signed char", rffi.cast(rffi.SIGNEDCHAR, big))
    show("uint", rffi.cast(rffi.UINT, -big))
    show("from float", rffi.cast(lltype.Signed, -big / 7.0))
    show("from char", rffi.cast(rffi.INT, rffi.cast(rffi.CHAR, big)))
    show("pointer", rffi.cast(lltype.Signed, rffi.cast(rffi.VOIDP, -big)))
    print("%f" % rffi.cast(lltype.Float, r_uint(-big) >> 11))


def strings():
    text = rffi.str2charp("keel back")
    text[4] = "-"
    print(rffi.charp2str(text) + rffi.charp2strn(text, 2) + rffi.charpsize2str(rffi.ptradd(text, 5), 3))
    rffi.free_charp(text)
    words = rffi.liststr2charpp(["one", "", "three"])
    print("|".join(rffi.charpp2liststr(words)))
    rffi.free_charpp(words)
    with rffi.scoped_alloc_buffer(8) as buffer:
        with rffi.scoped_str2charp("copied") as source:
            rffi.c_memcpy(rffi.cast(rffi.VOIDP, buffer.raw), rffi.cast(rffi.VOIDP, source), 6)
        print(buffer.str(4))
    wide = rffi.unicode2wcharp(u"a\u20acb")
    show("wide", ord(rffi.wcharp2unicode(wide)[1]))
    rffi.free_wcharp(wide)


def main(argv):
    structs()
    linked(300)
    arrays(4 + len(argv))
    casts(1000 + len(argv))
    strings()
    return 0
