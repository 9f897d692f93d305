//! Decides whether two places in the heap can be the same.
//!
//! Where nothing is known, a loop may *guess* that two objects differ, as they did while it was
//! recorded, and guard that. If both are invariant the guard runs once, and a store to one no
//! longer costs the loop all that it knows of the other.

use keelback_trace::{Op, Scalar, Val};

use crate::context::{Context, Vals, ZERO};
use crate::resume::{MemoId, NEVER};

/// Each guess is a guard, and the pairs of objects are many.
const MAX_GUESSES: usize = 24;
/// The most operations that lie between a steady value and the trace's inputs.
const MAX_DERIVATION: usize = 24;

impl Context<'_> {
    /// Whether two different index values certainly differ.
    pub(super) fn are_apart(&mut self, known: Val, index: Val) -> bool {
        if known.is_constant() && index.is_constant() {
            return true;
        }
        if !known.is_constant()
            && matches!(self.node(known).op, Op::Scalar(Scalar::IntAdd) | Op::Checked(_))
        {
            self.hoist_invariant(known);
        }
        let ((left, a), (right, b)) = (self.base_and_offset(known), self.base_and_offset(index));
        left == right && a != b || self.int_facts(known).meet(self.int_facts(index)).is_none()
    }

    /// Whether the object of a cell differs from one that is being accessed. If they did not, a
    /// virtual object would have to be allocated where `holds_virtual`.
    pub(super) fn differ(&mut self, known: Val, object: Val, holds_virtual: bool) -> bool {
        if known == object || self.are_distinct(known, object) || self.tags_differ(known, object) {
            return known != object;
        }
        let args = [known.min(object), known.max(object)];
        let test = self.ins(Op::Scalar(Scalar::RefEq), &args);
        if let Some(memo) = self.find_memo(test.op, &args)
            && self.resolve(self.history.memos[memo].value) == ZERO
            && (self.peeled.is_none() || self.hoist_invariant(known))
        {
            self.recall(memo, test);
            return true;
        }
        let pays = holds_virtual || self.peeled.is_none() && self.is_loop && self.is_steady(object);
        pays && self.guess_distinct(known, args)
    }

    /// Makes a promoted field the tag of its object, unless that has one.
    pub(super) fn note_promoted_field(&mut self, value: Val) {
        if let Some((load @ Op::GetField(_), [object, _])) = self.definition(value)
            && let Some(memo) =
                self.cell(load, &[object]).or_else(|| self.find_memo(load, &[object]))
            && self.history.memos[memo].value == value
        {
            self.set_tag(object, memo);
        }
    }

    pub fn set_tag(&mut self, object: Val, memo: MemoId) {
        if !object.is_constant() && self.tag(object).is_none() {
            self.node_mut(object).tag = memo.into();
            self.history.memos[memo].is_tag = true;
        }
    }

    fn tag(&self, object: Val) -> Option<MemoId> {
        let tag = if object.is_constant() { None } else { self.node(object).tag.expand() };
        tag.filter(|&memo| self.history.memos[memo].until == NEVER)
    }

    /// Objects differ if one of their fields does, as the maps of a guest's objects often do.
    fn tags_differ(&mut self, known: Val, object: Val) -> bool {
        let Some((left, right)) = self.tag(known).zip(self.tag(object)) else { return false };
        let [one, other] = [left, right].map(|memo| &self.history.memos[memo]);
        let (load, values) = (one.op, [one.value, other.value].map(|it| self.resolve(it)));
        let differ = load == other.op
            && values[0] != values[1]
            && values.iter().all(|value| value.is_constant())
            && (self.peeled.is_none() || self.hoist_invariant(known));
        if differ {
            self.recall(left, self.ins(load, &[known]));
            self.recall(right, self.ins(load, &[object]));
        }
        differ
    }

    fn guess_distinct(&mut self, known: Val, args: [Val; 2]) -> bool {
        let seen = args.map(|it| self.bits(it).unwrap_or_else(|| self.node(it).observed));
        let is_plausible = seen[0] != seen[1] && !seen.contains(&0);
        if !is_plausible
            || self.guesses == MAX_GUESSES
            || !matches!(self.recorded_end().op, Op::Jump(_))
            || !args.iter().all(|&it| it.is_constant() || self.node(it).available)
            || !self.is_steady(known)
        {
            return false;
        }
        self.guesses += 1;
        self.guess(Scalar::RefEq, args, false) == Ok(true)
    }

    /// Whether a value is likely to be the same in the next iteration: it comes by loads and
    /// arithmetic from the inputs that the trace hands on unchanged.
    pub fn is_steady(&self, value: Val) -> bool {
        let mut values = Vals::from_slice(&[value]);
        for _ in 0..MAX_DERIVATION {
            let Some(value) = values.pop() else { return true };
            match self.definition(self.resolve(value)) {
                Some((Op::Input, _)) if self.node(value).invariant => {}
                Some((Op::GetField(_) | Op::GetItem(_) | Op::GetFrozenItem(_), args))
                | Some((Op::Scalar(_) | Op::Checked(_), args)) => values.extend(args),
                None => {}
                Some(_) => return false,
            }
        }
        false
    }
}
