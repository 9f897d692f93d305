//! Calls: conditions that are known, and answers that can be folded or shared.

use keelback_trace::{Effects, Locations, Op, Purity, Val};
use smallvec::SmallVec;

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, NOTHING, NULL};

impl<'a> Context<'a> {
    /// `None` for a call of a loop, which may do anything, and for what is no call.
    pub fn effects(&self, op: Op) -> Option<&'a Effects> {
        op.callee().map(|call| &self.program.calls[call].effects)
    }

    pub fn purity(&self, op: Op) -> Purity {
        self.effects(op).map_or(Purity::Impure, |effects| effects.purity)
    }

    /// What the answer of a read-only call depends on.
    pub(super) fn reads_of(&self, op: Op) -> Option<&'a Locations> {
        self.effects(op).filter(|it| it.purity == Purity::ReadOnly).map(|it| &it.reads)
    }

    pub(super) fn fold_call(&mut self, ins: Ins) -> Outcome {
        match (ins.op, ins.args) {
            (Op::Caught, _) => {
                // A call that was dropped raised nothing. One that was kept has no `Caught` yet.
                let last = self.schedule.last().map(|&last| self.node(last).op);
                let was_kept = last.is_some_and(|op| op.can_raise(self.program));
                Ok(if was_kept { self.append(ins) } else { NULL })
            }
            (Op::CallIf(call), &[condition, ref args @ ..]) => match self.truth_of(condition) {
                Some(true) => self.emit(Op::Call(call), args),
                Some(false) => Ok(NOTHING),
                None => self.after(Pass::Fold, ins),
            },
            (Op::CallIfZero(call), &[value, ref args @ ..]) => match self.truth_of(value) {
                Some(true) => Ok(value),
                Some(false) => self.emit(Op::Call(call), args),
                None => self.after(Pass::Fold, ins),
            },
            _ => self.after(Pass::Fold, ins),
        }
    }

    pub(super) fn share_call(&mut self, ins: Ins) -> Outcome {
        let purity = self.purity(ins.op);
        if purity == Purity::Impure {
            return self.after(Pass::Pure, ins);
        }
        let words: Option<SmallVec<[u64; 8]>> = ins.args.iter().map(|&it| self.bits(it)).collect();
        let words = words.filter(|_| purity == Purity::Elidable);
        if let Some(memo) = self.find_memo(ins.op, ins.args) {
            let value = self.history.memos[memo].value;
            let is_timeless = words.is_some() && value.is_constant();
            return Ok(if is_timeless { value } else { self.recall(memo, ins) });
        }
        // The arguments of a peeled iteration's call may be ones that the program never passes.
        if let (Op::Call(call), Some(words), None) = (ins.op, words, &self.peeled)
            && let Some(bits) = self.heap.call(call, &words)
        {
            let result = ins.result.map_or(NOTHING, |kind| self.constant(kind, bits));
            self.remember(ins.op, ins.args, result);
            return Ok(result);
        }
        let call = self.after(Pass::Pure, ins)?;
        if !ins.op.can_raise(self.program) {
            self.remember_call(call);
        }
        Ok(call)
    }

    /// A call that can raise is shared only once a guard has seen it return.
    pub(super) fn note_no_exception(&mut self, exception: Val) {
        if let [.., call, caught, _guard] = self.schedule[..]
            && caught == exception
            && self.node(caught).op == Op::Caught
            && self.passes.has(Pass::Pure)
            && self.purity(self.node(call).op) != Purity::Impure
        {
            self.remember_call(call);
        }
    }

    fn remember_call(&mut self, call: Val) {
        let args: SmallVec<[Val; 8]> = self.args_of(call).into();
        let result = self.history.lives[call.index()].kind.map_or(NOTHING, |_| call);
        self.remember(self.node(call).op, &args, result);
    }

    /// Forgets the answers of read-only calls for which the test holds of what they read.
    pub(super) fn forget_readers(&mut self, is_stale: impl Fn(&Locations) -> bool) {
        let mut readers = std::mem::take(&mut self.memos.readers);
        readers.retain(|&id| {
            let stale = self.reads_of(self.history.memos[id].op).is_some_and(&is_stale);
            if stale {
                self.history.memos[id].until = self.now;
            }
            !stale
        });
        self.memos.readers = readers;
    }

    /// Keeps an operation that the passes could not remove, and forgets what it makes untrue.
    pub(super) fn keep(&mut self, ins: Ins) -> Val {
        let effects = self.effects(ins.op);
        if ins.op.is_call() {
            self.validity_checked &= effects.is_some_and(|effects| !effects.can_invalidate);
            self.forget_readers(|reads| effects.is_none_or(|it| it.writes.intersects(reads)));
        } else if let Some(location) = super::heap::written(ins.op) {
            self.forget_readers(|reads| reads.contains(location));
        }
        self.append(ins)
    }
}
