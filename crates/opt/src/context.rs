//! What a pass knows of the program around the function that it changes.

use keelback_ir::analysis::{CallGraph, Effects, LocationSet};
use keelback_ir::*;
use rayon::prelude::*;

use crate::edit::{NewPositions, compact, definitions};
use crate::facts::{ProgramFacts, Solver};
use crate::profile::Profile;
use crate::{Pass, PassSet, heat};

/// Facts about every run of the program. Passes keep what a run does, so these stay true as
/// functions change, until a signature or the numbering does.
pub struct Knowledge {
    pub effects: Effects,
    /// What may be stored to in an object that the storing function did not allocate.
    mutable: LocationSet,
    pub facts: ProgramFacts,
    /// How many functions allocate or test for each type, as a guess at how common it is.
    pub popularity: SecondaryMap<TypeId, u32>,
    pub profiles: SecondaryMap<FuncId, Profile>,
    /// The functions that recurse through a table or loop round a big switch, as the heart of an
    /// interpreter does, and those that they call.
    pub core: EntitySet<FuncId>,
    /// The direct calls of each function; `None` if it may also be reached in another way.
    pub call_counts: SecondaryMap<FuncId, Option<u32>>,
}

impl Knowledge {
    pub fn of(module: &Module) -> Knowledge {
        let mut stored: Vec<Location> = Vec::new();
        if let Some(jit) = &module.jit {
            stored.extend(jit.stored_fields.iter().map(|&field| Location::Field(field)));
            stored.extend(jit.stored_arrays.iter().map(|&ty| Location::Items(ty)));
        }
        let functions = module.functions.values().as_slice();
        stored.par_extend(functions.par_iter().flat_map_iter(mutated));
        let mut profiles = SecondaryMap::new();
        module
            .functions
            .iter()
            .for_each(|(id, function)| profiles[id] = Profile::outline(id, function));
        let mut popularity = SecondaryMap::new();
        let mut last_user = SecondaryMap::<_, Option<_>>::new();
        for (id, function) in &module.functions {
            for inst in function.insts() {
                let ty = match inst.op {
                    Op::New(ty) | Op::IsInstance(ty) => ty,
                    _ => continue,
                };
                popularity[ty] += u32::from(last_user[ty].replace(id) != Some(id));
            }
        }
        let calls = CallGraph::of(module);
        Knowledge {
            effects: Effects::of(module, &calls),
            core: heat::core(module, &calls),
            mutable: LocationSet::union(stored, []),
            facts: ProgramFacts::default(),
            popularity,
            profiles,
            call_counts: call_counts(module),
        }
    }

    pub fn is_mutable(&self, location: Location) -> bool {
        location == Location::Raw || self.mutable.contains(location)
    }

    /// Whether an operation may change a location other than by storing to it itself.
    pub fn clobbers(&self, op: Op, location: Location) -> bool {
        let effects = &self.effects;
        let external = location == Location::Raw && matches!(op.effect(), Effect::External { .. });
        let by_callee = effects.callee(op).is_some_and(|callee| callee.writes.contains(location));
        let by_finalizer =
            effects.finalizers().writes.contains(location) && effects.can_collect(op);
        (external || by_callee || by_finalizer) && self.is_mutable(location)
    }

    /// Whether an instruction may go if its result is unused.
    pub fn is_removable(&self, module: &Module, op: Op) -> bool {
        match (op, self.effects.callee(op)) {
            (Op::New(ty), _) => module.types[ty].finalizer().is_none(),
            (_, Some(it)) => !(it.can_raise || it.can_stop || it.is_pinned) && it.writes.is_empty(),
            (_, None) => op.effect().is_removable(),
        }
    }
}

fn mutated(function: &Function) -> Vec<Location> {
    let definitions = definitions(function);
    let stores = function.insts().filter_map(|inst| match inst.op.effect() {
        Effect::Writes(location) => Some((location, inst.args[0])),
        Effect::Copies { to, .. } => Some((to, inst.args[2])),
        _ => None,
    });
    let is_fresh = |object: Operand| {
        let definition = object.var().and_then(|value| definitions[value.index()]);
        definition.is_some_and(|inst| inst.op.effect() == Effect::Allocates)
    };
    stores.filter(|&(_, object)| !is_fresh(object)).map(|(location, _)| location).collect()
}

/// The functions that the runtime or the JIT calls, with arguments that nothing here can know.
pub fn roots(module: &Module) -> impl Iterator<Item = FuncId> {
    let callbacks = module.drivers.values().flat_map(|driver| driver.callbacks());
    let finalizers = module.types.values().filter_map(Type::finalizer);
    let outer = module.entry.iter().chain(&module.c.callbacks).copied();
    outer.chain(module.exported_functions()).chain(callbacks).chain(finalizers)
}

pub fn call_counts(module: &Module) -> SecondaryMap<FuncId, Option<u32>> {
    let mut counts = SecondaryMap::with_default(Some(0));
    for inst in module.functions.values().flat_map(Function::insts) {
        if let Op::Call(callee) = inst.op {
            counts[callee] = counts[callee].map(|count| count + 1);
        }
    }
    let in_tables = module.tables.values().flat_map(Table::functions);
    roots(module).chain(in_tables).for_each(|function| counts[function] = None);
    counts
}

pub struct Context<'a> {
    /// The function that is being changed.
    pub id: FuncId,
    /// The functions that are being changed are missing from it: see [`Context::body`].
    pub module: &'a Module,
    pub known: &'a Knowledge,
    pub enabled: PassSet,
    pub positions: NewPositions,
}

impl<'a> Context<'a> {
    /// A function's code, unless it is being changed.
    pub fn body(&self, id: FuncId) -> Option<&'a Function> {
        Some(&self.module.functions[id]).filter(|function| !function.blocks.is_empty())
    }

    /// Runs those of some passes that are enabled, and returns whether any changed the function.
    pub fn run(&mut self, function: &mut Function, passes: &[Pass]) -> bool {
        let mut changed = false;
        for &pass in passes {
            changed |=
                self.apply(function, pass, |function, cx| pass.run_on_function(function, cx));
        }
        changed
    }

    /// Makes a change in the name of a pass, if that is enabled.
    pub fn apply(
        &mut self,
        function: &mut Function,
        pass: Pass,
        change: impl Fn(&mut Function, &mut Context) -> bool,
    ) -> bool {
        if !(self.enabled.contains(pass) && change(function, self)) {
            return false;
        }
        compact(function);
        if cfg!(debug_assertions)
            && let Err(error) = verify_function(self.module, function)
        {
            panic!("`{}` broke `{}`: {error}", pass.name(), function.name);
        }
        true
    }

    pub fn solver<'b>(&'b self, function: &'b Function) -> Solver<'b> {
        Solver::new(function, self.id, self.module, &self.known.facts)
    }

    /// Runs some passes round and round until none changes anything, at most `limit` times.
    pub fn repeat(&mut self, function: &mut Function, passes: &[Pass], limit: usize) -> bool {
        let (mut idle, mut changed) = (0, false);
        for pass in passes.iter().cycle().take(limit * passes.len()) {
            idle += 1;
            if self.run(function, &[*pass]) {
                (idle, changed) = (0, true);
            }
            if idle == passes.len() {
                break;
            }
        }
        changed
    }
}
