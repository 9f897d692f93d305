//! Shares the results of operations that give the same answer whenever they are repeated.
//!
//! Each such answer, and each cached load, is a *memo* in the history. Recalling a memo is also
//! how work leaves a peeled loop, and how a bridge profits from its parent.

use std::hash::BuildHasher;

use keelback_ir::algebra::opposite;
use keelback_trace::{Op, Scalar, Shape, Val};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, ONE, ZERO, extend, truth};
use crate::resume::{Memo, MemoId, NEVER};

/// The memos that are looked up by their operation and operands.
pub struct MemoIndex {
    /// Of two memos with one hash, the earlier is forgotten.
    by_hash: FxHashMap<u64, MemoId>,
    /// The calls whose answers last until what they read is written.
    pub(super) readers: Vec<MemoId>,
}

impl MemoIndex {
    pub fn with_capacity(capacity: usize) -> MemoIndex {
        let by_hash = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        MemoIndex { by_hash, readers: Vec::new() }
    }
}

impl Context<'_> {
    pub(super) fn share(&mut self, ins: Ins) -> Outcome {
        match ins.op {
            Op::Scalar(_) | Op::Checked(_) | Op::Length | Op::TypeOf => {}
            Op::IsInstance(_) | Op::Lookup => {}
            op if self.is_frozen(op) => {}
            op if op.is_call() => return self.share_call(ins),
            Op::NewArray(_) => {
                let array = self.after(Pass::Pure, ins)?;
                self.remember(Op::Length, &[array], ins.args[0]);
                return Ok(array);
            }
            Op::SetField(field) if self.program.fields[field].immutable => {
                // Programs stretch the hint, and store twice while they make an object.
                if let Some(memo) = self.find_memo(Op::GetField(field), &ins.args[..1]) {
                    self.history.memos[memo].until = self.now;
                }
                return self.after(Pass::Pure, ins);
            }
            _ => return self.after(Pass::Pure, ins),
        }
        if let Some(memo) = self.find_memo(ins.op, ins.args) {
            return Ok(self.recall(memo, ins));
        }
        if let (Op::Scalar(scalar), &[a, b]) = (ins.op, ins.args)
            && let Some(outcome) = self.implied_comparison(scalar, a, b)
        {
            return Ok(outcome);
        }
        let result = self.after(Pass::Pure, ins)?;
        if !self.is_virtual(result) {
            self.remember(ins.op, ins.args, result);
        }
        if let Op::Checked(op) = ins.op {
            self.remember(Op::Scalar(op.wrapping()), ins.args, result);
        }
        Ok(result)
    }

    /// Whether it loads something that never changes once it has been read.
    #[inline]
    pub fn is_frozen(&self, op: Op) -> bool {
        match op {
            Op::GetField(field) => self.program.fields[field].immutable,
            Op::GetItem(ty) => {
                matches!(self.program.types[ty].shape, Shape::Array { immutable: true, .. })
            }
            _ => matches!(op, Op::GetFrozenItem(_)),
        }
    }

    /// The outcome of a comparison, from that of another of the same operands.
    fn implied_comparison(&mut self, scalar: Scalar, a: Val, b: Val) -> Option<Val> {
        use Scalar::*;
        let (contrary, args) = opposite(scalar, [a, b])?;
        if let Some(outcome) = self.known_outcome(contrary, args) {
            return Some(truth(!outcome));
        }
        if a.is_constant() || b.is_constant() {
            return None;
        }
        let natural = self.int_facts(a).is_non_negative() && self.int_facts(b).is_non_negative();
        let orders: &[Scalar] = match scalar {
            IntLt | IntLe | UintLt | UintLe if natural => &[IntLt, UintLt],
            IntLt | IntLe => &[IntLt],
            UintLt | UintLe => &[UintLt],
            IntEq | IntNe => &[IntLt, UintLt],
            _ => return None,
        };
        for &less in orders {
            for (pair, outcome) in [([a, b], scalar != IntEq), ([b, a], scalar == IntNe)] {
                let (at_most, reversed) = opposite(less, pair)?;
                if self.is_known_to_be(less, pair, ONE)
                    || self.is_known_to_be(at_most, reversed, ZERO)
                {
                    return Some(truth(outcome));
                }
            }
        }
        None
    }

    pub(super) fn known_outcome(&mut self, scalar: Scalar, args: [Val; 2]) -> Option<bool> {
        let memo = self.find_memo(Op::Scalar(scalar), &args)?;
        let outcome = self.bits(self.resolve(self.history.memos[memo].value))?;
        self.recall(memo, self.ins(Op::Scalar(scalar), &args));
        Some(outcome != 0)
    }

    fn is_known_to_be(&mut self, scalar: Scalar, args: [Val; 2], outcome: Val) -> bool {
        self.known_outcome(scalar, args).map(truth) == Some(outcome)
    }

    pub fn find_memo(&self, op: Op, args: &[Val]) -> Option<MemoId> {
        let id = *self.memos.by_hash.get(&FxBuildHasher.hash_one((op, args)))?;
        let memo = &self.history.memos[id];
        let matches = memo.op == op && self.history.values[memo.args.range()] == *args;
        (matches && memo.until == NEVER).then_some(id)
    }

    /// Writes a memo in the history, for the caller to index.
    pub(super) fn add_memo(&mut self, op: Op, args: &[Val], value: Val, cell: bool) -> MemoId {
        let args = extend(&mut self.history.values, args.iter().copied());
        let since = self.now;
        self.history.memos.push(Memo {
            op,
            args,
            value,
            since,
            until: NEVER,
            cell,
            hoisted: false,
            is_tag: false,
        })
    }

    pub fn remember(&mut self, op: Op, args: &[Val], value: Val) {
        let id = self.add_memo(op, args, value, false);
        self.memos.by_hash.insert(FxBuildHasher.hash_one((op, args)), id);
        if self.reads_of(op).is_some() {
            self.memos.readers.push(id);
        }
    }

    /// The memo's value, made available here. `ins` is the operation that it answers.
    pub(super) fn recall(&mut self, id: MemoId, ins: Ins) -> Val {
        let memo = &self.history.memos[id];
        let (value, is_old) = (memo.value, memo.since < self.history.label_time && !memo.hoisted);

        let value = self.resolve(value);
        if is_old {
            self.hoist(id, ins);
        } else if !value.is_constant() && !self.node(value).available && !self.is_virtual(value) {
            // A bridge has heard of the value but was not handed it.
            let op = if let Op::Checked(op) = ins.op { Op::Scalar(op.wrapping()) } else { ins.op };
            let args = extend(&mut self.operands, ins.args.iter().copied());
            let node = self.node_mut(value);
            (node.op, node.args, node.transparent) = (op, args, true);
            self.place(value);
        }
        value
    }
}
