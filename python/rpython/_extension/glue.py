"""Writes the program's entry point, which serves one call from CPython.

Each type gets its own converters. A list or dict argument is copied once however often it occurs,
and if the call changes the copy, the original gets its contents. That takes tables, which a call
does without if only one list or dict crosses in it.
"""

from rpython._extension.interface import SCALARS, is_mutable, spelling
from rpython._prelude import boundary, intrinsics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from rpython._extension.interface import Export, Interface, Type

_TO = {
    "optional": """
def to_{n}(address, place):
    return None if has_kind(address, NONE) else {to[0]}(address, place)
""",
    "tuple": """
def to_{n}(address, place):
    if not has_kind(address, TUPLE) or native("py_tuple_length", address) != {count}:
        refuse(address, place, {spelling!r})
    return ({items})
""",
    "long_tuple": """
def to_{n}(address, place):
    require(address, TUPLE, place, {spelling!r})
    count = native("py_tuple_length", address)
    return tuple([{to[0]}(native("py_tuple_item", address, i), place) for i in range(count)])
""",
    "list": """
def read_{n}(address, place):
    count = native("py_list_length", address)
    copy = [{to[0]}(native("py_list_item", address, i), place) for i in range(count)]
    return copy, copy[:]

def has_changed_{n}(copy, before):
    if len(copy) != len(before):
        return True
    for i in range(len(copy)):
        if not {same[0]}(copy[i], before[i]):
            return True
    return False
""",
    "dict": """
def read_{n}(address, place):
    copy = {{}}
    position = native("py_dict_next", address, 0)
    while position:
        key, value = dict_entry()
        copied_key = {to[0]}(key, place)
        copy[copied_key] = {to[1]}(value, place)
        position = native("py_dict_next", address, position)
    return copy, columns(copy)

def has_changed_{n}(copy, before):
    keys, values = before
    if len(copy) != len(keys):
        return True
    for i, (key, value) in enumerate(copy.items()):
        if not ({same[0]}(key, keys[i]) and {same[1]}(value, values[i])):
            return True
    return False
""",
    "class": """
def to_{n}(address, place):
    slot = native("py_handle_slot", address, {number})
    instance = slots_{root}[slot // {roots}] if slot >= 0 else None
    if not isinstance(instance, class_{number}):
        refuse(address, place, {spelling!r})
    return instance
""",
}

# `read` gives a copy, and its contents before the call.
_TO_CONTAINER = """
copies_{n} = {{}}

def to_{n}(address, place):
    require(address, {tag}, place, {spelling!r})
    if address not in copies_{n}:
        copy, before = read_{n}(address, place)
        note_copy(copy, address)
        copies_{n}[address] = (copy, before)
    return copies_{n}[address][0]

def update_{n}(address, copy, before):
    if has_changed_{n}(copy, before):
        native("py_replace", address, new_{n}(copy))

def write_back_{n}():
    for address, (copy, before) in copies_{n}.items():
        update_{n}(address, copy, before)
    copies_{n}.clear()
"""

_SOLE_CONTAINER = """\
require(address, {tag}, {place!r}, {spelling!r})
copy, before = read_{n}(address, {place!r})
a{index} = lent(copy)"""

_FROM = {
    "optional": """
@generic
def from_{n}(value):
    return native("py_none") if value is None else {back[0]}(value)
""",
    "tuple": """
@generic
def from_{n}(value):
    made = native("py_new_tuple", {count})
{stores}
    return made
""",
    "long_tuple": """
@generic
def from_{n}(value):
    made = native("py_new_tuple", len(value))
    for i, item in enumerate(value):
        native("py_set_tuple_item", made, i, {back[0]}(item))
    return made
""",
    "list": """
@generic
def new_{n}(value):
    made = native("py_new_list", len(value))
    for i in range(len(value)):
        native("py_set_list_item", made, i, {back[0]}(value[i]))
    return made
""",
    "dict": """
@generic
def new_{n}(value):
    made = native("py_new_dict")
    for key, item in value.items():
        native("py_set_dict_item", made, {back[0]}(key), {back[1]}(item))
    return made
""",
    "class": """
@generic
def from_{n}(value):
    return native("py_none") if value is None else handle_{root}(value)
""",
}

