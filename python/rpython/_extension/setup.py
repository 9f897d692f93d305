"""Writes the Python source that runs when the extension module is imported.

`keelback-extension` gives it `Handle`, `add_class`, `add_function` and `add_constructor`, and calls
it back.
"""

from rpython._extension.interface import Export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inspect import Parameter

    from rpython._extension.interface import Interface, Type

_SOURCE = '''
import builtins, codecs, sys

binders, classes, exceptions, members = [], [], {}, {}
decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode

def bind(number, given):
    values, names = given
    count = len(values) - len(names)
    return binders[number](*values[:count], **dict(zip(names, values[count:])))

def write(data, _):
    if sys.stdout is not None:
        sys.stdout.write(decode(data))

def type_name(value, _):
    return "None" if value is None else type(value).__name__

def fail(name, message):
    cls = exceptions.get(name) or getattr(builtins, name, RuntimeError)
    arguments = [message] if message else []
    if cls is SystemExit:
        arguments = [int(message) if message.lstrip("-").isdecimal() else message]
    elif issubclass(cls, KeyError) and message:
        import ast
        try:
            arguments = [ast.literal_eval(message)]
        except (SyntaxError, ValueError):
            pass
    elif issubclass(cls, OSError) and message.startswith("[Errno "):
        import ast
        number, _, rest = message[len("[Errno "):].partition("] ")
        reason, _, path = rest.partition(": ")
        arguments = [int(number), reason] + ([ast.literal_eval(path)] if path[:1] == "'" else [])
    elif cls in (UnicodeDecodeError, UnicodeEncodeError):
        # Their own methods need details that have not crossed.
        cls = type(name, (cls,), {"__init__": Exception.__init__, "__str__": Exception.__str__})
    try:
        error = cls(*arguments)
    except TypeError:
        error = next(it for it in cls.__mro__[1:] if it.__module__ == "builtins")(message)
    raise error

def equality(cls, equal):
    return lambda self, other: equal(self, other) if isinstance(other, cls) else NotImplemented

def refuse_instance(cls, _):
    raise TypeError("%s instances are made only inside the module" % cls.__name__)

def refuse_subclass(cls, **kwargs):
    raise TypeError("a class of a compiled module cannot be extended")

def refuse_copy(self, protocol):
    raise TypeError("cannot pickle or copy a %s" % type(self).__name__)

def fill(module, _):
    if not members:
        make_members(module.__name__)
    vars(module).update(members)

def make_members(module):
    for name, base, doc in EXCEPTIONS:
        base = exceptions.get(base) or getattr(builtins, base, Exception)
        exceptions[name] = type(name, (base,), {"__module__": module, "__doc__": doc})
    for name, base, doc in CLASSES:
        cls = add_class(Handle if base is None else classes[base])
        cls.__name__ = cls.__qualname__ = name
        cls.__module__, cls.__doc__, cls.__reduce_ex__ = module, doc, refuse_copy
        classes.append(cls)
    functions = []
    for role, owner, name, title, doc, least, most, parameters, binder in EXPORTS:
        binder.__name__ = binder.__qualname__ = title
        binders.append(binder)
        cls = None if owner is None else classes[owner]
        parameters = tuple((it and sys.intern(it), is_required) for it, is_required in parameters)
        home = cls if role in RECEIVING else module
        function = add_function(name, doc, least, most, home, parameters)
        functions.append(function)
        if role == "new":
            add_constructor(cls, function)
        elif role == "get":
            setattr(cls, name, property(function))
        elif role == "set":
            setattr(cls, name, vars(cls)[name].setter(function))
        elif name == "__eq__":
            cls.__eq__ = equality(cls, function)
            cls.__hash__ = vars(cls).get("__hash__")
        elif cls:
            setattr(cls, name, staticmethod(function) if role not in RECEIVING else function)
    for cls in classes:
        cls.__init_subclass__ = classmethod(refuse_subclass)
    tables = {"function": functions, "class": classes, "exception": exceptions}
    members.update({name: tables[table][key] for name, table, key in MEMBERS}, __doc__=DOC)

RECEIVING = ("method", "get", "set")
'''


def _export(interface, export):
    # type: (Interface, Export) -> str
    def spell(parameter, _):
        # type: (Parameter, Type) -> str
        return parameter.name + ("" if parameter.default is parameter.empty else "=Handle")

    parameters = [parameter for parameter, _ in export.parameters]
    required = [it for it in parameters if it.default is it.empty]
    least, most = len(required), sum(it.kind is not it.KEYWORD_ONLY for it in parameters)
    if any(it.kind is it.KEYWORD_ONLY for it in required):
        least = most + 1
    words, values = export.signature(spell), "".join(it.name + ", " for it in parameters)
    pairs = [
        (None if it.kind is it.POSITIONAL_ONLY else it.name, it in required) for it in parameters
    ]
    owner = interface.classes.index(export.owner) if export.owner else None
    doc = export.doc.replace("\0", "").encode("utf-8", "replace").decode("utf-8")
    fields = (export.role, owner, export.name, export.title, doc, least, most, pairs)
    return "%r + (lambda %s: (%s),)" % (fields, words, values)


def _member(interface, name):
    # type: (Interface, str) -> tuple[str, str, object]
    member = interface.members[name]
    if isinstance(member, Export):
        return (name, "function", interface.exports.index(member))
    if member in interface.classes:
        return (name, "class", interface.classes.index(member))
    return (name, "exception", member.__name__)


def source(interface):
    # type: (Interface) -> str
    def base_number(cls):
        # type: (type) -> int | None
        base = interface.base_of(cls)
        return interface.classes.index(base) if base else None

    def base_name(cls):
        # type: (type) -> str
        return next(it.__name__ for it in cls.__bases__ if issubclass(it, BaseException))

    tables = {
        "DOC": interface.module.__doc__,
        "EXCEPTIONS": [(it.__name__, base_name(it), it.__doc__) for it in interface.exceptions],
        "CLASSES": [(it.__name__, base_number(it), it.__doc__) for it in interface.classes],
        "MEMBERS": [_member(interface, name) for name in interface.members],
    }
    lines = ["%s = %r" % table for table in tables.items()]
    lines.append("EXPORTS = [%s]" % ", ".join(_export(interface, it) for it in interface.exports))
    return _SOURCE + "\n".join(lines) + "\n"
