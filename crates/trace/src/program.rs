//! What the JIT knows of the program's types, fields and functions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{CallId, EntityRef, FieldId, Kind, LoopId, PrimaryMap, Storage, TypeId};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub types: PrimaryMap<TypeId, TypeInfo>,
    pub fields: PrimaryMap<FieldId, FieldInfo>,
    pub calls: PrimaryMap<CallId, CallInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeInfo {
    pub name: String,
    /// One past the last type that extends this one.
    pub end: u32,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// The size is in bytes, with the header.
    Struct { size: u32 },
    /// The items of an immutable array are stored only before any is read.
    Array { item: Storage, immutable: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldInfo {
    pub name: String,
    pub owner: TypeId,
    /// From the start of the object's header.
    pub offset: u32,
    pub storage: Storage,
    /// Stored only while its object is made: no call changes it once that is over.
    pub immutable: bool,
}

#[derive(Clone, Debug)]
pub struct CallInfo {
    pub name: String,
    /// A native function's name, or the role that the library gives a function; else empty.
    pub role: String,
    pub address: usize,
    pub params: Vec<Kind>,
    pub result: Option<Kind>,
    pub effects: Effects,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub purity: Purity,
    /// It returns an exception beside its result.
    pub can_raise: bool,
    pub can_collect: bool,
    /// It may change a quasi-immutable field.
    pub can_invalidate: bool,
    /// It may reach a portal, and so compile and run other traces.
    pub runs_portals: bool,
    /// It may ask which objects are alive, so the tracer keeps its variables' objects alive.
    pub shows_deaths: bool,
    pub reads: Locations,
    pub writes: Locations,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purity {
    #[default]
    Impure,
    /// It changes nothing, and equal arguments give the same outcome until something that it reads
    /// is written. A dictionary's probe is one. It may stop the program.
    ReadOnly,
    /// One call serves a whole trace, with its loop and bridges.
    LoopInvariant,
    /// Equal arguments give the same outcome, and a call whose outcome is unused may go. It may
    /// still read its arguments' fields, and write caches.
    Elidable,
}

/// A class of memory that aliases no other: a field, the items of an array type, or raw memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location(pub u32);

impl Location {
    pub const RAW: Location = Location(0);

    pub fn field(field: FieldId) -> Location {
        Location(2 * field.as_u32() + 1)
    }

    pub fn items(array: TypeId) -> Location {
        Location(2 * array.as_u32() + 2)
    }
}

/// A set of locations, as bits. Functions share equal sets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Locations(pub Arc<[u64]>);

impl Locations {
    #[inline]
    pub fn contains(&self, location: Location) -> bool {
        self.0.get(location.0 as usize / 64).is_some_and(|word| word >> (location.0 % 64) & 1 != 0)
    }

    pub fn intersects(&self, other: &Locations) -> bool {
        self.0.iter().zip(other.0.iter()).any(|(a, b)| a & b != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }
}

impl FromIterator<Location> for Locations {
    fn from_iter<I: IntoIterator<Item = Location>>(locations: I) -> Locations {
        let mut words = Vec::new();
        for Location(bit) in locations {
            let index = bit as usize / 64;
            words.resize(words.len().max(index + 1), 0);
            words[index] |= 1 << (bit % 64);
        }
        Locations(words.into())
    }
}

impl Program {
    pub fn is_subtype(&self, ty: TypeId, base: TypeId) -> bool {
        (base.index()..self.types[base].end as usize).contains(&ty.index())
    }

    /// Whether it is an array of integers that never change.
    pub fn is_string(&self, ty: TypeId) -> bool {
        let shape = &self.types[ty].shape;
        matches!(shape, Shape::Array { item, immutable: true } if item.kind() == Kind::Int)
    }

    pub fn item_storage(&self, ty: TypeId) -> Storage {
        match self.types[ty].shape {
            Shape::Array { item, .. } => item,
            Shape::Struct { .. } => panic!("{ty} is not an array"),
        }
    }
}

/// The running program, as the optimiser sees it when it folds. Every reference that it gives is
/// old, and stays alive until the trace has been compiled.
pub trait Heap {
    /// The value at an offset from a constant object's header, extended as its storage says.
    fn load(&self, object: u64, offset: usize, storage: Storage) -> u64;

    /// The length of an array that was observed while the trace was recorded, unless it may have
    /// moved or died since.
    fn observed_length(&self, array: u64) -> Option<u64> {
        Some(self.load(array, keelback_abi::object::LENGTH_OFFSET, Storage::I64))
    }

    /// Makes an elidable call, and gives its result unless it raises.
    fn call(&mut self, call: CallId, args: &[u64]) -> Option<u64>;

    /// Declares a loop that stands for `base` with some arguments taken apart, unless the JIT wants
    /// no such variants.
    fn add_variant(&mut self, base: LoopId, params: &[Kind]) -> Option<LoopId>;
}