_FROM_CONTAINER = """
@generic
def from_{n}(value):
    return original_of(value) or new_{n}(value)
"""

# A slot's number also says which family of classes it is in.
_FAMILY = """
slots_{root} = []
free_{root} = []

def handle_{root}(instance):
    identity = native("unique_id", instance)
    handle = native("py_find_handle", identity)
    return handle or new_handle_{root}(instance, identity)

def new_handle_{root}(instance, identity):
    if not free_{root}:
        free_{root}.append(len(slots_{root}))
        slots_{root}.append(None)
    index = free_{root}.pop()
    slots_{root}[index] = instance
    return native("py_new_handle", {choice}, index * {roots} + {root}, identity)
"""

_RELEASE = """
        if slot % {roots} == {root}:
            slots_{root}[slot // {roots}] = None
            free_{root}.append(slot // {roots})
"""

_CASE = """
        if number == {number}:
            call_{number}()
            return 0
"""

_ENTRY = """
def release():
    while True:
        slot = native("py_take_released")
        if slot < 0:
            return
{releases}

@mark(_keelback_serves_calls_=True)
def serve(no_arguments):
    number = request()
    try:
        if {has_classes} and has_released():
            release()
        if number < 0:
            give(from_bytes(SETUP))
{cases}
    except BaseException as error:
        report(error)
    return 0
"""


