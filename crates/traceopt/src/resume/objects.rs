//! The contents of virtual objects, now and at earlier times.

use keelback_trace::{CallId, FieldId, Op, Span, Storage, TypeId, Val};

use super::{History, Time};
use crate::context::{ZERO, is_zero};

#[derive(Clone, Copy)]
pub struct Virtual {
    pub form: Form,
    /// The operand of its allocation, if that has one.
    pub size: Val,
    pub slots: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A slot for each field that was set.
    Struct(TypeId),
    /// A slot for each item, in order.
    Array(TypeId),
    /// A string, with four slots for each [`Piece`].
    Pieces(TypeId),
    /// Memory from this call, with a slot for each part that was set.
    Raw { call: CallId, zeroed: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Field(FieldId),
    Item(u32),
    /// A byte offset.
    Raw(u16, Storage),
    /// The string that a piece is copied from.
    Source(TypeId),
    /// Any other part of a piece.
    Piece,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub key: Key,
    pub value: Val,
    since: Time,
    /// What it held before, as an index into the overwritten slots.
    earlier: u32,
}

/// A run of a string: characters of another, or one character.
#[derive(Clone, Copy)]
pub struct Piece {
    pub source: Val,
    /// The type of a source string, and where the run starts in it.
    pub from: Option<(TypeId, Val)>,
    pub at: Val,
    pub count: Val,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Value(Val),
    Int(i64),
}

impl Key {
    #[inline]
    pub fn find(self, slots: &[Slot]) -> Option<usize> {
        match self {
            Key::Item(index) => Some(index as usize),
            _ => slots.iter().position(|slot| slot.key == self),
        }
    }
}

impl Slot {
    pub fn new(key: Key, value: Val, since: Time) -> Slot {
        Slot { key, value, since, earlier: u32::MAX }
    }
}

impl Piece {
    pub fn slots(self, now: Time) -> [Slot; 4] {
        let (key, start) = self.from.map_or((Key::Piece, ZERO), |(ty, at)| (Key::Source(ty), at));
        let part = |value| Slot::new(Key::Piece, value, now);
        [Slot::new(key, self.source, now), part(start), part(self.at), part(self.count)]
    }
}

impl History {
    #[inline]
    pub fn virtual_at(&self, value: Val, time: Time) -> Option<&Virtual> {
        let life = self.lives.get(value.index()).filter(|_| !value.is_constant())?;
        life.contents.expand().filter(|_| time < life.real_since).map(|id| &self.virtuals[id])
    }

    pub fn virtual_mut(&mut self, object: Val) -> &mut Virtual {
        &mut self.virtuals[self.lives[object.index()].contents.expect("the object is virtual")]
    }

    pub fn add_slots(&mut self, object: Val, slots: &[Slot]) {
        let mut span = self.virtual_mut(object).slots;
        if span.range().end != self.slots.len() {
            let start = self.slots.len() as u32;
            self.slots.extend_from_within(span.range());
            span.start = start;
        }
        self.slots.extend_from_slice(slots);
        span.len += slots.len() as u32;
        self.virtual_mut(object).slots = span;
    }

    pub fn overwrite_slot(&mut self, object: Val, at: usize, value: Val, now: Time) {
        let start = self.virtual_mut(object).slots.start as usize;
        let slot = &mut self.slots[start + at];
        if slot.since != now {
            self.overwritten.push(*slot);
            (slot.since, slot.earlier) = (now, self.overwritten.len() as u32 - 1);
        }
        slot.value = value;
    }

    /// The slots that a virtual object had at a time.
    #[inline]
    pub fn slots_at(&self, object: &Virtual, time: Time) -> impl Iterator<Item = &Slot> {
        self.slots[object.slots.range()].iter().filter_map(move |mut slot| {
            while slot.since > time {
                slot = self.overwritten.get(slot.earlier as usize)?;
            }
            Some(slot)
        })
    }

    pub fn pieces(&self, string: Val, time: Time) -> impl Iterator<Item = Piece> {
        let string = self.virtual_at(string, time).filter(|it| matches!(it.form, Form::Pieces(_)));
        let slots = string.map_or(&[][..], |string| &self.slots[string.slots.range()]);
        slots.as_chunks::<4>().0.iter().filter(move |slots| slots[0].since <= time).map(
            move |slots| {
                let [source, start, at, count] = slots.map(|slot| self.resolve(slot.value, time));
                let from =
                    if let Key::Source(ty) = slots[0].key { Some((ty, start)) } else { None };
                Piece { source, from, at, count }
            },
        )
    }

    /// The stores that give a newly allocated object the contents that it had while virtual.
    pub fn initial_stores(&self, value: Val, time: Time, mut store: impl FnMut(Op, &[Argument])) {
        use Argument::{Int, Value};
        let Some(object) = self.virtual_at(value, time) else { return };
        let this = Value(value);
        if let Form::Pieces(target) = object.form {
            for Piece { source, from, at, count } in self.pieces(value, time) {
                match from {
                    Some((ty, start)) => store(
                        Op::CopyItems { source: ty, target },
                        &[Value(source), Value(start), this, Value(at), Value(count)],
                    ),
                    None => store(Op::SetItem(target), &[this, Value(at), Value(source)]),
                }
            }
            return;
        }
        for slot in self.slots_at(object, time) {
            let held = self.resolve(slot.value, time);
            match (slot.key, object.form) {
                (Key::Raw(offset, storage), _) => {
                    store(Op::RawStore(storage), &[this, Int(offset.into()), Value(held)]);
                }
                _ if is_zero(held) => {}
                (Key::Field(field), _) => store(Op::SetField(field), &[this, Value(held)]),
                (Key::Item(index), Form::Array(ty)) => {
                    store(Op::SetItem(ty), &[this, Int(index.into()), Value(held)]);
                }
                _ => unreachable!("a slot's key fits its object"),
            }
        }
    }
}
