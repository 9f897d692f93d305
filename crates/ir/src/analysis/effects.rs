//! What each function may do, with all that it calls.

use super::calls::{driver_callbacks, node_of};
use super::{CallGraph, LocationSet};
use crate::*;

/// What a call may do. The sets leave out accesses to objects that the accessing function has
/// itself allocated, and the stores of constructors to theirs, since no caller can have seen those
/// objects before the call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub can_raise: bool,
    pub can_collect: bool,
    /// It may stop the program or never return.
    pub can_stop: bool,
    /// It has an operation that must stay in place: an impure native, a keep-alive, a JIT hint, or
    /// the allocation of an object with a finalizer.
    pub is_pinned: bool,
    /// It may ask for a collection, or list references. The sets leave that out.
    pub walks_the_heap: bool,
    pub reads: LocationSet,
    pub writes: LocationSet,
    /// What it writes in other objects than its first argument.
    writes_elsewhere: LocationSet,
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
                let uncaught =
                    block.insts[..block.caught_call().unwrap_or(block.insts.len())].iter();
                for node in uncaught.filter_map(|inst| node_of(inst.op, self.function_count)) {
                    passes_on_to[node as usize].push(id.as_u32());
                }
            }
        }
        // The JIT raises anyway, and nothing that a callback raises passes through C.
        for table in self.function_count + 2..self.summaries.len() {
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
        let mut scan = Scan::default();
        for &node in group {
            let successors = calls.successors[node as usize].iter();
            let callees = successors.map(|&callee| &self.summaries[callee as usize]);
            callees.clone().for_each(|callee| scan.call(callee));
            match calls.function_at(node) {
                Some(id) => scan.function(module, self, id, calls.is_recursive(id)),
                None => scan.writes_elsewhere.sets.extend(callees.map(|it| &it.writes)),
            }
        }
        let jit = self.function_count as u32;
        if group.contains(&jit) {
            scan.all.can_collect = true;
            scan.foreign(module.jit.iter().flat_map(|_| every_location(module)));
        }
        if group.contains(&(jit + 1)) {
            scan.foreign([Location::Raw]);
        }
        let all = scan.finish();
        for &node in group {
            let summary = &mut self.summaries[node as usize];
            *summary = Summary { can_raise: summary.can_raise, ..all.clone() };
        }
    }
}

pub fn every_location(module: &Module) -> impl Iterator<Item = Location> {
    let fields = module.fields.keys().map(Location::Field);
    fields.chain(module.types.keys().map(Location::Items)).chain([Location::Raw])
}

fn collects(effect: Effect) -> bool {
    matches!(
        effect,
        Effect::Allocates | Effect::PureAllocates | Effect::External { collects: true }
    )
}

/// The parts of a [`LocationSet`] that is being gathered.
#[derive(Default)]
struct Accesses<'a> {
    locations: Vec<Location>,
    sets: Vec<&'a LocationSet>,
}

/// Gathers what the functions of one group do.
#[derive(Default)]
struct Scan<'a> {
    all: Summary,
    reads: Accesses<'a>,
    writes_to_first: Accesses<'a>,
    writes_elsewhere: Accesses<'a>,
}

impl<'a> Scan<'a> {
    /// Adds all but the callee's writes, which depend on what it is given.
    fn call(&mut self, callee: &'a Summary) {
        self.all.can_collect |= callee.can_collect;
        self.all.can_stop |= callee.can_stop;
        self.all.is_pinned |= callee.is_pinned;
        self.all.walks_the_heap |= callee.walks_the_heap;
        self.reads.sets.push(&callee.reads);
    }

    /// Adds code that is not in the module.
    fn foreign(&mut self, accessed: impl IntoIterator<Item = Location>) {
        (self.all.can_stop, self.all.is_pinned) = (true, true);
        accessed.into_iter().for_each(|location| self.read_and_write(location));
    }

