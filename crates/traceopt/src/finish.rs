//! Drops dead code, chooses the label's parameters and writes the optimised trace.

use keelback_trace::{Inst, Op, PrimaryMap, Purity, Snapshot, SnapshotId, Trace, Val};

use crate::context::{Context, Vals};
use crate::driver::Finished;
use crate::loops::{Peeled, Variable};
use crate::resume::{Exit, History, NEVER, Spare};
use crate::{Optimized, Provenance, references};

/// Each spare value lengthens every exit.
const MAX_SPARES: usize = 48;

impl Context<'_> {
    pub fn finish(mut self) -> Finished {
        let mut peeled = self.peeled.take();
        let used = self.find_used(peeled.as_mut());
        self.choose_spares(&used, peeled.as_ref());
        let (trace, provenance) = self.write(&used, peeled.as_ref());
        let mut history = self.history;
        history.shrink();
        let (references, virtuals_forced) = (references(&history), self.virtuals_forced);
        (
            Optimized { trace, references, virtuals_forced, never_repeats: false, provenance },
            history,
            peeled.map(|it| it.contract),
        )
    }

    pub fn has_effect(&self, op: Op) -> bool {
        let is_plain = matches!(op, Op::Scalar(_) | Op::New(_) | Op::NewArray(_))
            || op.is_load()
            || op.is_test();
        !is_plain && (self.purity(op) == Purity::Impure || op.can_raise(self.program))
    }

    /// Which nodes are needed where they are scheduled. Marks the label's parameters too.
    fn find_used(&self, mut peeled: Option<&mut Peeled>) -> Vec<bool> {
        let label = peeled.as_ref().map_or(usize::MAX, |peeled| peeled.label);
        let is_late = |value| self.node(value).position as usize > label;
        let mut used = vec![false; self.nodes.len()];
        // Each with whether its user follows the label.
        let mut wanted: Vec<(Val, bool)> = Vec::new();
        // A read-only call may still fail a check.
        let stays = |op| self.has_effect(op) || self.purity(op) == Purity::ReadOnly;
        let roots = self.schedule.iter().filter(|&&value| stays(self.node(value).op));
        wanted.extend(roots.map(|&value| (value, is_late(value))));
        for carried in peeled.iter().flat_map(|peeled| &peeled.carried) {
            wanted.extend(carried.is_precious.then_some((carried.value, true)));
        }
        while let Some((value, late)) = wanted.pop() {
            if value.is_constant() {
                continue;
            }
            if let Some(peeled) = peeled.as_mut().filter(|_| late && !is_late(value)) {
                let index = peeled.variables[&value];
                if let Variable::Real { is_parameter: is @ false, .. } =
                    &mut peeled.contract.variables[index]
                {
                    *is = true;
                    wanted.extend([
                        (peeled.carried[index].first, false),
                        (peeled.carried[index].next, true),
                    ]);
                }
            } else if !std::mem::replace(&mut used[value.index()], true) {
                let live = self.node(value).exit.map_or(&[][..], |exit| self.state_of(exit));
                let is_new = |arg: &&Val| !arg.is_constant() && (late || !used[arg.index()]);
                let needs = self.args_of(value).iter().chain(live).filter(is_new);
                wanted.extend(needs.map(|&arg| (arg, late)));
            }
        }
        used
    }

    fn state_of(&self, exit: SnapshotId) -> &[Val] {
        &self.exits.live[self.exits.lists[exit].range()]
    }

    /// Values that are live to the end anyway, and the results of loop-invariant calls.
    fn choose_spares(&mut self, used: &[bool], peeled: Option<&Peeled>) {
        let label_time = if peeled.is_some() { self.history.label_time } else { NEVER };
        let mut spares = Vec::new();
        for memo in self.history.memos.values().filter(|memo| !memo.value.is_constant()) {
            if self.purity(memo.op) == Purity::LoopInvariant && used[memo.value.index()] {
                let end = if memo.since < label_time { label_time } else { NEVER };
                spares.push(Spare { value: memo.value, during: memo.since..end });
            }
        }
        if let Some(peeled) = peeled {
            let mut invariants: Vec<_> =
                peeled.parameters().filter(|it| it.next == it.value).collect();
            invariants.sort_by_key(|carried| !carried.is_precious);
            spares.extend(
                invariants.iter().map(|it| Spare { value: it.value, during: label_time..NEVER }),
            );
        } else if let Some(&end) = self.schedule.last()
            && let Op::Goto(_) = self.node(end).op
        {
            let is_input =
                |value: &&Val| !value.is_constant() && self.node(**value).op == Op::Input;
            let inputs = self.args_of(end).iter().filter(is_input);
            spares.extend(inputs.map(|&value| Spare { value, during: 0..NEVER }));
        }
        spares.truncate(MAX_SPARES);
        self.history.spares = spares;
    }

    fn write(&mut self, used: &[bool], peeled: Option<&Peeled>) -> (Trace, Vec<Provenance>) {
        let mut writer = Writer {
            out: Trace::default(),
            provenance: Vec::with_capacity(self.schedule.len()),
            exits: PrimaryMap::with_capacity(self.history.exits.len()),
            names: vec![None; self.nodes.len()],
            constants: vec![None; self.history.constants.len()],
        };
        writer.out.insts.reserve(self.schedule.len());
        writer.out.operands.reserve(self.operands.len() + self.exits.live.len());
        let schedule = std::mem::take(&mut self.schedule);
        let (before, after) = schedule.split_at(peeled.map_or(schedule.len(), |it| it.label));
        for &value in before.iter().filter(|value| used[value.index()]) {
            self.write_node(value, &mut writer);
        }
        if let Some(peeled) = peeled {
            let firsts: Vals = peeled.parameters().map(|carried| carried.first).collect();
            writer.push(&self.history, Op::Label, &firsts);
            writer.names.fill(None);
            for carried in peeled.parameters() {
                let kind = self.history.kind(carried.value);
                let input = writer.out.push(Op::Input, &[], Some(kind), None);
                writer.names[carried.value.index()] = Some(input);
            }
            writer.provenance.resize(writer.out.insts.len(), Provenance::default());
            for &value in after.iter().filter(|value| used[value.index()]) {
                self.write_node(value, &mut writer);
            }
            let nexts: Vals = peeled.parameters().map(|carried| carried.next).collect();
            writer.push(&self.history, Op::Goto(self.unit), &nexts);
            let end = self.results.len() as u32;
            writer.provenance.push(Provenance { made: end, placed: end, was_virtual: false });
        }
        self.history.exits = writer.exits;
        (writer.out, writer.provenance)
    }

    fn write_node(&mut self, value: Val, writer: &mut Writer) {
        // What was made for a merged guard is not in the schedule.
        for at in self.node(value).args.range().take(1) {
            let arg = self.operands[at];
            if !arg.is_constant() && writer.names[arg.index()].is_none() {
                self.write_node(arg, writer);
            }
        }
        let snapshot = self.node(value).exit.map(|exit| self.write_exit(exit, writer));
        let args = writer.span(&self.history, self.args_of(value));
        let (op, result) = (self.node(value).op, self.history.lives[value.index()].kind);
        writer.names[value.index()] = Some(Val::of_inst(writer.out.insts.len()));
        writer.out.insts.push(Inst { op, result, args, snapshot });
        let [made, placed] = self.node(value).stems_from;
        let was_virtual = self.history.lives[value.index()].contents.is_some();
        writer.provenance.push(Provenance {
            made: if was_virtual { made } else { placed },
            placed,
            was_virtual,
        });
    }

    /// Keeps the exit, under the id of its snapshot.
    fn write_exit(&mut self, id: SnapshotId, writer: &mut Writer) -> SnapshotId {
        let (history, walker) = (&self.history, &mut self.exits.walker);
        let exit = &history.exits[id];
        let mut live = &self.exits.live[self.exits.lists[id].range()];
        if exit.promoted.is_some() || !history.spares.is_empty() {
            walker.start(history, exit.time);
            live.iter().for_each(|&value| walker.visit(history, value));
            walker.walk_extras(history, exit);
            live = &walker.live;
        }
        let (values, fatal) = (writer.span(history, live), exit.fatal);
        let promoted_at = exit.promoted.and_then(|value| walker.index_of(value));
        writer.exits.push(Exit { promoted_at: promoted_at.map(|index| index as u32), ..*exit });
        writer.out.snapshots.push(Snapshot { parent: None, place: 0, values, fatal })
    }
}

struct Writer {
    out: Trace,
    provenance: Vec<Provenance>,
    exits: PrimaryMap<SnapshotId, Exit>,
    names: Vec<Option<Val>>,
    constants: Vec<Option<Val>>,
}

impl Writer {
    fn span(&mut self, history: &History, values: &[Val]) -> keelback_trace::Span {
        let Writer { out, names, constants, .. } = self;
        let renamed = values.iter().map(|value| match value.is_constant() {
            true => *constants[value.index()].get_or_insert_with(|| {
                out.constants.push(history.constants[value.index()]);
                Val::of_constant(out.constants.len() - 1)
            }),
            false => names[value.index()].expect("a value is written before its uses"),
        });
        crate::context::extend(&mut out.operands, renamed)
    }

    fn push(&mut self, history: &History, op: Op, args: &[Val]) {
        let args = self.span(history, args);
        self.out.insts.push(Inst { op, result: None, args, snapshot: None });
    }
}
