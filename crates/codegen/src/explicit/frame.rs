//! Keeping values in the frame across calls, with as little traffic as may be. The references
//! among them are the collector's roots, and their part of the frame is on the shadow stack.
//!
//! A value is saved before the first call that displaces it, stays saved, and is loaded again only
//! when it is used. The frame is pushed only on the paths that need it. Where paths join, those
//! that are not cold decide where each value is, and the others make it so.

use super::plan::LoopUsage;
use super::*;

/// A value with a slot that is also, or only, in a register.
#[derive(Clone, Copy)]
struct Loaded {
    register: Operand,
    is_saved: bool,
}

/// What holds at one point of the output.
#[derive(Clone, Default)]
pub struct Path {
    /// Every other live value that has a slot is there alone.
    loaded: FxHashMap<Value, Loaded>,
    /// Whether the frame is on the shadow stack.
    pub is_pushed: bool,
    /// What the frame's masks hold; empty if that is not known.
    masks: Vec<(usize, i64)>,
    pub stack_is_checked: bool,
}

impl Path {
    fn register(&self, value: Value) -> Option<Operand> {
        self.loaded.get(&value).map(|it| it.register)
    }

    fn is_saved(&self, value: Value) -> bool {
        self.loaded.get(&value).is_none_or(|it| it.is_saved)
    }

    /// Forgets the values that are not among these, which are sorted.
    fn keep(&mut self, live: &[Value]) {
        self.loaded.retain(|value, _| live.binary_search(value).is_ok());
    }
}

/// An unfinished block that is to jump to a join.
#[derive(Clone)]
pub struct Arrival {
    block: BlockId,
    path: Path,
    pub args: Vec<Operand>,
}

/// A block that several paths lead to, and what it expects of them.
pub struct Join {
    block: BlockId,
    /// The values that its last parameters take, and those that must be in their slots.
    passed: Vec<Value>,
    saved: Vec<Value>,
    is_pushed: bool,
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// Whether a value is saved at a join, and whether it is in a register.
fn expected_at_join(value: Value, hot: &[&Path], in_loop: Option<&LoopUsage>) -> (bool, bool) {
    let saved = hot.iter().all(|path| path.is_saved(value))
        || in_loop.is_some_and(|usage| usage.displaced.contains(&value));
    let is_wanted = match in_loop {
        Some(usage) => usage.wanted.contains(&value),
        None => hot.iter().all(|path| path.register(value).is_some()),
    };
    (saved, !saved || is_wanted)
}

fn in_frame(offset: usize) -> Place {
    Place::new(Operand::Frame, offset, Storage::I64, Region::ShadowStack)
}

/// Takes the frame off the shadow stack.
pub fn unlink(out: &mut Builder) {
    let outer = out.load(in_frame(0));
    out.store(state::SHADOW_TOP, outer);
}

impl Lowering<'_> {
    pub fn define(&mut self, value: Value, operand: Operand) {
        if self.plan.slots.has_slot(value) {
            self.path.loaded.insert(value, Loaded { register: operand, is_saved: false });
        } else {
            self.values[value] = operand;
        }
    }

    pub fn operand(&mut self, operand: ir::Operand) -> Operand {
        match operand {
            ir::Operand::Var(value) if self.plan.slots.has_slot(value) => self.in_register(value),
            ir::Operand::Var(value) => self.values[value],
            constant => self.program.addresses.constant(constant),
        }
    }

    pub fn operands(&mut self, operands: &[ir::Operand]) -> Vec<Operand> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    fn slot(&self, value: Value) -> Place {
        let is_float = self.function.values[value] == ir::Kind::Float;
        let storage = if is_float { Storage::F64 } else { Storage::I64 };
        Place { storage, ..in_frame(self.plan.slots.offset(value)) }
    }

    fn in_register(&mut self, value: Value) -> Operand {
        self.path.register(value).unwrap_or_else(|| {
            let register = self.out.load(self.slot(value));
            self.path.loaded.insert(value, Loaded { register, is_saved: true });
            register
        })
    }

    fn save(&mut self, value: Value) {
        if let Some(&Loaded { register, is_saved: false }) = self.path.loaded.get(&value) {
            self.out.store(self.slot(value), register);
            self.path.loaded.insert(value, Loaded { register, is_saved: true });
        }
    }

    fn push_frame(&mut self) {
        if !std::mem::replace(&mut self.path.is_pushed, true) {
            let outer = self.out.load(state::SHADOW_TOP);
            self.out.store(in_frame(0), outer);
            self.out.store(state::SHADOW_TOP, Operand::Frame);
        }
    }

    pub fn pop_frame(&mut self) {
        if std::mem::take(&mut self.path.is_pushed) {
            unlink(&mut self.out);
        }
    }

    /// Goes between the evaluation of a call's arguments and the call.
    pub fn prepare_call(&mut self) {
        let (site, slots) = ((self.block, self.index), &self.plan.slots);
        let step = self.plan.steps[self.block][self.index];
        let displaced = slots.displaced(self.function, site, step);
        self.path.keep(slots.live_across(site));
        for &value in &displaced {
            self.save(value);
            self.path.loaded.remove(&value);
        }
        if step.can_collect() {
            let is_root = |&value: &Value| self.function.values[value] == ir::Kind::Ref;
            self.show_roots(&Vec::from_iter(displaced.into_iter().filter(is_root)));
        }
    }

