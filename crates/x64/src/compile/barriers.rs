//! Write barriers. Until something can collect, an object that is fresh or has just passed one has
//! a [`Waiver`]; a bridge inherits those of its guard.

use keelback_abi::heap::{CARD_SHIFT, flags};
use keelback_abi::object::{FLAGS_OFFSET, Header};
use keelback_trace::{Kind, Val};

use super::Compiler;
use crate::instructions::Cond;
use crate::operands::Mem;
use crate::registers::SCRATCH;
use crate::unit::Waiver;

impl Compiler<'_> {
    fn waiver_index(&self, object: Val) -> usize {
        object.index() + if object.is_constant() { self.trace.insts.len() } else { 0 }
    }

    pub(super) fn waiver(&self, object: Val) -> Waiver {
        let (waiver, epoch) = self.waivers[self.waiver_index(object)];
        if epoch == self.epoch { waiver } else { Waiver::None }
    }

    pub(super) fn waive(&mut self, object: Val, waiver: Waiver) {
        let index = self.waiver_index(object);
        self.waivers[index] = (waiver, self.epoch);
    }

    /// Whether storing the value needs a barrier, which a waiver of `enough` would spare it.
    pub(super) fn needs_barrier(&self, object: Val, enough: Waiver, value: Val) -> bool {
        self.trace.kind(value) == Kind::Ref
            && self.waiver(object) < enough
            && !self.trace.constant(value).is_some_and(|value| value == 0 || is_prebuilt(value))
    }

    /// Follows the store to `address`.
    pub(super) fn field_barrier(&mut self, object: Val, address: Mem, value: Val) {
        if self.needs_barrier(object, Waiver::All, value) {
            let stub = self.environment.stubs.field_barrier;
            self.barrier(object, address, |this| this.code.call(stub));
            self.waive(object, Waiver::All);
        }
    }

    /// Follows the store to `address`.
    pub(super) fn item_barrier(&mut self, array: Val, index: Val, address: Mem, value: Val) {
        let in_first_card =
            self.trace.constant(index).is_some_and(|index| index >> CARD_SHIFT == 0);
        let enough = if in_first_card { Waiver::FirstCard } else { Waiver::All };
        if !self.needs_barrier(array, enough, value) {
            return;
        }
        let index = match address {
            Mem::Indexed { index, .. } => index.into(),
            _ => self.src(index),
        };
        self.barrier(array, address, |this| {
            this.code.push(index);
            this.code.call(this.environment.stubs.item_barrier);
            this.code.pop(SCRATCH);
        });
        if in_first_card {
            self.waive(array, Waiver::FirstCard);
        }
    }

    /// The slow path finds the object in the scratch register.
    fn barrier(&mut self, object: Val, address: Mem, slow_path: impl FnOnce(&mut Self)) {
        let (slow, done) = (self.code.label(), self.code.label());
        match address {
            Mem::Base(base, _) | Mem::Indexed { base, .. } => {
                let header = Mem::Base(base, FLAGS_OFFSET as i32);
                self.code.test_immediate(header.into(), flags::BARRIER as i32);
            }
            Mem::At(_) => _ = self.has_flag(object, flags::BARRIER),
        }
        self.code.jump_if(Cond::NotEqual, slow);
        self.code.bind(done);
        self.cold(slow, |this| {
            this.copy_to(SCRATCH, object);
            slow_path(this);
            this.code.jump(done);
        });
    }
}

fn is_prebuilt(object: u64) -> bool {
    // SAFETY: a constant reference that is not null is a live object.
    flags::is_prebuilt(unsafe { (*(object as *const Header)).flags })
}
