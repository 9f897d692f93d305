//! A value as the machine holds it.

use keelback_trace::{Kind, Val};
use smallvec::{Array, SmallVec};

/// What a value is now, and what it is in the trace. Two plain words, so that it stays in
/// registers.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub bits: u64,
    /// The flags below, the kind, and in the upper half the instruction that gives it.
    tag: u64,
}

pub type Words = SmallVec<[u64; 12]>;
pub type Slots = SmallVec<[Slot; 7]>;

/// It is not a constant. Constants enter the trace only when something recorded uses them, so that
/// folding costs no more than interpreting.
const VARIABLE: u64 = 1 << 2;
const FROZEN: u64 = 1 << 3;
const KIND: u64 = 3;

impl Slot {
    pub const NULL: Slot = Slot::constant(Kind::Ref, 0);
    pub const ZERO: Slot = Slot::constant(Kind::Int, 0);

    #[inline]
    pub const fn constant(kind: Kind, bits: u64) -> Slot {
        Slot { bits, tag: kind as u64 }
    }

    #[inline]
    pub const fn int(bits: u64) -> Slot {
        Slot::constant(Kind::Int, bits)
    }

    #[inline]
    pub fn variable(kind: Kind, bits: u64, source: Val) -> Slot {
        Slot { bits, tag: (source.index() as u64) << 32 | VARIABLE | kind as u64 }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.tag & KIND {
            kind if kind == Kind::Int as u64 => Kind::Int,
            kind if kind == Kind::Float as u64 => Kind::Float,
            _ => Kind::Ref,
        }
    }

    /// The instruction that gives it, unless it is a constant.
    #[inline]
    pub fn source(self) -> Option<Val> {
        (!self.is_constant()).then_some(Val::of_inst((self.tag >> 32) as usize))
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.tag & VARIABLE == 0
    }

    #[inline]
    pub fn as_constant(self) -> Slot {
        Slot { tag: self.tag & !VARIABLE, ..self }
    }

    /// Whether it is a list whose items never change.
    #[inline]
    pub fn is_frozen(self) -> bool {
        self.tag & FROZEN != 0
    }

    #[inline]
    pub fn frozen_if(self, frozen: bool) -> Slot {
        Slot { tag: self.tag | if frozen { FROZEN } else { 0 }, ..self }
    }
}

#[inline(always)]
pub fn bits_of(slots: &[Slot]) -> Words {
    gather(slots, |slot| slot.bits)
}

/// Like `map` and `collect`, which for a few items cost three times as much.
#[inline(always)]
pub fn gather<T, A: Array>(items: &[T], convert: impl Fn(&T) -> A::Item) -> SmallVec<A> {
    let mut gathered = SmallVec::new();
    for item in items {
        gathered.push(convert(item));
    }
    gathered
}
