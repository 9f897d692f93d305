//! What each function may do, with all that it calls.

use std::sync::Arc;

use super::CallGraph;
use super::calls::node_of;
use crate::*;

/// A sparse bit set, which clones share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocationSet(Arc<[(u32, u64)]>);

impl Location {
    /// The word and the bit that stand for it in a set.
    fn bit(self) -> (u32, u64) {
        let index = match self {
            Location::Raw => 0,
            Location::Items(ty) => 2 * ty.as_u32() + 2,
            Location::Field(field) => 2 * field.as_u32() + 1,
        };
        (index / 64, 1 << (index % 64))
    }

    fn at(index: u32) -> Location {
        match index {
            0 => Location::Raw,
            _ if index % 2 == 1 => Location::Field(FieldId::from_u32(index / 2)),
            _ => Location::Items(TypeId::from_u32(index / 2 - 1)),
        }
    }
}

impl LocationSet {
    pub fn contains(&self, location: Location) -> bool {
        let (word, bit) = location.bit();
        self.0.binary_search_by_key(&word, |it| it.0).is_ok_and(|index| self.0[index].1 & bit != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Location> {
        self.0.iter().flat_map(|&(word, bits)| {
            let set = (0..64).filter(move |bit| bits >> bit & 1 != 0);
            set.map(move |bit| Location::at(word * 64 + bit))
        })
    }

    /// Some locations together with all of some sets.
    pub fn union<'a>(
        locations: impl IntoIterator<Item = Location>,
        sets: impl IntoIterator<Item = &'a LocationSet>,
    ) -> LocationSet {
        let mut words: Vec<_> = locations.into_iter().map(Location::bit).collect();
        let mut sets: Vec<_> = sets.into_iter().filter(|set| !set.is_empty()).collect();
        sets.sort_unstable_by_key(|set| set.0.as_ptr());
        sets.dedup_by_key(|set| set.0.as_ptr());
        sets.iter().for_each(|set| words.extend(set.0.iter()));
        words.sort_by_key(|it| it.0);
        words.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 |= if same { next.1 } else { 0 };
            same
        });
        let equal = sets.into_iter().find(|set| *set.0 == *words);
        equal.cloned().unwrap_or_else(|| LocationSet(words.into()))
    }
}

/// What a call may do. The sets leave out accesses to objects that the accessing function has
/// itself allocated, which no caller can have seen before the call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub can_raise: bool,
    pub can_collect: bool,
    /// It may stop the program or never return.
    pub can_stop: bool,
    /// It has an operation that must stay in place: an impure native, a keep-alive, a JIT hint, or
    /// the allocation of an object with a finalizer.
    pub is_pinned: bool,
    pub reads: LocationSet,
    pub writes: LocationSet,
}

pub struct Effects {
    function_count: usize,
    /// For each node of the call graph.
    summaries: Vec<Summary>,
    finalizers: Summary,
}

impl Effects {
    pub fn of(module: &Module, calls: &CallGraph) -> Effects {
        let mut effects = Effects {
            function_count: module.functions.len(),
            summaries: vec![Summary::default(); calls.successors.len()],
            finalizers: Summary::default(),
        };
        effects.find_raisers(module, calls);
        for group in &calls.groups {
            effects.summarize(module, calls, group);
        }
        let finalizers = module.types.values().filter_map(Type::finalizer);
        let finalizers: Vec<_> = finalizers.map(|it| effects.function(it)).collect();
        effects.finalizers = Summary {
            reads: LocationSet::union([], finalizers.iter().map(|it| &it.reads)),
            writes: LocationSet::union([], finalizers.iter().map(|it| &it.writes)),
            ..Summary::default()
        };
        effects
    }

    pub fn function(&self, function: FuncId) -> &Summary {
        &self.summaries[function.index()]
    }

    /// What any of a table's functions may do.
    pub fn table(&self, table: TableId) -> &Summary {
        &self.summaries[self.function_count + 2 + table.index()]
    }

    /// `None` if the operation is not a call.
    pub fn callee(&self, op: Op) -> Option<&Summary> {
        node_of(op, self.function_count).map(|node| &self.summaries[node as usize])
    }

    /// What finalizers read and write, which may happen wherever the program can collect. The
    /// other summaries leave that out.
    pub fn finalizers(&self) -> &Summary {
        &self.finalizers
    }

    pub fn can_raise(&self, op: Op) -> bool {
        self.callee(op).is_some_and(|callee| callee.can_raise)
    }

    pub fn can_collect(&self, op: Op) -> bool {
        collects(op.effect()) || self.callee(op).is_some_and(|callee| callee.can_collect)
    }

