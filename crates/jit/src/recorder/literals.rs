//! Strings that the trace has made of nothing but constants, such as a slice of a constant name.
//!
//! Nothing says when such a *literal* has been filled, so it stays a variable. But what is read
//! from it is a constant, and so is the result of an elidable call.

use keelback_trace::*;

use super::Recorder;
use crate::slot::Slot;

impl Recorder {
    pub fn is_literal(&self, slot: Slot) -> bool {
        slot.source().is_some_and(|source| self.literals.contains(&source))
    }

    /// Whether its items are the same each time the trace runs, if it is a string.
    pub fn is_fixed(&self, slot: Slot) -> bool {
        slot.is_constant() || self.is_literal(slot)
    }

    /// Before a call that may fill some of them.
    pub fn forget_literals(&mut self) {
        self.literals.clear();
    }

    pub(super) fn note_new_array(&mut self, ty: TypeId, length: Slot, array: Slot) {
        const MAX_LITERALS: usize = 16;
        if length.is_constant() && self.loaded.program.is_string(ty) {
            if self.literals.len() == MAX_LITERALS {
                self.literals.remove(0);
            }
            self.literals.extend(array.source());
        }
    }

    /// Before a store to some of an array's items, which is the same each time or is not.
    pub(super) fn note_items(&mut self, ty: TypeId, array: Slot, is_fixed: bool) {
        if self.literals.is_empty() || !self.loaded.program.is_string(ty) {
            return;
        }
        if !self.facts(array).fresh {
            // It may be any of them under another name.
            self.literals.clear();
        } else if !is_fixed {
            self.literals.retain(|&literal| Some(literal) != array.source());
        }
    }
}
