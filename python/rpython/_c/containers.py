"""Structs, arrays and functions, laid out as C lays them out, and the pointers to them."""

from __future__ import absolute_import

from rpython._c.intrinsics import address_in, is_pointer, make_pointer, misuse, raw_load, raw_store
from rpython._c.scalars import LowLevelType, Void, word_of
from rpython._prelude.intrinsics import generic_on, inline, memo, we_are_translated
from rpython.rlib.rarithmetic import intmask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
WORD = 8


def aligned(offset, alignment):
    # type: (int, int) -> int
    return -(-offset // alignment) * alignment


class ContainerType(LowLevelType):
    """Never a value: where one is a field or an item, reading it gives a pointer to it."""

    _gckind = "raw"
    _hints = {}  # type: dict[str, Any]
    # The array of unknown length that it ends in, and its offset.
    tail = None  # type: Any
    tail_offset = 0

    @property
    def pointer(self):
        # type: () -> Ptr
        return Ptr(self).canonical

    @property
    def c_name(self):
        # type: () -> str
        """As far as the program's headers know it."""
        if self._hints.get("external") != "C":
            return "void"
        name = self._hints.get("c_name", self.spelling)
        return name if self._hints.get("typedef") else "struct " + name

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return make_pointer(self.pointer, intmask(address + offset))

    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        misuse("a nested struct or array cannot be assigned whole: use `rffi.structcopy`")


class Field(object):
    def __init__(self, of_type, offset):
        # type: (Any, int) -> None
        self.type = of_type
        self.offset = offset

    def _freeze_(self):
        # type: () -> bool
        return True


class Struct(ContainerType):
    """The hints may give a `layout`, as (size, alignment, offsets), or make it a `union`."""

    def __init__(self, name, *fields, **options):
        # type: (str, *tuple[str, Any], **Any) -> None
        self.spelling = self._name = name
        self._hints = dict(options.get("hints") or {})
        self._names = tuple(name for name, _ in fields)
        self._flds = dict(fields)
        if len(self._flds) != len(fields):
            raise TypeError("%s has two fields of one name" % name)
        if any(getattr(field, "tail", None) for _, field in fields[:-1]):
            raise TypeError("only the last field of %s may be of unknown length" % name)
        self._options = options

    def __getattr__(self, name):
        # type: (str) -> Any
        """A field's type, one of the `adtmeths`, or part of the layout. That is worked out late,
        since a field may be opaque or not yet defined."""
        if name in ("size", "alignment", "fields"):
            self._lay_out()
            return vars(self)[name]
        for known in (vars(self).get("_flds"), vars(self).get("_options", {}).get("adtmeths")):
            if known and name in known:
                return known[name]
        raise AttributeError("the struct has no field %s" % name)

    def _lay_out(self):
        # type: () -> None
        types = [self._flds[name] for name in self._names]
        size, alignment, offsets = 0, 1, []
        for field in types:
            offset = 0 if self._hints.get("union") else aligned(size, field.alignment)
            offsets.append(offset)
            size = max(size, offset + (0 if field is Void else field.size))
            alignment = max(alignment, field.alignment)
        computed = aligned(size, alignment), alignment, offsets
        self.size, self.alignment, offsets = self._hints.get("layout", computed)
        self.fields = dict(zip(self._names, map(Field, types, offsets)))

    @property
    def tail(self):
        # type: () -> Any
        return getattr(self._flds[self._names[-1]], "tail", None) if self._names else None

    @property
    def tail_offset(self):  # type: ignore[override]
        # type: () -> int
        last = self.fields[self._names[-1]]
        return last.offset + last.type.tail_offset

    def key(self, depth):
        # type: (int) -> object
        if depth <= 0:
            return self._name
        return self._name, tuple((name, self._flds[name].key(depth)) for name in self._names)

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        return [
            field.offset + offset
            for field in (self.fields[name] for name in self._names)
            for offset in field.type.pointer_offsets(
                size - field.offset if getattr(field.type, "tail", None) else field.type.size
            )
        ]


class Array(ContainerType):
    """Its length comes first, in a word, unless the hints say `nolength`."""

    length = None  # type: int | None

    def __init__(self, *item, **options):
        # type: (*Any, **Any) -> None
        is_one = len(item) == 1 and isinstance(item[0], LowLevelType)
        self.OF = item[0] if is_one else Struct("<arrayitem>", *item)  # type: Any
        if getattr(self.OF, "tail", None):
            raise TypeError("the items of an array cannot be of unknown length")
        self._hints = dict(options.get("hints") or {})
        self.has_header = not self._hints.get("nolength")

    @property
    def spelling(self):  # type: ignore[override]
        # type: () -> str
        return "%s[%s]" % (self.OF, "length" if self.has_header else self.length or "")

    @property
    def c_name(self):
        # type: () -> str
        return "void" if self.has_header or self._hints.get("render_as_void") else self.OF.c_name

    @property
    def tail(self):
        # type: () -> Any
        return self if self.length is None else None

    @property
    def alignment(self):
        # type: () -> int
        return max(self.OF.alignment, WORD if self.has_header else 1)

    @property
    def start(self):
        # type: () -> int
        return self.alignment if self.has_header else 0

    @property
    def size(self):
        # type: () -> int
        return self.start + self.OF.size * (self.length or 0)

    def key(self, depth):
        # type: (int) -> object
        return self.OF.key(depth), self.has_header, self.length

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        step = self.OF.size
        inner = self.OF.pointer_offsets(step)
        starts = range(self.start, size - step + 1, step) if inner else []
        return [start + offset for start in starts for offset in inner]


class FixedSizeArray(Array):
    def __init__(self, OF, length, **options):
        # type: (Any, int, **Any) -> None
        Array.__init__(self, OF, **options)
        self.has_header = False
        self.length = length


class OpaqueType(ContainerType):
    """Its size is known only if the hints have a `getsize`, which gives it."""

    alignment = WORD

    def __init__(self, tag, hints=None):
        # type: (str, dict[str, Any] | None) -> None
        self.spelling = self.tag = tag
        self._hints = dict(hints or {})

    @property
    def size(self):
        # type: () -> int
        if "getsize" not in self._hints:
            raise TypeError("the size of %s is unknown" % self.tag)
        if "size" not in self._hints:
            self._hints["size"] = self._hints["getsize"]()
        return self._hints["size"]


class FuncType(ContainerType):
    def __init__(self, args, result, abi=None):
        # type: (Any, Any, object) -> None
        if any(isinstance(it, ContainerType) for it in list(args) + [result]):
            raise TypeError("a C function takes and gives numbers and pointers alone")
        self.ARGS = tuple(args)
        self.RESULT = result
        self._caller = None  # type: Any

    @property
    def spelling(self):  # type: ignore[override]
        # type: () -> str
        return "%s(%s)" % (self.RESULT, ", ".join(map(str, self.ARGS)))

    @property
    def caller(self):
        # type: () -> Any
        """A function that takes a pointer to such a function, and then its arguments."""
        from rpython._c import calls, glue

        if self._caller is None:
            function = glue.Indirect("function", (self.pointer,) + self.ARGS, self.RESULT)
            self._caller = calls.caller_of(function)
        return self._caller

    def key(self, depth):
        # type: (int) -> object
        return tuple(it.key(depth) for it in self.ARGS), self.RESULT.key(depth)


class ForwardReference(ContainerType):
    spelling = "ForwardReference"

    def key(self, depth):
        # type: (int) -> object
        return id(self)

    def become(self, container):
        # type: (ContainerType) -> None
        self.__dict__ = container.__dict__
        self.__class__ = container.__class__  # type: ignore[assignment]


_POINTER_TYPES = {}  # type: dict[object, Ptr]


class Ptr(LowLevelType):
    size = alignment = WORD

    def __init__(self, TO):
        # type: (Any) -> None
        if not isinstance(TO, ContainerType):
            raise TypeError(
                "a pointer leads to a struct, an array or a function, not to %r" % (TO,)
            )
        self.TO = TO  # type: Any

    @staticmethod
    @memo
    def _keelback_constructor_(TO):
        # type: (Any) -> Ptr
        return Ptr(TO).canonical

    @property
    def spelling(self):  # type: ignore[override]
        # type: () -> str
        return "Ptr(%s)" % self.TO

    @property
    def c_name(self):
        # type: () -> str
        return self.TO.c_name + " *"

    def __getattr__(self, name):
        # type: (str) -> Any
        """`canonical` is the one object that stands for all equal types."""
        if name != "canonical":
            raise AttributeError("the type of a pointer has no attribute %s" % name)
        if isinstance(self.TO, ForwardReference):
            return self
        self.canonical = _POINTER_TYPES.setdefault(self.key(2), self)  # type: Any
        return self.canonical

    def key(self, depth):
        # type: (int) -> object
        return "*", self.TO.key(depth - 1)

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        return [0]

    @memo
    def _defl(self):
        # type: () -> Any
        return self.convert(0)

    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        return make_pointer(self.canonical, word_of(value))

    @inline
    @generic_on(0)
    def to_word(self, value):
        # type: (Any) -> int
        return word_of(value)

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return self.convert(raw_load(address, offset, 64, True))

    @inline
    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        if not is_pointer(value) and value is not None:
            misuse("only a pointer can be stored in a " + self.spelling)
        raw_store(address, offset, 64, word_of(value))

    @memo
    def has_field(self, name):
        # type: (str) -> bool
        return isinstance(self.TO, Struct) and name in self.TO.fields

    @memo
    def field(self, name):
        # type: (str) -> Field
        return self.TO.fields[name]

    @inline
    @generic_on(0, 2)
    def get_field(self, pointer, name):
        # type: (Any, str) -> Any
        if not self.has_field(name):
            return misuse(self.spelling + " has no field `" + name + "`")
        field = self.field(name)
        return field.type.load(address_in(pointer), field.offset)

    @inline
    @generic_on(0, 2)
    def set_field(self, pointer, name, value):
        # type: (Any, str, Any) -> None
        if not self.has_field(name):
            return misuse(self.spelling + " has no field `" + name + "`")
        field = self.field(name)
        field.type.store(address_in(pointer), field.offset, value)

    @inline
    @generic_on(0)
    def _offset(self, pointer, index):
        # type: (Any, int) -> int
        array = self.TO
        if not isinstance(array, Array):
            return misuse(self.spelling + " cannot be indexed")
        if not we_are_translated() and (array.has_header or array.length is not None):
            if not 0 <= index < self.length(pointer):
                raise IndexError("raw array index out of range")
        return intmask(array.start + intmask(index) * array.OF.size)

    @inline
    @generic_on(0)
    def get_item(self, pointer, index):
        # type: (Any, int) -> Any
        offset = self._offset(pointer, index)
        return self.TO.OF.load(address_in(pointer), offset)

    @inline
    @generic_on(0)
    def set_item(self, pointer, index, value):
        # type: (Any, int, Any) -> None
        offset = self._offset(pointer, index)
        self.TO.OF.store(address_in(pointer), offset, value)

    @inline
    @generic_on(0)
    def length(self, pointer):
        # type: (Any) -> int
        if isinstance(self.TO, FixedSizeArray):
            return self.TO.length or 0
        if isinstance(self.TO, Array) and self.TO.has_header:
            return intmask(raw_load(address_in(pointer), 0, 64, True))
        return misuse(self.spelling + " has no length")

    @generic_on(0)
    def add(self, pointer, other):
        # type: (Any, Any) -> Any
        return misuse("a pointer has no arithmetic: use `rffi.ptradd`")

    subtract = add
