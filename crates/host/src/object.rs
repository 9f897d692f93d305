//! Descriptions of the host's live objects.

use std::rc::Rc;

use keelback_diagnostics::Location;
use serde::{Deserialize, Deserializer};

pub type Name = Rc<str>;

/// Names one object of the host, by identity, for as long as the host runs. Bound methods with the
/// same function and receiver share a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct Handle(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    None,
    Bool(bool),
    /// An `int` or `long` that fits, or a member of a subclass that is not a sized integer.
    Int(i64),
    /// An instance of a class with `_keelback_int_ = (bits, signed)`, such as `r_uint`.
    Sized {
        value: i64,
        bits: u8,
        signed: bool,
    },
    /// The bits of a float.
    Float(u64),
    Bytes(Rc<[u8]>),
    /// Code points, which may be lone surrogates.
    Text(Rc<[u32]>),
    Object(Handle),
}

#[derive(Debug, Deserialize)]
pub enum Object {
    Function(Function),
    Class(Class),
    /// An instance of a class of the program's, or an exception, after its `_cleanup_` has run.
    /// The attributes come from `__dict__` and `__slots__`, sorted by name.
    Instance {
        class: Handle,
        attributes: Vec<(Name, Value)>,
    },
    /// An object whose `_freeze_()` is true, or a module. Its attributes are constants.
    Frozen {
        name: String,
    },
    BoundMethod {
        function: Handle,
        receiver: Value,
    },
    Property {
        getter: Option<Handle>,
        setter: Option<Handle>,
    },
    StaticMethod(Value),
    ClassMethod(Handle),
    /// A function written in C, or a type that no instance of the program's can extend, such as
    /// `int`. The name is `len` for a member of the builtins module, otherwise `module.name`.
    Builtin {
        name: Name,
    },
    Tuple(Vec<Value>),
    List(Vec<Value>),
    /// A built-in container that the prelude implements, as `rpython._prelude.as_record` gives it.
    Record {
        kind: Name,
        slots: Vec<(Name, Value)>,
    },
    /// What `unrolling_iterable` returned: an object with `_keelback_unrolled_`, a list.
    Unrolled(Vec<Value>),
    /// A `weakref.ref`, with its target or `None`.
    WeakRef(Value),
    /// An integer past 64 signed bits: its low 64 bits, and whether those are all of it.
    BigInt {
        low: u64,
        fits_unsigned: bool,
    },
    /// Anything else. It can be folded at build time, but no built program can hold it.
    Opaque {
        type_name: String,
    },
}

#[derive(Debug, Deserialize)]
pub struct Function {
    pub name: Name,
    pub location: Location,
    /// The parameters that take one argument: the positional ones, then the keyword-only ones.
    pub params: Vec<Param>,
    pub positional_only: usize,
    /// How many of `params` are not keyword-only.
    pub positional: usize,
    pub star_args: Option<Name>,
    pub star_kwargs: Option<Name>,
    pub is_generator: bool,
    /// Part of the `rpython` package, so errors inside it are reported at the program's call.
    pub is_library: bool,
    /// Its docstring starts with `NOT_RPYTHON`, or it has a true `_not_rpython_`.
    pub not_rpython: bool,
    /// The entries of its `__dict__` that start and end with `_`, such as `_annspecialcase_`.
    pub marks: Vec<(Name, Value)>,
}

#[derive(Debug, Deserialize)]
pub struct Param {
    pub name: Name,
    #[serde(deserialize_with = "at_most_one")]
    pub default: Option<Value>,
}

/// The agent's `None` is a value here, so a list tells whether there is one.
fn at_most_one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Ok(Vec::deserialize(deserializer)?.pop())
}

#[derive(Debug, Deserialize)]
pub struct Class {
    pub name: Name,
    pub location: Option<Location>,
    /// The bases that are not mixins or `object`. RPython allows one. Of a built-in exception's,
    /// only the first is given.
    pub bases: Vec<Handle>,
    /// Its own `__dict__` and those of its mixins (`_mixin_ = True`), in the order of method
    /// resolution, sorted by name, without slot descriptors, `__dict__`, `__weakref__`, `__doc__`
    /// and `__module__`. Empty for a built-in exception.
    pub members: Vec<Member>,
    pub is_builtin: bool,
}

#[derive(Debug, Deserialize)]
pub struct Member {
    pub name: Name,
    /// A function from a mixin is a copy made for this class, so that it is typed apart.
    pub value: Value,
}

impl Value {
    pub fn handle(&self) -> Option<Handle> {
        match self {
            Value::Object(handle) => Some(*handle),
            _ => None,
        }
    }

    /// The text of a string of either type.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Value::Bytes(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            Value::Text(text) => text.iter().map(|&point| char::from_u32(point)).collect(),
            _ => None,
        }
    }
}

impl Function {
    pub fn mark(&self, name: &str) -> Option<&Value> {
        self.marks.iter().find(|(mark, _)| &**mark == name).map(|(_, value)| value)
    }
}

impl Class {
    pub fn member(&self, name: &str) -> Option<&Value> {
        let found = self.members.binary_search_by(|member| (*member.name).cmp(name));
        found.ok().map(|index| &self.members[index].value)
    }
}
