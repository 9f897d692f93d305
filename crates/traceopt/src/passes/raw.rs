//! Keeps a small buffer of raw memory virtual while each access matches or misses the others.

use keelback_ir::IntFacts;
use keelback_trace::{Op, Storage, Val};

use crate::Outcome;
use crate::context::{Context, Ins, NOTHING, ONE, ZERO, zero};
use crate::facts::Facts;
use crate::resume::{Form, Key};

const MAX_BYTES: u64 = 1024;

impl Context<'_> {
    pub(super) fn virtualize_raw(&mut self, ins: Ins) -> Outcome<Option<Val>> {
        Ok(match (ins.op, ins.args) {
            (Op::Call(call), &[size, zeroed @ (ZERO | ONE)])
                if self.program.calls[call].role == "raw_malloc"
                    && self.bits(size).is_some_and(|size| size <= MAX_BYTES) =>
            {
                let buffer = self.make_virtual(ins, Form::Raw { call, zeroed: zeroed == ONE });
                self.set_facts(buffer, Facts::Int(IntFacts::range(1, i64::MAX)));
                Some(buffer)
            }
            (Op::Call(call), &[buffer]) if self.program.calls[call].role == "raw_free" => {
                self.is_virtual(buffer).then_some(NOTHING)
            }
            (Op::RawLoad(storage), &[buffer, offset]) => {
                let is_zeroed = matches!(self.form(buffer), Some(Form::Raw { zeroed: true, .. }));
                let unset = is_zeroed.then(|| zero(storage.kind()));
                let key = self.raw_key(buffer, offset, storage);
                key.and_then(|key| self.get_slot(buffer, key).or(unset))
            }
            (Op::RawStore(storage), &[buffer, offset, value]) => {
                let Some(key) = self.raw_key(buffer, offset, storage) else { return Ok(None) };
                let value = self.truncate(value, storage)?;
                // Truncating the buffer's own address makes it escape.
                self.is_virtual(buffer).then(|| self.set_slot(buffer, key, value)).map(|()| NOTHING)
            }
            _ => None,
        })
    }

    /// `None` unless the access lies inside a virtual buffer and straddles no earlier one.
    fn raw_key(&self, buffer: Val, offset: Val, storage: Storage) -> Option<Key> {
        self.form(buffer)?;
        let start = u16::try_from(self.bits(offset)?).ok()?;
        let (key, end) = (Key::Raw(start, storage), usize::from(start) + storage.size());
        let is_clear = self.slots_of(buffer).iter().all(|slot| match slot.key {
            Key::Raw(other, width) if slot.key != key => {
                end <= other.into() || usize::from(other) + width.size() <= start.into()
            }
            _ => true,
        });
        (is_clear && end as u64 <= self.bits(self.size_of(buffer))?).then_some(key)
    }
}
