//! A value as the machine holds it.

use keelback_trace::{Kind, Val};
use smallvec::SmallVec;

/// What a value is now, and what it is in the trace.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub bits: u64,
    /// The instruction that gives it, or [`Slot::CONSTANT`]. Constants enter the trace only when
    /// something recorded uses them, so that folding costs no more than interpreting.
    source: Val,
    pub kind: Kind,
    /// It is a list whose items never change.
    pub frozen: bool,
}

pub type Slots = SmallVec<[Slot; 8]>;

impl Slot {
    const CONSTANT: Val = Val::of_constant(0);
    pub const NULL: Slot = Slot::constant(Kind::Ref, 0);
    pub const ZERO: Slot = Slot::constant(Kind::Int, 0);

    #[inline]
    pub const fn constant(kind: Kind, bits: u64) -> Slot {
        Slot::variable(kind, bits, Slot::CONSTANT)
    }

    #[inline]
    pub const fn int(bits: u64) -> Slot {
        Slot::constant(Kind::Int, bits)
    }

    #[inline]
    pub const fn variable(kind: Kind, bits: u64, source: Val) -> Slot {
        Slot { bits, source, kind, frozen: false }
    }

    /// The instruction that gives it, unless it is a constant.
    #[inline]
    pub fn source(self) -> Option<Val> {
        (!self.is_constant()).then_some(self.source)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.source.is_constant()
    }

    #[inline]
    pub fn as_constant(self) -> Slot {
        Slot { source: Slot::CONSTANT, ..self }
    }
}

pub fn bits_of(slots: &[Slot]) -> SmallVec<[u64; 16]> {
    slots.iter().map(|slot| slot.bits).collect()
}
