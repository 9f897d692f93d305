//! Branches, and what each side learns about the values that were tested.

use keelback_host::syntax::{CompareOp, Expr, ExprKind};

use crate::builder::{Builder, Path};
use crate::{Arg, Op, Test};

/// The paths on which a condition is true, and those on which it is false.
#[derive(Default)]
pub struct Outcomes {
    pub yes: Vec<Path>,
    pub no: Vec<Path>,
}

impl Outcomes {
    fn negated(self) -> Outcomes {
        Outcomes { yes: self.no, no: self.yes }
    }
}

/// The comparison that says the same with its operands exchanged.
pub fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Lt => CompareOp::Gt,
        CompareOp::Le => CompareOp::Ge,
        CompareOp::Gt => CompareOp::Lt,
        CompareOp::Ge => CompareOp::Le,
        other => other,
    }
}

impl<'a> Builder<'a, '_> {
    /// Continues where the condition is true, and returns the paths on which it is false.
    pub fn when(&mut self, condition: &'a Expr) -> Vec<Path> {
        let outcomes = self.condition(condition);
        self.follow(outcomes)
    }

    /// Like [`Self::when`], for a value.
    pub fn when_value(&mut self, value: Arg) -> Vec<Path> {
        let outcomes = self.branch(value);
        self.follow(outcomes)
    }

    fn follow(&mut self, outcomes: Outcomes) -> Vec<Path> {
        self.merge(outcomes.yes);
        outcomes.no
    }

    pub fn condition(&mut self, condition: &'a Expr) -> Outcomes {
        if self.here.is_none() {
            return Outcomes::default();
        }
        match &condition.kind {
            ExprKind::Not(inner) => self.condition(inner).negated(),
            ExprKind::And(items) => self.short_circuit(items, |outcomes| outcomes),
            ExprKind::Or(items) => self.short_circuit(items, Outcomes::negated),
            ExprKind::Compare(first, rest) if rest.len() > 1 => {
                let mut no = Vec::new();
                let mut left = self.expression(first);
                for (op, right) in rest {
                    let right = self.expression(right);
                    self.span = condition.span;
                    let result = self.compare(*op, left, right.clone());
                    no.extend(self.when_value(result));
                    left = right;
                }
                Outcomes { yes: self.here.take().into_iter().collect(), no }
            }
            _ => {
                let value = self.expression(condition);
                self.branch(value)
            }
        }
    }

    /// `and`, or `or` if `orient` negates.
    fn short_circuit(&mut self, items: &'a [Expr], orient: fn(Outcomes) -> Outcomes) -> Outcomes {
        let mut all = Outcomes::default();
        for item in items {
            self.merge(std::mem::take(&mut all.yes));
            let outcomes = orient(self.condition(item));
            all.yes = outcomes.yes;
            all.no.extend(outcomes.no);
        }
        orient(all)
    }

    /// The value of `a and b and ...`, or with `or` if `stop_at` is true.
    pub fn boolean_value(&mut self, items: &'a [Expr], stop_at: bool) -> Arg {
        let mut ends = Vec::new();
        let (last, others) = items.split_last().expect("a boolean operator has operands");
        for item in others {
            let value = self.expression(item);
            let Outcomes { yes, no } = self.branch(value.clone());
            let (stop, go_on) = if stop_at { (yes, no) } else { (no, yes) };
            self.merge(stop);
            let value = self.narrow(&value, Test::Truth, &Arg::NONE, stop_at);
            ends.push((self.here.take(), value, item.span));
            self.merge(go_on);
        }
        let value = self.expression(last);
        ends.push((self.here.take(), value, last.span));
        self.merge_values(ends)
    }

    pub fn outcome_value(&mut self, outcomes: Outcomes) -> Arg {
        let span = self.span;
        let yes = outcomes.yes.into_iter().map(|path| (Some(path), Arg::bool(true), span));
        let no = outcomes.no.into_iter().map(|path| (Some(path), Arg::bool(false), span));
        self.merge_values(yes.chain(no).collect())
    }

    pub fn truth(&mut self, value: Arg) -> Arg {
        if let Some(truth) = self.fold_container("truth", &value, &[]) {
            return Arg::Const(truth);
        }
        match value.constant().and_then(|constant| self.world.truth(constant)) {
            Some(truth) => Arg::bool(truth),
            None => self.emit(Op::Truth, vec![value]),
        }
    }

    pub fn not(&mut self, value: Arg) -> Arg {
        match self.truth(value) {
            Arg::Const(truth) => Arg::bool(Arg::Const(truth) == Arg::bool(false)),
            truth => self.emit(Op::Not, vec![truth]),
        }
    }

    pub fn branch(&mut self, value: Arg) -> Outcomes {
        let truth = self.truth(value);
        let Some(before) = self.here.clone() else { return Outcomes::default() };
        if truth.var().is_none() {
            let outcomes = Outcomes { yes: self.here.take().into_iter().collect(), no: Vec::new() };
            return if truth == Arg::bool(true) { outcomes } else { outcomes.negated() };
        }
        let (yes, no) = (self.fork(&before), self.fork(&before));
        self.leave(Op::Branch { then: yes.block, otherwise: no.block }, vec![truth.clone()]);
        let [yes, no] = [(yes, true), (no, false)].map(|(path, holds)| {
            self.here = Some(path);
            self.learn(&truth, holds);
            self.here.take().into_iter().collect()
        });
        Outcomes { yes, no }
    }

    /// Narrows what the truth of `tested` tells about.
    fn learn(&mut self, tested: &Arg, holds: bool) {
        let Some(node) = self.definition(tested).map(|node| &self.graph.nodes[node]) else {
            return;
        };
        match (node.op.clone(), &node.args.clone()[..]) {
            (Op::Not, [inner]) => self.learn(inner, !holds),
            (Op::Truth, [inner]) => {
                self.narrow(inner, Test::Truth, &Arg::NONE, holds);
                self.learn(inner, holds);
            }
            (Op::Compare(op), [left, right]) if op != CompareOp::In => {
                for (value, op, other) in [(left, op, right), (right, mirrored(op), left)] {
                    if !matches!(op, CompareOp::Eq | CompareOp::Ne) || *other == Arg::NONE {
                        self.narrow(value, Test::Compare(op), other, holds);
                    }
                    if holds
                        && matches!(op, CompareOp::Is | CompareOp::Eq)
                        && let Some(instance) = self.class_was_taken_of(value)
                    {
                        self.narrow(&instance, Test::HasClass, other, true);
                    }
                }
            }
            (Op::Call(_), [callee, value, class]) if self.is_builtin(callee, "isinstance") => {
                let narrowed = self.narrow(value, Test::IsInstance, class, holds);
                self.note_attribute(&narrowed);
            }
            _ => {}
        }
    }

    /// The `x` of `type(x)` or `x.__class__`.
    fn class_was_taken_of(&mut self, class: &Arg) -> Option<Arg> {
        let node = &self.graph.nodes[self.definition(self.before_narrowing(class))?];
        match (&node.op, &node.args.clone()[..]) {
            (Op::GetAttr(name), [instance]) if &**name == "__class__" => Some(instance.clone()),
            (Op::Call(_), [callee, instance]) => {
                self.is_builtin(callee, "type").then(|| instance.clone())
            }
            _ => None,
        }
    }

    pub fn is_builtin(&mut self, callee: &Arg, wanted: &str) -> bool {
        callee.constant().and_then(|callee| self.world.builtin_name(callee)).as_deref()
            == Some(wanted)
    }
}
