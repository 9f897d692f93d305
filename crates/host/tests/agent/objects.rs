//! How the agent describes live objects.

use std::path::Path;

use keelback_host::{Host, Object, Value};

use crate::Session;

crate::tests![
    values_survive_a_round_trip,
    kinds_of_object,
    function_signatures,
    mixins_are_copied_for_each_class,
    hooks_run_only_when_asked,
    a_change_made_by_a_call_is_seen,
    a_long_chain_needs_no_recursion,
];

fn values_survive_a_round_trip(python: &Path) {
    let mut session = Session::loaded(python, "def same(x): return x\ntext = u'a\\xe9\\ud800'");
    assert_eq!(session.value("text"), Value::Text([0x61, 0xe9, 0xd800].into()));
    let same = session.value("same");
    let integers = [0, -1, 1 << 31, -(1 << 45), i64::MAX, i64::MIN].map(Value::Int);
    let others = [
        Value::None,
        Value::Bool(true),
        Value::Float((-0.0f64).to_bits()),
        Value::Bytes([0, 255].into()),
        Value::Text([0, 0x20ac, 0x1f600, 0xdc00].into()),
        same.clone(),
    ];
    for value in integers.into_iter().chain(others) {
        assert_eq!(session.host.call(&same, std::slice::from_ref(&value)), Ok(value));
    }
    let pair = [same, Value::Int(1)];
    assert_eq!(session.host.tuple(&pair), session.host.tuple(&pair));
}

fn kinds_of_object(python: &Path) {
    let source = "
import math, weakref
class Old:
    def method(self): pass
class Slotted(object):
    __slots__ = ('a', '__b', 'unset')
    def __init__(self): self.a, self.__b = 1, 2
    def __getattr__(self, name): raise KeyError(name)
class Cold(object):
    def _freeze_(self): return True
class Unrolled(object):
    def __init__(self): self._keelback_unrolled_ = [5]
class Small(int):
    _keelback_int_ = (8, False)
old, slotted, cold, unrolled, small, plain = Old(), Slotted(), Cold(), Unrolled(), Small(7), object()
old.x = 3
big, join, reference, length, integer, root = 1 << 63, 'a'.join, weakref.ref(old), len, int, object
error, pair, items = KeyError, (1, 2), [3]
";
    let mut session = Session::loaded(python, source);
    assert_eq!(session.value("small"), Value::Sized { value: 7, bits: 8, signed: false });
    let cases = [
        ("Old", "Class(Class { name: \"Old\", location: Some("),
        ("Old", "line: 3,"),
        ("Old.method", "Function("),
        ("old", "attributes: [(\"x\", Int(3))]"),
        ("old.method", "BoundMethod"),
        ("slotted", "attributes: [(\"_Slotted__b\", Int(2)), (\"a\", Int(1))]"),
        ("cold", "Frozen"),
        ("plain", "Frozen"),
        ("math", "Frozen"),
        ("unrolled", "Unrolled([Int(5)])"),
        ("big", "BigInt { low: 9223372036854775808, fits_unsigned: true }"),
        ("join", "BoundMethod"),
        ("reference", "WeakRef(Object("),
        ("length", "Builtin { name: \"len\" }"),
        ("integer", "Builtin { name: \"int\" }"),
        ("root", "Builtin { name: \"object\" }"),
        ("math.sqrt", "Builtin { name: \"math.sqrt\" }"),
        ("error", "members: [], is_builtin: true"),
        ("pair", "Tuple([Int(1), Int(2)])"),
        ("items", "List([Int(3)])"),
    ];
    for (path, expected) in cases {
        let found = format!("{:?}", session.object(path));
        assert!(found.contains(expected), "{path} is {found}");
    }
}

fn function_signatures(python: &Path) {
    let source =
        "def f(a, b=None, *rest, **named):\n  'NOT_RPYTHON'\n  yield\nf._mark_ = f.other = 1";
    let object = Session::loaded(python, source).object("f");
    let Object::Function(function) = &*object else { panic!("{object:?}") };
    let defaults: Vec<_> = function.params.iter().map(|param| param.default.clone()).collect();
    assert_eq!(defaults, [None, Some(Value::None)]);
    assert_eq!(function.star_args.as_deref(), Some("rest"));
    assert_eq!(function.star_kwargs.as_deref(), Some("named"));
    assert_eq!(function.marks, [("_mark_".into(), Value::Int(1))]);
    assert!(function.is_generator && function.not_rpython && !function.is_library);
}

fn mixins_are_copied_for_each_class(python: &Path) {
    let source = "
class Base(object):
    def shadowed(self): pass
class Mixin(object):
    _mixin_ = True
    def shared(self): pass
    def shadowed(self): pass
class Before(Mixin, Base): pass
class After(Base, Mixin): pass
after = After()
";
    let mut session = Session::loaded(python, source);
    let (before, after) = (session.object("Before"), session.object("After"));
    let (Object::Class(before), Object::Class(after)) = (&*before, &*after) else { panic!() };
    assert_eq!(before.bases, [session.value("Base").handle().unwrap()]);
    assert_eq!((before.members.len(), after.members.len()), (2, 1));
    assert_ne!(before.member("shared"), after.member("shared"));
    assert_eq!(after.member("shared"), Some(&session.value("After.shared")));
    let Object::BoundMethod { function, .. } = *session.object("after.shared") else { panic!() };
    assert_eq!(after.member("shared"), Some(&Value::Object(function)));
}

fn hooks_run_only_when_asked(python: &Path) {
    let source = "
class Cached(object):
    def _cleanup_(self): cleaned.append(1); self.cache = None
cleaned, both = [], [Cached(), Cached()]
def count(): return len(cleaned)
";
    let mut session = Session::loaded(python, source);
    let Object::List(items) = &*session.object("both") else { panic!() };
    let first = session.host.describe(items[0].handle().unwrap());
    assert!(format!("{first:?}").contains("(\"cache\", None)"));
    let count = session.value("count");
    assert_eq!(session.host.call(&count, &[]), Ok(Value::Int(1)));
}

fn a_change_made_by_a_call_is_seen(python: &Path) {
    let mut session = Session::loaded(python, "items = []\ndef fill(): items.append(1)");
    let (items, fill) = (session.value("items"), session.value("fill"));
    session.host.call(&fill, &[]).unwrap();
    assert_eq!(format!("{:?}", session.host.describe(items.handle().unwrap())), "List([Int(1)])");
}

fn a_long_chain_needs_no_recursion(python: &Path) {
    let source = "
class Link(object):
    def __init__(self, rest): self.rest = rest
chain = None
for _ in range(30000): chain = Link(chain)
";
    let mut session = Session::loaded(python, source);
    let (mut link, mut length) = (session.value("chain"), 0);
    while let Some(handle) = link.handle() {
        let Object::Instance { attributes, .. } = &*session.host.describe(handle) else { panic!() };
        link = attributes[0].1.clone();
        length += 1;
    }
    assert_eq!(length, 30000);
}