class _Writer(object):
    def __init__(self, interface):
        # type: (Interface) -> None
        self.interface = interface
        self.roots = [cls for cls in interface.classes if not interface.base_of(cls)]
        self.returned_roots = {self.root_of(cls) for cls in _returned_classes(interface)}
        self.scope = dict(vars(boundary), __name__=__name__, mark=intrinsics.mark)
        self.scope.update(lent=intrinsics.lent)
        self.scope.update(("class_%d" % n, cls) for n, cls in enumerate(interface.classes))
        self.parts = []  # type: list[str]
        self.numbers = {}  # type: dict[Type, int]
        self.written = set()  # type: set[tuple[str, Type]]

    def constant(self, value):
        # type: (Any) -> str
        name = "constant_%d" % len(self.scope)
        self.scope[name] = value
        return name

    def root_of(self, cls):
        # type: (type) -> int
        base = self.interface.base_of(cls)
        return self.root_of(base) if base else self.roots.index(cls)

    def function(self, verb, kind, write):
        # type: (str, Type, Callable[[Type, dict[str, Any]], str]) -> str
        """The name of one of a type's functions, which is written the first time."""
        fields = {"n": self.numbers.setdefault(kind, len(self.numbers)), "count": len(kind) - 1}
        if (verb, kind) not in self.written:
            self.written.add((verb, kind))
            if kind[0] == "class":
                number = self.interface.classes.index(kind[1])
                fields.update(number=number, root=self.root_of(kind[1]), roots=len(self.roots))
            self.parts.append(write(kind, dict(fields, spelling=spelling(kind))))
        return "%s_%d" % (verb, fields["n"])

    def to(self, kind):
        # type: (Type) -> str
        if kind[0] in SCALARS.values():
            return "to_" + str(kind[0])
        return self.function("to", kind, self._to)

    def _to(self, kind, fields):
        # type: (Type, dict[str, Any]) -> str
        to = [self.to(part) for part in _parts(kind)]
        item = '%s(native("py_tuple_item", address, %d), place), '
        fields.update(to=to, items="".join(item % (name, i) for i, name in enumerate(to)))
        if kind[0] not in ("list", "dict"):
            return _TO[kind[0]].format(**fields)
        self.back(kind)
        same = [self.same(part) for part in kind[1:]]
        return (_TO[kind[0]] + _TO_CONTAINER).format(same=same, tag=kind[0].upper(), **fields)

    def back(self, kind):
        # type: (Type) -> str
        if kind[0] in SCALARS.values():
            return "from_" + str(kind[0])
        return self.function("from", kind, self._back)

    def _back(self, kind, fields):
        # type: (Type, dict[str, Any]) -> str
        back = [self.back(part) for part in _parts(kind)]
        store = '    native("py_set_tuple_item", made, {0}, {1}(value[{0}]))'
        stores = "\n".join(store.format(i, name) for i, name in enumerate(back))
        template = _FROM[kind[0]] + (_FROM_CONTAINER if kind[0] in ("list", "dict") else "")
        return template.format(back=back, stores=stores, **fields)

    def same(self, kind):
        # type: (Type) -> str
        return self.function("same", kind, self._same)

    def _same(self, kind, fields):
        # type: (Type, dict[str, Any]) -> str
        if kind[0] == "tuple":
            tests = ("%s(a[%d], b[%d])" % (self.same(it), i, i) for i, it in enumerate(kind[1:]))
            test = " and ".join(tests)
        elif kind[0] == "long_tuple":
            test = "len(a) == len(b) and all([%s(x, y) for x, y in zip(a, b)])" % self.same(kind[1])
        elif kind[0] == "optional":
            test = "(a is None) == (b is None) if a is None or b is None else %s(a, b)"
            test %= self.same(kind[1])
        elif kind[0] == "float":
            test = "same_float(a, b)"
        else:
            test = "a == b" if kind[0] in SCALARS.values() else "a is b"
        return "@generic\ndef same_%d(a, b):\n    return %s\n" % (fields["n"], test)

    def write_call(self, number, export):
        # type: (int, Export) -> None
        lines, arguments, sole = [], [], _sole_container(export)
        if export.has_receiver:
            convert = self.to(("class", export.owner))
            lines.append('self = %s(receiver(), %r)' % (convert, export.title))
        for index, (parameter, _) in enumerate(export.parameters):
            lines.append("address = argument(%d)" % index)
            lines += self.conversion(export, index, index == sole)
            is_named = parameter.kind is parameter.KEYWORD_ONLY
            arguments.append((parameter.name + "=" if is_named else "") + "a%d" % index)
        callee = "self." + export.name if export.has_receiver else self.constant(export.target)
        if export.role == "set":
            call = [callee + " = a0", "result = None"]
        elif export.role == "get":
            call = ["result = " + callee]
        else:
            call = ["result = %s(%s)" % (callee, ", ".join(arguments))]
        call.append("give(%s)" % self.result(export))

        copied = [it for _, kind in export.parameters for it in _containers(kind)]
        if sole is not None:
            update = "update_%d(argument(%d), copy, before)" % (self.numbers[copied[0]], sole)
            lines += _try_finally(call, [update])
        elif copied:
            cleanup = ["write_back_%d()" % self.numbers[kind] for kind in dict.fromkeys(copied)]
            lines = _try_finally(lines + call, cleanup + ["ORIGINALS.clear()"])
        else:
            lines += call
        self.parts.append("\n".join(["@out_of_line", "def call_%d():" % number] + _indent(lines)))

    def conversion(self, export, index, is_sole):
        # type: (Export, int, bool) -> list[str]
        """The statements that make an argument from `address`."""
        parameter, kind = export.parameters[index]
        place = "argument `%s` of %s()" % (parameter.name, export.title)
        value = "%s(address, %r)" % (self.to(kind), place)
        if is_sole:
            fields = {"n": self.numbers[kind], "tag": kind[0].upper(), "spelling": spelling(kind)}
            return _SOLE_CONTAINER.format(index=index, place=place, **fields).split("\n")
        if is_mutable(kind):
            tables = ["copies_%d" % self.numbers[it] for it in _containers(kind)]
            value = "lent(%s, %s)" % (value, ", ".join(tables))
        if parameter.default is not parameter.empty:
            value += " if address else " + self.default(export, parameter)
        return ["a%d = %s" % (index, value)]

    def result(self, export):
        # type: (Export) -> str
        """The expression that makes Python's object from `result`."""
        if export.role == "new":
            root = self.root_of(export.result[1])
            if root not in self.returned_roots:
                return "new_handle_%d(result, NO_IDENTITY)" % root
        choices = [
            "unchanged_str(result, a%d, argument(%d))" % (index, index)
            for index, (_, kind) in enumerate(export.parameters)
            if kind == export.result == ("str",)
        ]
        return " or ".join(choices + ["%s(result)" % self.back(export.result)])

    def default(self, export, parameter):
        # type: (Export, Any) -> str
        field = getattr(export.target, "__dataclass_fields__", {}).get(parameter.name)
        if field is not None and callable(field.default_factory):
            return self.constant(field.default_factory) + "()"
        return self.constant(parameter.default)

    def write_families(self):
        # type: () -> str
        """Gives the statements that release a slot."""
        releases = ""
        for root in range(len(self.roots)):
            family = [n for n, it in enumerate(self.interface.classes) if self.root_of(it) == root]
            tests = ["%d if isinstance(instance, class_%d) else " % (n, n) for n in family[:0:-1]]
            fields = {"root": root, "roots": len(self.roots)}
            self.parts.append(_FAMILY.format(choice="".join(tests) + str(family[0]), **fields))
            releases += _RELEASE.format(**fields)
        return releases


