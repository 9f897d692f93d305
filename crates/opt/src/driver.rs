//! Runs work on all functions in parallel, with results that do not depend on the threads.

use keelback_ir::*;
use rayon::prelude::*;

use crate::context::{Context, Knowledge};
use crate::edit::NewPositions;
use crate::facts::ProgramFacts;
use crate::profile::Profile;
use crate::{Pass, PassSet};

pub struct Driver<'a> {
    pub module: &'a mut Module,
    pub known: Knowledge,
    pub enabled: PassSet,
}

pub trait Work: Fn(&mut Function, &mut Context) + Sync {}
impl<T: Fn(&mut Function, &mut Context) + Sync> Work for T {}

impl<'a> Driver<'a> {
    pub fn new(module: &'a mut Module, enabled: PassSet) -> Driver<'a> {
        Driver { known: Knowledge::of(module), module, enabled }
    }

    /// Also finds the ranges and types that flow through the whole program, if a pass wants them.
    pub fn with_facts(module: &'a mut Module, enabled: PassSet) -> Driver<'a> {
        let mut driver = Driver::new(module, enabled);
        if enabled.contains(Pass::BoundsChecks) || enabled.contains(Pass::Devirtualize) {
            driver.known.facts = ProgramFacts::of(driver.module, &driver.known.effects);
        }
        driver
    }

    /// No function can see another's body.
    pub fn each(&mut self, work: impl Work) {
        self.wave(self.module.functions.keys().collect(), &work);
    }

    /// Callees are finished before their callers, but for the calls that close a cycle.
    pub fn bottom_up(&mut self, work: impl Work) {
        for wave in waves(self.module) {
            self.wave(wave, &work);
        }
    }

    fn wave(&mut self, ids: Vec<FuncId>, work: &impl Work) {
        let take = |id: FuncId| {
            let absent = Function {
                name: String::new(),
                result: None,
                blocks: PrimaryMap::new(),
                values: PrimaryMap::new(),
                attributes: Attributes::default(),
            };
            (id, std::mem::replace(&mut self.module.functions[id], absent))
        };
        let taken: Vec<_> = ids.into_iter().map(take).collect();
        let (module, known, enabled) = (&*self.module, &self.known, self.enabled);
        let run = |(id, mut function): (FuncId, Function)| {
            let mut cx = Context { id, module, known, enabled, positions: NewPositions::default() };
            work(&mut function, &mut cx);
            let profile = Profile::of(&function, &cx);
            (id, function, cx.positions, profile)
        };
        let finished: Vec<_> = taken.into_par_iter().with_max_len(8).map(run).collect();
        let base = self.module.positions.len();
        for (id, mut function, positions, profile) in finished {
            positions.commit(self.module, base, &mut function);
            self.module.functions[id] = function;
            self.known.profiles[id] = profile;
        }
    }
}

/// Groups the functions by their height in a depth-first walk of the direct calls.
fn waves(module: &Module) -> Vec<Vec<FuncId>> {
    let callees = |id: FuncId| {
        module.functions[id].insts().filter_map(|inst| match inst.op {
            Op::Call(callee) => Some(callee),
            _ => None,
        })
    };
    let mut waves: Vec<Vec<FuncId>> = Vec::new();
    let mut heights: SecondaryMap<FuncId, Option<usize>> = SecondaryMap::new();
    let mut seen = EntitySet::new();
    let mut stack: Vec<_> = module.functions.keys().rev().map(|id| (id, false)).collect();
    while let Some((id, finished)) = stack.pop() {
        if finished {
            let height = callees(id).filter_map(|it| heights[it]).max().map_or(0, |it| it + 1);
            heights[id] = Some(height);
            waves.resize(waves.len().max(height + 1), Vec::new());
            waves[height].push(id);
        } else if seen.insert(id) {
            stack.push((id, true));
            stack.extend(callees(id).filter(|&it| !seen.contains(it)).map(|it| (it, false)));
        }
    }
    waves
}