    /// Handlers stop exceptions, so this is not the same throughout a cycle.
    fn find_raisers(&mut self, module: &Module, calls: &CallGraph) {
        let mut passes_on_to = vec![Vec::new(); self.summaries.len()];
        let jit = self.function_count as u32;
        let mut pending = vec![jit];
        for (id, function) in &module.functions {
            if function.attributes.overflow_raises && calls.is_recursive(id) {
                pending.push(id.as_u32());
            }
            for block in function.blocks.values() {
                if matches!(block.exit, Exit::Raise(_)) {
                    pending.push(id.as_u32());
                }
                let caught = usize::from(matches!(block.exit, Exit::Catch { .. }));
                let uncaught = block.insts.iter().rev().skip(caught);
                for node in uncaught.filter_map(|inst| node_of(inst.op, self.function_count)) {
                    passes_on_to[node as usize].push(id.as_u32());
                }
            }
        }
        for table in self.function_count..self.summaries.len() {
            for &callee in &calls.successors[table] {
                passes_on_to[callee as usize].push(table as u32);
            }
        }
        while let Some(node) = pending.pop() {
            self.summaries[node as usize].can_raise = true;
            pending.append(&mut passes_on_to[node as usize]);
        }
    }

    fn summarize(&mut self, module: &Module, calls: &CallGraph, group: &[u32]) {
        let mut all = Summary::default();
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for id in group.iter().filter_map(|&node| calls.function_at(node)) {
            all.can_stop |= calls.is_recursive(id);
            scan(module, &module.functions[id], &mut all, &mut reads, &mut writes);
        }
        if group.contains(&(self.function_count as u32)) {
            (all.can_collect, all.can_stop, all.is_pinned) = (true, true, true);
            reads.extend(module.jit.iter().flat_map(|_| everything(module)));
            writes.extend(module.jit.iter().flat_map(|_| everything(module)));
        }
        if group.contains(&(self.function_count as u32 + 1)) {
            (all.can_stop, all.is_pinned) = (true, true);
            reads.push(Location::Raw);
            writes.push(Location::Raw);
        }
        let callees = group.iter().flat_map(|&node| &calls.successors[node as usize]);
        let callees: Vec<_> = callees.map(|&node| &self.summaries[node as usize]).collect();
        for callee in &callees {
            all.can_collect |= callee.can_collect;
            all.can_stop |= callee.can_stop;
            all.is_pinned |= callee.is_pinned;
        }
        all.reads = LocationSet::union(reads, callees.iter().map(|it| &it.reads));
        all.writes = LocationSet::union(writes, callees.iter().map(|it| &it.writes));
        for &node in group {
            let summary = &mut self.summaries[node as usize];
            *summary = Summary { can_raise: summary.can_raise, ..all.clone() };
        }
    }
}

fn everything(module: &Module) -> impl Iterator<Item = Location> {
    let fields = module.fields.keys().map(Location::Field);
    fields.chain(module.types.keys().map(Location::Items)).chain([Location::Raw])
}

fn collects(effect: Effect) -> bool {
    matches!(
        effect,
        Effect::Allocates | Effect::PureAllocates | Effect::External { collects: true }
    )
}

/// Adds what a function does itself.
fn scan(
    module: &Module,
    function: &Function,
    all: &mut Summary,
    reads: &mut Vec<Location>,
    writes: &mut Vec<Location>,
) {
    let mut fresh = EntitySet::new();
    for (id, block) in &function.blocks {
        // Whatever the order of the blocks, a loop has an edge that does not lead forwards.
        all.can_stop |= matches!(block.exit, Exit::Trap(..))
            || block.exit.edges().iter().any(|edge| edge.target <= id);
        for inst in &block.insts {
            let effect = inst.op.effect();
            let is_old =
                |index: usize| !inst.args[index].var().is_some_and(|it| fresh.contains(it));
            all.can_collect |= collects(effect);
            all.is_pinned |=
                matches!(inst.op, Op::New(ty) if module.types[ty].finalizer().is_some());
            match effect {
                Effect::Allocates => inst.result.into_iter().for_each(|it| _ = fresh.insert(it)),
                Effect::Reads(location) => reads.extend(is_old(0).then_some(location)),
                Effect::Writes(location) => writes.extend(is_old(0).then_some(location)),
                Effect::Copies { from, to } => {
                    reads.extend(is_old(0).then_some(from));
                    writes.extend(is_old(2).then_some(to));
                }
                Effect::Traps => all.can_stop = true,
                Effect::Marks => all.is_pinned = true,
                Effect::External { .. } => {
                    all.is_pinned = true;
                    reads.push(Location::Raw);
                    writes.push(Location::Raw);
                }
                Effect::Pure | Effect::PureAllocates | Effect::Calls | Effect::Anything => {}
            }
        }
    }
}