    /// Lets the collector see just these slots.
    fn show_roots(&mut self, roots: &[Value]) {
        if !roots.is_empty() {
            self.push_frame();
        } else if self.plan.loops.depth(self.block) == 0 {
            self.pop_frame();
        }
        if self.path.is_pushed {
            let masks = self.plan.slots.masks(roots);
            for (group, &(offset, mask)) in masks.iter().enumerate() {
                if self.path.masks.get(group) != Some(&(offset, mask)) {
                    self.out.store(in_frame(offset), Operand::Int(mask));
                }
            }
            self.path.masks = masks;
        }
    }

    /// Ends the fast path of an instruction whose slow path makes a call.
    pub fn end_fast_path(&mut self, results: Vec<Operand>, slow: BlockId) -> Arrival {
        let fast = self.arrival(results, self.plan.slots.live_across((self.block, self.index)));
        self.out.current = slow;
        self.prepare_call();
        fast
    }

    /// Ends a slow path where the fast one ends, and gives the results of whichever was taken.
    pub fn rejoin(&mut self, fast: Arrival, results: Vec<Operand>) -> Vec<Operand> {
        let live = self.plan.slots.live_across((self.block, self.index));
        let (slow, cold) = (self.arrival(results, live), self.plan.cold.contains(self.block));
        self.join(vec![fast, slow], live, cold, None).1
    }

    /// Leaves the current block unfinished, to be resumed or joined with others.
    pub fn arrival(&self, args: Vec<Operand>, live: &[Value]) -> Arrival {
        let mut path = self.path.clone();
        path.keep(live);
        Arrival { block: self.out.current, path, args }
    }

    pub fn resume(&mut self, arrival: Arrival) -> Vec<Operand> {
        (self.out.current, self.path) = (arrival.block, arrival.path);
        arrival.args
    }

    /// Joins paths in a new block and goes on there. Gives the parameters for their arguments.
    /// For a loop, more paths may [`enter`](Self::enter) later.
    pub fn join(
        &mut self,
        arrivals: Vec<Arrival>,
        live: &[Value],
        cold: bool,
        in_loop: Option<&LoopUsage>,
    ) -> (Join, Vec<Operand>) {
        let all = || arrivals.iter().map(|arrival| &arrival.path);
        let is_hot = |arrival: &&Arrival| !self.out.function.blocks[arrival.block].cold;
        let hot: Vec<&Path> = arrivals.iter().filter(is_hot).map(|it| &it.path).collect();
        let hot = if hot.is_empty() { all().collect() } else { hot };

        let block = self.out.add_block(cold);
        let types: Vec<_> =
            arrivals[0].args.iter().map(|&it| self.out.function.type_of(it)).collect();
        let params = types.into_iter().map(|ty| self.out.add_param(block, ty)).collect();

        let (mut loaded, mut passed, mut saved) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut has_roots = false;
        for &value in live.iter().filter(|&&value| self.plan.slots.has_slot(value)) {
            let kind = self.function.values[value];
            let (is_saved, is_loaded) = expected_at_join(value, &hot, in_loop);
            has_roots |= kind == ir::Kind::Ref;
            saved.extend(is_saved.then_some(value));
            if is_loaded {
                // A value that all paths have in the same register needs no parameter.
                let common = all_equal(all().map(|path| path.register(value))).flatten();
                let common = common.filter(|_| in_loop.is_none_or(|it| it.is_undisturbed));
                passed.extend(common.is_none().then_some(value));
                let register = common.unwrap_or_else(|| self.out.add_param(block, kind.into()));
                loaded.insert(value, Loaded { register, is_saved });
            }
        }
        let saves_for_loop = in_loop.is_some_and(|usage| usage.collects) && has_roots;
        let is_pushed = saves_for_loop || hot.iter().all(|path| path.is_pushed);
        let masks = all_equal(all().map(|path| &path.masks));
        let path = Path {
            loaded,
            is_pushed,
            masks: masks.filter(|_| in_loop.is_none()).cloned().unwrap_or_default(),
            stack_is_checked: all().all(|path| path.stack_is_checked)
                && in_loop.is_none_or(|it| !it.is_irreducible),
        };
        let join = Join { block, passed, saved, is_pushed };
        for arrival in arrivals {
            let args = self.resume(arrival);
            self.enter(&join, args);
        }
        (self.out.current, self.path) = (block, path);
        (join, params)
    }

    /// Puts the values where a join expects them, and jumps to it.
    pub fn enter(&mut self, join: &Join, mut args: Vec<Operand>) {
        join.saved.iter().for_each(|&value| self.save(value));
        args.extend(join.passed.iter().map(|&value| self.in_register(value)));
        if join.is_pushed {
            self.push_frame();
        } else {
            self.pop_frame();
        }
        self.out.exit(Exit::Jump(join.block, args));
    }
}
