//! Chooses the operations that are folded into their users.
//!
//! A folded operation has no code where it stands. Its one user evaluates it, as a memory operand
//! or as a state of the flags, and so its operands are used there.

use keelback_trace::{Inst, Op, Scalar, Test, Trace, Val};

use super::plan::{Plan, snapshot_values};

/// How far a load may move down. Further, keeping its operands costs more than it saves.
const REACH: usize = 6;

/// The `x & 1` of a value that is `(x & 1) ^ 1`.
fn inverted_bit(trace: &Trace, value: Val) -> Option<Val> {
    let first_operand = |value: Val, op| {
        let inst = trace.insts.get(value.index()).filter(|_| !value.is_constant())?;
        let args = trace.values(inst.args);
        (inst.op == Op::Scalar(op) && trace.constant(args[1]) == Some(1)).then(|| args[0])
    };
    first_operand(value, Scalar::IntXor).filter(|&bit| first_operand(bit, Scalar::IntAnd).is_some())
}

/// Whether a load gives the same after the operation as before it.
fn leaves_memory(op: Op) -> bool {
    op.is_load() || op.is_test() || op.is_guard() || matches!(op, Op::Scalar(_))
}

/// Chooses what to fold into the instruction at `at`.
pub struct Folder<'a> {
    pub plan: &'a mut Plan,
    pub trace: &'a Trace,
    pub at: usize,
    pub stress: bool,
}

impl Folder<'_> {
    pub fn fold_operands(&mut self, inst: &Inst) {
        use Scalar::*;
        let args = self.trace.values(inst.args);
        match inst.op {
            Op::Guard(Test::True | Test::False) => {
                // Where the guard fails its condition is known, so the exit needs no register for
                // it.
                let snapshot = if self.stress { &[] } else { snapshot_values(self.trace, inst) };
                if let Some(&opposite) = snapshot.iter().find(|&&it| self.is_opposite(it, args[0]))
                {
                    self.forget(opposite);
                }
                self.condition(args[0], 1 + u32::from(snapshot.contains(&args[0])));
            }
            Op::CallIf(_) | Op::Scalar(IntSelect) => self.condition(args[0], 1),
            Op::Guard(Test::Null | Test::NonNull | Test::Value) => _ = self.load(args[0]),
            Op::Scalar(IntAdd | IntSub | IntMul | IntAnd | IntOr | IntXor)
            | Op::Scalar(FloatAdd | FloatSub | FloatMul | FloatDiv) => _ = self.load(args[1]),
            Op::Scalar(BitsToFloat | IntToFloat) => _ = self.load(args[0]),
            op if op.is_test() => self.comparison(inst),
            _ => {}
        }
    }

    /// The instruction that gives the value, if it is named just so many times.
    fn mentioned(&self, value: Val, times: u32) -> Option<Inst> {
        let matches = !value.is_constant() && self.plan.mentions(value) == times;
        matches.then(|| self.trace.insts[value.index()])
    }

    /// Whether the value is named just once, and is 1 where the condition is 0 and else 0.
    fn is_opposite(&self, value: Val, condition: Val) -> bool {
        let Some(inst) = self.mentioned(value, 1).filter(|_| !condition.is_constant()) else {
            return false;
        };
        let tested = &self.trace.insts[condition.index()];
        match (tested.op, self.trace.values(tested.args)) {
            (Op::Scalar(Scalar::IntAnd), _) => inverted_bit(self.trace, value) == Some(condition),
            (Op::Scalar(op), &[a, b]) => op.opposite().is_some_and(|(opposite, swaps)| {
                inst.op == Op::Scalar(opposite)
                    && self.trace.values(inst.args) == if swaps { [b, a] } else { [a, b] }
            }),
            _ => false,
        }
    }

    /// The value gets no code, and so no longer names its operands.
    fn forget(&mut self, value: Val) {
        self.plan.fold(value);
        for operand in self.trace.values(self.trace.insts[value.index()].args) {
            if !operand.is_constant() {
                self.plan.drop_mention(*operand);
            }
        }
    }

    fn condition(&mut self, value: Val, mentions: u32) {
        match self.mentioned(value, mentions) {
            Some(inst) if inst.op.is_test() && self.no_call_since(value) => {
                self.plan.fold(value);
                self.comparison(&inst);
            }
            _ => self.zero_test(value),
        }
    }

    fn comparison(&mut self, inst: &Inst) {
        match (inst.op, self.trace.values(inst.args)) {
            (Op::Scalar(Scalar::IntEq | Scalar::IntNe), &[a, b])
                if self.trace.constant(b) == Some(0) =>
            {
                self.zero_test(a);
            }
            (Op::Scalar(Scalar::FloatLt | Scalar::FloatLe), &[a, _]) => _ = self.load(a),
            (Op::Scalar(_), &[a, b]) => _ = self.load(b) || self.load(a),
            _ => {}
        }
    }

    fn zero_test(&mut self, value: Val) {
        match self.mentioned(value, 1) {
            Some(inst) if inst.op == Op::Scalar(Scalar::IntAnd) && self.no_call_since(value) => {
                self.plan.fold(value);
            }
            Some(_)
                if let Some(bit) = inverted_bit(self.trace, value)
                    && self.mentioned(bit, 1).is_some()
                    && self.no_call_since(bit) =>
            {
                self.plan.fold(value);
                self.plan.fold(bit);
            }
            _ => _ = self.load(value),
        }
    }

    fn load(&mut self, value: Val) -> bool {
        let folds = self.mentioned(value, 1).is_some_and(|inst| inst.op.is_load())
            && self.no_store_since(value);
        if folds {
            self.plan.fold(value);
        }
        folds
    }

    /// Across a call, two operands would need saving in place of one result.
    fn no_call_since(&self, value: Val) -> bool {
        let between = &self.trace.insts[value.index() + 1..self.at];
        between.len() <= 4 * REACH && !between.iter().any(|inst| inst.op.is_call())
    }

    fn no_store_since(&self, value: Val) -> bool {
        let between = &self.trace.insts[value.index() + 1..self.at];
        between.len() <= REACH && between.iter().all(|inst| leaves_memory(inst.op))
    }
}