    fn read_and_write(&mut self, location: Location) {
        self.reads.locations.push(location);
        self.writes_elsewhere.locations.push(location);
    }

    fn function(&mut self, module: &Module, effects: &'a Effects, id: FuncId, is_recursive: bool) {
        let function = &module.functions[id];
        // A cycle shares one summary, in which no one argument is the first.
        let first = function.params().first().filter(|_| !is_recursive);
        let first = first.copied().filter(|&it| function.values[it] == Kind::Ref);
        let mut objects = Objects { first, fresh: EntitySet::new() };
        self.all.can_stop |= is_recursive;
        for (id, block) in &function.blocks {
            // Whatever the order of the blocks, a loop has an edge that does not lead forwards.
            self.all.can_stop |= matches!(block.exit, Exit::Trap(..))
                || block.exit.edges().iter().any(|edge| edge.target <= id);
            block.insts.iter().for_each(|inst| self.inst(module, effects, inst, &mut objects));
        }
    }

    fn inst(&mut self, module: &Module, effects: &'a Effects, inst: &Inst, objects: &mut Objects) {
        let effect = inst.op.effect();
        self.all.can_collect |= collects(effect);
        self.all.is_pinned |=
            matches!(inst.op, Op::New(ty) if module.types[ty].finalizer().is_some());
        if let Effect::Reads(from) | Effect::Copies { from, .. } = effect {
            self.reads.locations.extend((!objects.is_fresh(inst.args[0])).then_some(from));
        }
        match effect {
            Effect::Allocates => objects.fresh.extend(inst.result),
            Effect::Writes(to) | Effect::Copies { to, .. } => {
                let target = inst.args[if effect == Effect::Writes(to) { 0 } else { 2 }];
                if let Some(writes) = self.writes_to(target, objects) {
                    writes.locations.push(to);
                }
            }
            Effect::Calls | Effect::Anything => {
                let Some(callee) = effects.callee(inst.op) else { return };
                self.writes_elsewhere.sets.push(&callee.writes_elsewhere);
                let first = inst.args.first().and_then(|&first| self.writes_to(first, objects));
                if let Some(writes) = first {
                    writes.sets.push(&callee.writes);
                }
            }
            Effect::Traps => self.all.can_stop = true,
            Effect::Marks => {
                self.all.is_pinned = true;
                let callbacks = driver_callbacks(module, inst.op);
                self.writes_elsewhere.sets.extend(callbacks.map(|it| &effects.function(it).writes));
            }
            Effect::External { .. } => {
                self.all.is_pinned = true;
                self.read_and_write(Location::Raw);
                self.all.walks_the_heap |= matches!(inst.op, Op::Native(it) if it.walks_the_heap());
            }
            Effect::Pure | Effect::PureAllocates | Effect::Reads(_) => {}
        }
    }

    /// Where the writes to an object count, if they do.
    fn writes_to(&mut self, object: Operand, objects: &Objects) -> Option<&mut Accesses<'a>> {
        match object {
            _ if objects.is_fresh(object) => None,
            Operand::Var(value) if Some(value) == objects.first => Some(&mut self.writes_to_first),
            _ => Some(&mut self.writes_elsewhere),
        }
    }

    fn finish(self) -> Summary {
        let union = |it: Accesses| LocationSet::union(it.locations, it.sets);
        let (to_first, writes_elsewhere) =
            (union(self.writes_to_first), union(self.writes_elsewhere));
        let writes = LocationSet::union([], [&to_first, &writes_elsewhere]);
        Summary { reads: union(self.reads), writes, writes_elsewhere, ..self.all }
    }
}

/// The objects that a function's callers can tell from all others.
struct Objects {
    /// Its first parameter.
    first: Option<Value>,
    /// What it has allocated so far.
    fresh: EntitySet<Value>,
}

impl Objects {
    fn is_fresh(&self, object: Operand) -> bool {
        object.var().is_some_and(|value| self.fresh.contains(value))
    }
}
