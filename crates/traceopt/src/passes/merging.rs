//! Merges a guard into an earlier, weaker one on the same value.
//!
//! That is sound because the decision that a failed guard stands for is taken again. A fatal guard
//! has nowhere to resume, so it first borrows the exit of the guard before it.

use keelback_trace::{Op, Scalar, Test, Val};
use smallvec::SmallVec;

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, extend};

impl Context<'_> {
    /// Keeps a guard on whether an object is null, or on its type or identity.
    pub(super) fn guard_object(&mut self, object: Val, ins: Ins) -> Outcome<()> {
        if !self.merge_object_guard(object, ins) {
            let guard = self.after(Pass::Rewrite, ins)?;
            self.node_mut(guard).tested_by = self.node_mut(object).tested_by.replace(guard);
        }
        Ok(())
    }

    fn merge_object_guard(&mut self, object: Val, ins: Ins) -> bool {
        let earlier =
            std::iter::successors(self.node(object).tested_by, |&it| self.node(it).tested_by);
        let mut earlier: SmallVec<[Val; 4]> = match ins.op {
            Op::Guard(Test::Type(_)) => earlier.collect(),
            // Each value that fails needs a bridge, so this test moves across no other.
            Op::Guard(Test::Value) => {
                earlier.take(1).filter(|&it| self.is_last_guard(it)).collect()
            }
            _ => return false,
        };
        while let Some(first) = earlier.pop() {
            let test = match (self.node(first).op, ins.op) {
                (Op::Guard(Test::NonNull), Op::Guard(Test::Type(ty))) => Test::NonNullType(ty),
                (_, Op::Guard(test)) => test,
                _ => return false,
            };
            if self.change_guard(first, test, ins.args) {
                for implied in earlier {
                    self.drop_guard(implied);
                }
                self.node_mut(object).tested_by = Some(first);
                return true;
            }
        }
        false
    }

    /// Guards an outcome of a comparison that the program does not make, if there is an exit to
    /// borrow, and says whether there was.
    pub(super) fn guess(
        &mut self,
        comparison: Scalar,
        args: [Val; 2],
        outcome: bool,
    ) -> Outcome<bool> {
        let Some(exit) = self.repeat_exit(self.schedule.len()) else { return Ok(false) };
        let condition = self.push(Op::Scalar(comparison), &args);
        let guard =
            self.push(Op::Guard(if outcome { Test::True } else { Test::False }), &[condition]);
        self.node_mut(guard).exit = Some(exit);
        self.remember(Op::Scalar(comparison), &args, condition);
        self.learn_truth(condition, outcome).map(|()| true)
    }

    fn is_last_guard(&self, guard: Val) -> bool {
        self.node(guard).exit.is_some_and(|exit| self.history.exits[exit].time + 1 == self.now)
    }

    /// Leaves an operation in its place that nothing uses.
    fn drop_guard(&mut self, guard: Val) {
        let node = self.node_mut(guard);
        (node.op, node.exit) = (Op::Scalar(Scalar::IntAnd), None);
    }

    pub(super) fn change_guard(&mut self, guard: Val, test: Test, args: &[Val]) -> bool {
        // What a join demands may never hold, and then the earlier guard's bridge would do the
        // same.
        if self.exits.is_joining()
            && self.node(guard).exit.is_some_and(|it| self.history.exits[it].retreat.is_none())
        {
            return false;
        }
        let own = self.node(guard).exit.filter(|&exit| !self.history.exits[exit].fatal);
        let before = self.node(guard).position as usize - 1;
        let Some(id) = own.or_else(|| self.repeat_exit(before)) else { return false };
        let span = extend(&mut self.operands, args.iter().copied());
        let node = self.node_mut(guard);
        (node.op, node.args, node.exit) = (Op::Guard(test), span, Some(id));
        let exit = &mut self.history.exits[id];
        exit.refuted = None;
        exit.promoted = (test == Test::Value).then_some(args[0]);
        true
    }
}
