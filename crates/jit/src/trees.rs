//! The life of compiled code. A *tree* is a loop's entry with all its bridges; it is invalidated
//! and freed as a whole, and is named by its entry's unit.

use keelback_trace::{EntityRef, ExitId, FieldId, LoopId, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::counters::Backoff;
use crate::heap;
use crate::joins::Joins;
use crate::state::Engine;

/// The fewest traces that are compiled between searches for code to free.
const MIN_SWEEP_INTERVAL: usize = 64;

pub struct Unit {
    pub tree: UnitId,
    pub target: LoopId,
    /// False once its tree can no longer be entered. Frames may still be running it.
    pub valid: bool,
    /// It is a variant's stub, whose exit has the variant's arguments as its values.
    pub is_stub: bool,
    pub exits: Vec<Exit>,
    /// How often it has been left for the blackhole interpreter.
    pub failures: u64,
    pub references: Vec<u64>,
    /// The quasi-immutable fields that it has folded.
    pub watches: Vec<(u64, FieldId)>,
    /// The loops that it calls, jumps to or has in its snapshots.
    pub mentions: Vec<LoopId>,
    /// The tree whose label it ends at.
    pub goes_to: Option<UnitId>,
    /// For a bridge from a promotion, the first of the promotions that have failed on the way here.
    pub promotion: Option<ExitId>,
    /// Only an entry has any.
    pub joins: Joins,
}

impl Unit {
    /// A valid one that depends on nothing.
    pub fn new(tree: UnitId, target: LoopId) -> Unit {
        Unit {
            tree,
            target,
            valid: true,
            is_stub: false,
            exits: Vec::new(),
            failures: 0,
            references: Vec::new(),
            watches: Vec::new(),
            mentions: Vec::new(),
            goes_to: None,
            promotion: None,
            joins: Joins::default(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Exit {
    pub failures: u32,
    pub backoff: Backoff,
}

#[derive(Default)]
pub struct Trees {
    units: Vec<Option<Unit>>,
    free: Vec<UnitId>,
    /// For each watched object, the trees that have folded its fields.
    watchers: FxHashMap<u64, Vec<(FieldId, UnitId)>>,
    next_sweep: u64,
}

impl Trees {
    pub fn unit(&self, id: UnitId) -> &Unit {
        self.units[id.index()].as_ref().expect("a unit outlives the frames that run it")
    }

    /// Those of the unit's tree.
    pub fn joins(&mut self, unit: UnitId) -> &mut Joins {
        &mut self.unit_mut(self.unit(unit).tree).joins
    }

    /// The bridge of a promotion starts by promoting again. This is the first of such a chain.
    pub fn first_promotion(&self, exit: ExitId) -> ExitId {
        self.unit(exit.unit).promotion.filter(|_| exit.snapshot.index() == 0).unwrap_or(exit)
    }

    pub fn unit_mut(&mut self, id: UnitId) -> &mut Unit {
        self.units[id.index()].as_mut().expect("a unit outlives the frames that run it")
    }

    pub fn exit(&mut self, exit: ExitId) -> &mut Exit {
        &mut self.unit_mut(exit.unit).exits[exit.snapshot.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (UnitId, &Unit)> {
        let entries = self.units.iter().enumerate();
        entries.filter_map(|(index, entry)| Some((UnitId::new(index), entry.as_ref()?)))
    }

    pub fn references(&self) -> impl Iterator<Item = u64> {
        let watched = self.watchers.keys();
        self.iter().flat_map(|(_, unit)| &unit.references).chain(watched).copied()
    }

    fn count(&self) -> usize {
        self.units.len() - self.free.len()
    }

    /// The id that [`Trees::insert`] will give.
    pub fn next_id(&self) -> UnitId {
        self.free.last().copied().unwrap_or(UnitId::new(self.units.len()))
    }

    pub fn insert(&mut self, unit: Unit) {
        for &(object, field) in &unit.watches {
            heap::set_watched(object, true);
            self.watchers.entry(object).or_default().push((field, unit.tree));
        }
        match self.free.pop() {
            Some(id) => self.units[id.index()] = Some(unit),
            None => self.units.push(Some(unit)),
        }
    }

    fn unwatch(&mut self, object: u64, tree: UnitId) {
        let Some(watchers) = self.watchers.get_mut(&object) else { return };
        watchers.retain(|watcher| watcher.1 != tree);
        if watchers.is_empty() {
            self.watchers.remove(&object);
            heap::set_watched(object, false);
        }
    }

    /// The given trees, and all that `successors` leads to from their units.
    fn closure(
        &self,
        mut pending: Vec<UnitId>,
        successors: impl Fn(&Unit, &mut Vec<UnitId>),
    ) -> FxHashSet<UnitId> {
        let mut edges: FxHashMap<UnitId, Vec<UnitId>> = FxHashMap::default();
        self.iter().for_each(|(_, unit)| successors(unit, edges.entry(unit.tree).or_default()));
        let mut reached = FxHashSet::default();
        while let Some(tree) = pending.pop() {
            reached.insert(tree);
            pending.extend(edges.remove(&tree).unwrap_or_default());
        }
        reached
    }
}

impl Engine {
    /// Drops the code that has folded a field which is about to change.
    pub fn invalidate(&self, object: u64, field: FieldId) {
        let watchers = self.trees.borrow().watchers.get(&object).cloned().unwrap_or_default();
        for (_, tree) in watchers.into_iter().filter(|watcher| watcher.0 == field) {
            let (valid, target) = {
                let trees = self.trees.borrow();
                (trees.unit(tree).valid, trees.unit(tree).target)
            };
            if valid {
                self.loops.borrow_mut()[target].backoff.fail();
                self.jit.statistics.borrow_mut().invalidated += 1;
                self.retire(tree);
            }
        }
    }

    /// Asked of a bridge that has come round to its own loop: whether the loop's entry is on a rarer
    /// path than it is, and had better be replaced. Only the entry's path is peeled.
    ///
    /// Compiled code counts nothing. But until it has a bridge it is entered anew after each
    /// failure, so a guard in the first turn that has most of the failures fails on most turns.
    pub fn replaces_entry(&self, exit: ExitId) -> bool {
        let trees = self.trees.borrow();
        let Unit { tree, target, failures, .. } = *trees.unit(exit.unit);
        tree == exit.unit
            && 2 * failures <= 3 * self.params(target).trace_eagerness as u64
            && !self.optimizer.borrow().follows_label(exit)
            && self.loops.borrow_mut()[target].spend_retrace()
    }

    /// Makes a tree unreachable and its running frames leave it, and likewise those that join it.
    pub fn retire(&self, first: UnitId) {
        let (mut trees, mut backend) = (self.trees.borrow_mut(), self.backend.borrow_mut());
        let mut pending = vec![first];
        while let Some(tree) = pending.pop() {
            let &Unit { valid: true, target, .. } = trees.unit(tree) else { continue };
            let mut watched = Vec::new();
            for (index, unit) in trees.units.iter_mut().enumerate() {
                let Some(unit) = unit else { continue };
                pending.extend((unit.goes_to == Some(tree)).then_some(unit.tree));
                if unit.tree == tree {
                    unit.valid = false;
                    watched.append(&mut unit.watches);
                    backend.invalidate(UnitId::new(index));
                }
            }
            watched.into_iter().for_each(|(object, _)| trees.unwatch(object, tree));
            backend.unlink(target);
            self.optimizer.borrow_mut().retire(target);
            let entry = &mut self.loops.borrow_mut()[target];
            entry.code = None;
            self.jit.counters.borrow_mut().pin(entry.hash, -1);
        }
    }

    /// Now and then, frees the code that is invalid or long unused, and forgets idle loops. Called
    /// before a trace is recorded that belongs to `current`'s tree.
    pub fn sweep(&self, current: LoopId) {
        let now = self.loops.borrow().now;
        self.loops.borrow_mut()[current].last_used = now;
        if self.recordings.get() != 0 || now < self.trees.borrow().next_sweep {
            return;
        }
        // A search visits every unit, so the more there are, the rarer it is.
        let interval = MIN_SWEEP_INTERVAL.max(self.trees.borrow().count() / 4);
        self.trees.borrow_mut().next_sweep = now + interval as u64;
        let mut running = Vec::new();
        self.backend.borrow().walk_units(&mut |it| running.push(self.trees.borrow().unit(it).tree));
        self.unused_trees(&running).into_iter().for_each(|tree| self.retire(tree));
        self.free_units(running);

        let trees = self.trees.borrow();
        let mentions =
            trees.iter().flat_map(|(_, unit)| unit.mentions.iter().chain([&unit.target]));
        let mentioned: FxHashSet<LoopId> = mentions.copied().collect();
        let mut idle: Vec<LoopId> = self.loops.borrow().iter().map(|(id, _)| id).collect();
        idle.retain(|id| !mentioned.contains(id) && !self.is_recent(*id));
        for id in idle {
            self.loops.borrow_mut().remove(id);
            self.optimizer.borrow_mut().forget_loop(id);
        }
    }

    fn is_recent(&self, target: LoopId) -> bool {
        let (loops, longevity) = (self.loops.borrow(), self.params(target).loop_longevity);
        longevity <= 0 || loops.now - loops[target].last_used <= longevity as u64
    }

    /// Traces reach each other without the JIT knowing, so all that a used tree names is used.
    fn unused_trees(&self, running: &[UnitId]) -> Vec<UnitId> {
        let (trees, loops) = (self.trees.borrow(), self.loops.borrow());
        let recent = loops.iter().filter(|(id, _)| self.is_recent(*id)).filter_map(|it| it.1.code);
        let used = trees.closure(recent.chain(running.iter().copied()).collect(), |unit, out| {
            out.extend(unit.mentions.iter().filter_map(|&it| loops[it].code).chain(unit.goes_to));
        });
        loops.iter().filter_map(|(_, it)| it.code).filter(|tree| !used.contains(tree)).collect()
    }

    fn free_units(&self, running: Vec<UnitId>) {
        let mut trees = self.trees.borrow_mut();
        let kept = trees.closure(running, |unit, out| out.extend(unit.goes_to));
        let is_dead = |unit: &Unit| !unit.valid && !kept.contains(&unit.tree);
        let dead: Vec<_> =
            trees.iter().filter(|it| is_dead(it.1)).map(|it| (it.0, it.1.tree)).collect();
        for (id, tree) in dead {
            if !trees.unit(id).is_stub {
                self.profile_counts(id);
                self.jit.statistics.borrow_mut().freed[usize::from(id != tree)] += 1;
            }
            self.backend.borrow_mut().free(id);
            self.optimizer.borrow_mut().forget(id);
            self.replays.borrow_mut().forget(id);
            trees.units[id.index()] = None;
            trees.free.push(id);
        }
    }
}