def _parts(kind):
    # type: (Type) -> Type
    return () if kind[0] == "class" else kind[1:]


def _containers(kind):
    # type: (Type) -> list[Type]
    inner = [it for part in _parts(kind) if is_mutable(part) for it in _containers(part)]
    return [kind] + inner if kind[0] in ("list", "dict") else inner


def _sole_container(export):
    # type: (Export) -> int | None
    """The index of a list or dict argument that is always given, and can occur nowhere else."""
    kinds = [kind for _, kind in export.parameters]
    containers = [it for kind in kinds + [export.result] for it in _containers(kind)]
    if len(containers) != 1 or containers[0] not in kinds:
        return None
    index = kinds.index(containers[0])
    parameter = export.parameters[index][0]
    return index if parameter.default is parameter.empty else None


def _classes(kind):
    # type: (Type) -> list[type]
    return [kind[1]] if kind[0] == "class" else [it for part in kind[1:] for it in _classes(part)]


def _returned_classes(interface):
    # type: (Interface) -> list[type]
    """Those whose instances can reach Python other than from their constructors."""
    kinds = [export.result for export in interface.exports if export.role != "new"]
    kinds += [kind for it in interface.exports for _, kind in it.parameters if is_mutable(kind)]
    return [cls for kind in kinds for cls in _classes(kind)]


def _try_finally(body, cleanup):
    # type: (list[str], list[str]) -> list[str]
    return ["try:"] + _indent(body) + ["finally:"] + _indent(cleanup)


def _indent(lines):
    # type: (list[str]) -> list[str]
    return ["    " + line for line in lines]


def entry_point(interface, setup):
    # type: (Interface, str) -> Callable[..., int]
    writer, cases = _Writer(interface), ""
    for number, export in enumerate(interface.exports):
        writer.write_call(number, export)
        cases += _CASE.format(number=number)
    releases = writer.write_families()
    entry = _ENTRY.format(releases=releases, cases=cases, has_classes=bool(interface.classes))
    scope = dict(writer.scope, SETUP=setup.encode("utf-8"))  # type: dict[str, Any]
    exec(compile("\n\n".join(writer.parts + [entry]), "<extension>", "exec"), scope)
    return scope["serve"]
