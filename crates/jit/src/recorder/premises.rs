//! What a trace has folded on the program's word, and whether that still holds when it ends.

use keelback_trace::*;

use super::{Recorder, distinct};
use crate::call::call;
use crate::heap;
use crate::slot::{Slot, Words, gather};

#[derive(Default)]
pub struct Premises {
    /// Quasi-immutable fields: the object, the field and its value.
    fields: Vec<(Val, FieldId, Val)>,
    /// Elidable calls: the function, its arguments and its result.
    calls: Vec<(CallId, Span, Val)>,
}

impl Recorder {
    pub fn fold_field(&mut self, object: Slot, field: FieldId, value: Slot) {
        let folded = (self.val(object), field, self.val(value));
        self.premises.fields.push(folded);
    }

    /// The function cannot collect.
    pub fn fold_call(&mut self, id: CallId, args: Span, result: Slot) {
        let result = self.val(result);
        self.premises.calls.push((id, args, result));
    }

    pub fn folded_fields_are_unchanged(&self) -> bool {
        self.premises.fields.iter().all(|&(object, field, value)| {
            heap::field(self.slot(object).bits, &self.loaded.program.fields[field])
                == self.slot(value).bits
        })
    }

    /// Interpreters mark the lookups of their inline caches as elidable, although the first lookup
    /// misses. A trace that has folded a miss would take the slow path for ever.
    pub fn folded_calls_are_unchanged(&self) -> bool {
        self.premises.calls.iter().all(|&(id, args, result)| {
            let bits = |&value: &Val| self.trace.constants[value.index()].bits;
            let args: Words = gather(self.trace.values(args), bits);
            call(&self.loaded.program.calls[id], &args).result == bits(&result)
        })
    }

    pub fn watched_fields(&self) -> Vec<(u64, FieldId)> {
        distinct(
            self.premises.fields.iter().map(|&(object, field, _)| (self.slot(object).bits, field)),
        )
    }
}
