//! The tables at the head of a blob.

use keelback_ir::{Kind, TypeId};
use keelback_trace::{CallId, FieldInfo, Purity, TypeInfo};
use serde::{Deserialize, Serialize};

use crate::{Callee, CodeIndex, Literal};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Image {
    pub types: Vec<TypeInfo>,
    pub fields: Vec<(FieldInfo, FieldTraits)>,
    /// The types of the arrays that virtualizables hold.
    pub virtualizable_arrays: Vec<TypeId>,
    /// The words of each [`keelback_trace::Locations`].
    pub location_sets: Vec<Vec<u64>>,
    /// By `CallId`.
    pub calls: Vec<Call>,
    pub dispatch_tables: Vec<Table<Option<Callee>>>,
    pub lookup_tables: Vec<Table<Literal>>,
    /// By the IR's `DriverId`. A driver whose merge point is never reached has none.
    pub portals: Vec<Option<Portal>>,
    /// Where each code starts, from the end of the image.
    pub codes: Vec<u32>,
}

/// What the tracer knows of a field and the optimiser does not.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FieldTraits {
    pub quasi_immutable: bool,
    pub immutable_items: bool,
    pub virtualizable: bool,
    pub virtualizable_items: bool,
    /// For an attribute of one of the program's classes, the position of a store to it; else zero.
    pub stored_at: u32,
    /// Only `__init__` stores to it.
    pub set_once: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub role: String,
    /// An index into the module's exports, which also say whether a function raises or collects.
    pub export: u32,
    pub params: Vec<Kind>,
    pub result: Option<Kind>,
    pub purity: Purity,
    /// With constant arguments, its result is a constant.
    pub folds: bool,
    /// If only its loop keeps traces from looking inside, the position of that; else zero.
    pub loops_at: u32,
    /// For a native function.
    pub can_collect: bool,
    pub can_invalidate: bool,
    pub runs_portals: bool,
    pub shows_deaths: bool,
    /// Indices into [`Image::location_sets`].
    pub reads: u32,
    pub writes: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table<T> {
    pub first: i64,
    pub entries: Vec<T>,
}

/// The part of a function from a merge point on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Portal {
    pub name: String,
    /// The greens, then the reds.
    pub variables: Vec<Kind>,
    pub greens: u32,
    /// The indices of the greens that are strings, and so are compared by value.
    pub string_greens: Vec<u32>,
    pub result: Option<Kind>,
    /// An index into the reds.
    pub virtualizable: Option<u32>,
    pub code: CodeIndex,
    /// Takes whether to count the call, then the variables.
    pub compiled: CallId,
    /// The program says where its loops are. Otherwise any merge point may be the head of one.
    pub has_loop_headers: bool,
    /// It goes round with the same greens: it is one loop, not an interpreter of many.
    pub is_plain_loop: bool,
    pub get_printable_location: Option<CallId>,
    pub should_unroll_one_iteration: Option<CallId>,
    pub can_never_inline: Option<CallId>,
    pub confirm_enter_jit: Option<CallId>,
    /// The export to raise when the stack overflows here; without one the program stops.
    pub stack_overflow: Option<u32>,
}

impl Portal {
    pub fn reds(&self) -> &[Kind] {
        &self.variables[self.greens as usize..]
    }
}
