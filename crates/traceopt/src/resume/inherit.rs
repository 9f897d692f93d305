//! Starts a bridge with what its guard knew.
//!
//! The bridge takes over every memo that can be reached from its inputs and from constants. If it
//! was not handed a memo's value it must compute that again, but it still knows the value's facts.

use keelback_trace::{Op, SnapshotId, Val};

use super::{History, Time, Walker};
use crate::Outcome;
use crate::context::{Context, Vals};
use crate::passes::Pass;

/// The bridge's names for the values of its parent.
struct Names<'a> {
    parent: &'a History,
    time: Time,
    names: Vec<Option<Val>>,
}

impl Names<'_> {
    fn get(&self, value: Val, bridge: &mut Context) -> Option<Val> {
        let value = self.parent.resolve(value, self.time);
        if !value.is_constant() {
            return self.names[value.index()];
        }
        let constant = self.parent.constants[value.index()];
        Some(bridge.constant(constant.kind, constant.bits))
    }

    fn has(&self, value: Val) -> bool {
        self.parent.resolve(value, self.time).is_constant() || self.names[value.index()].is_some()
    }
}

impl Context<'_> {
    pub fn inherit(
        &mut self,
        parent: &History,
        exit: SnapshotId,
        walker: &mut Walker,
    ) -> Outcome<()> {
        let exit = &parent.exits[exit];
        walker.walk_exit(parent, exit);
        let time = exit.time;
        let mut names = Names { parent, time, names: vec![None; parent.lives.len()] };
        for (value, &input) in walker.live.iter().zip(&self.results) {
            names.names[value.index()] = Some(input);
        }
        // A peeled iteration has other ways in than the first iteration.
        let start = if time < parent.label_time { 0 } else { parent.label_time };
        let pending = &parent.stores[exit.stores.range()];
        for memo in parent.memos.values().take_while(|memo| memo.since <= time) {
            let args = &parent.values[memo.args.range()];
            let is_valid = (start <= memo.since || memo.hoisted) && time < memo.until;
            if !is_valid
                || !self.passes.has(if memo.cell { Pass::Heap } else { Pass::Pure })
                || !args.iter().all(|&arg| names.has(arg))
                || memo.cell
                    && pending.iter().any(|store| {
                        store.load(self.program).0 == memo.op && store.args().starts_with(args)
                    })
                || memo.op.is_call() && !names.has(memo.value)
            {
                continue;
            }
            let args: Vals = args.iter().filter_map(|&arg| names.get(arg, self)).collect();
            let value = names.get(memo.value, self).unwrap_or_else(|| {
                let heard_of = self.create(memo.op, &args, Some(parent.kind(memo.value)));
                names.names[memo.value.index()] = Some(heard_of);
                heard_of
            });
            match memo.cell {
                true => self.add_cell(memo.op, &args, value),
                false => self.remember(memo.op, &args, value),
            }
            if let Some((id, _)) = self.history.memos.last().filter(|_| memo.is_tag) {
                self.set_tag(args[0], id);
            }
        }
        for fact in parent.facts.iter().filter(|fact| (start..=time).contains(&fact.since)) {
            if let Some(value) = names.names[fact.value.index()] {
                self.learn(value, fact.facts)?;
            }
        }
        if let Some((value, truth)) = exit.refuted.filter(|_| self.passes.has(Pass::Rewrite))
            && let Some(value) = names.get(value, self)
        {
            self.assume(value, truth)?;
        }
        debug_assert!(self.schedule.iter().all(|&it| self.node(it).op == Op::Input));
        Ok(())
    }
}
