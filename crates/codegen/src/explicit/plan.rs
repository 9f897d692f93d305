//! What the walk needs to know of a function beforehand.

use std::cmp::Reverse;

use keelback_abi::heap::MAX_INLINE_SIZE;
use keelback_abi::object::array_size;
use keelback_ir::analysis::{Cfg, Dominators, Liveness, Loops, cold_blocks};
use keelback_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::Slots;
use super::{Program, barriers};

/// How an instruction is lowered, where that depends on those around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Plain,
    /// A store that needs a write barrier.
    Barrier,
    /// An allocation of `size` bytes, which takes `total` from the nursery for itself and others.
    Reserves {
        size: usize,
        total: usize,
    },
    /// One of those others. It cannot collect.
    Reserved {
        size: usize,
    },
    /// An inline allocation of an array whose length is not known.
    AllocatesArray,
    /// A call that can collect.
    Collects,
    /// A call that cannot.
    Calls,
    /// A fill, which is a call only if it is long.
    Fills,
}

impl Step {
    pub fn can_collect(self) -> bool {
        matches!(self, Step::Reserves { .. } | Step::AllocatesArray | Step::Collects)
    }

    /// Whether it has a path with a call, to the collector or any other, that values must outlive.
    pub fn can_call(self) -> bool {
        self.can_collect() || self.can_clobber()
    }

    /// Whether it has a path that overwrites the registers which a callee may.
    pub fn can_clobber(self) -> bool {
        matches!(self, Step::AllocatesArray | Step::Collects | Step::Calls | Step::Fills)
    }
}

pub type Steps = SecondaryMap<BlockId, Vec<Step>>;

pub struct Plan {
    pub cfg: Cfg,
    dominators: Dominators,
    pub loops: Loops,
    pub cold: EntitySet<BlockId>,
    pub steps: Steps,
    /// Of the values that may get a slot.
    pub liveness: Liveness,
    pub slots: Slots,
    /// Whether a handler may pass its exception on, and so must keep track of its path.
    pub passes_on: bool,
}

/// What the blocks of a loop do, as far as they are not cold.
#[derive(Default)]
pub struct LoopUsage {
    pub collects: bool,
    /// The values with slots that a call in the loop takes out of their registers.
    pub displaced: FxHashSet<Value>,
    /// The values with slots that are worth a register at its head.
    pub wanted: FxHashSet<Value>,
    /// No way back to its head, hot or cold, can call or collect.
    pub is_undisturbed: bool,
    /// Some edge that leads back to its head can be reached without passing the head.
    pub is_irreducible: bool,
}

/// How many values are loaded again after a call in a loop, for the iterations that make none.
const MAX_RELOADED: usize = 2;

impl Plan {
    pub fn of(program: &Program, function: &Function) -> Plan {
        let cfg = Cfg::of(function);
        let dominators = Dominators::of(&cfg);
        let loops = Loops::of(&cfg, &dominators);
        let mut steps = Steps::new();
        for &block in cfg.order() {
            steps[block] = steps_of(program, &function.blocks[block].insts);
        }
        barriers::place(function, &cfg, &mut steps, program.options.elide_write_barriers);
        let spills = program.spills() && !loops.all.is_empty();
        let liveness =
            Liveness::of_some(function, &cfg, |it| spills || function.values[it] == Kind::Ref);
        let spilled = if spills { in_loops(function, &loops, &liveness) } else { EntitySet::new() };
        let slots = Slots::assign(function, &cfg, &liveness, &steps, spilled);
        let cold = cold_blocks(function, cfg.order().iter().copied());
        let passes_on = function.blocks.values().any(passes_on);
        Plan { cfg, dominators, loops, cold, steps, liveness, slots, passes_on }
    }

    /// `None` unless an edge leads back to the block.
    pub fn loop_at(&self, function: &Function, header: BlockId) -> Option<LoopUsage> {
        let sources = self.cfg.predecessors(header).iter().copied();
        let latches: Vec<_> = sources.filter(|&it| self.cfg.retreats(it, header)).collect();
        latches.first()?;
        let is_irreducible = latches.iter().any(|&it| !self.dominators.dominates(header, it));
        let (mut usage, all) =
            (LoopUsage { is_irreducible, ..LoopUsage::default() }, &self.loops.all);
        let Some(id) = self.loops.around(header).next().filter(|&id| all[id].header == header)
        else {
            return Some(usage);
        };
        let mut steps = all[id].blocks.iter().flat_map(|&block| &self.steps[block]);
        usage.is_undisturbed = !is_irreducible && !steps.any(|step| step.can_call());
        let mut uses = FxHashMap::<Value, usize>::default();
        let mut always_calls = false;
        for &block in all[id].blocks.iter().filter(|&&block| !self.cold.contains(block)) {
            for (index, &step) in self.steps[block].iter().enumerate() {
                if matches!(step, Step::Collects | Step::Calls) {
                    let displaced = self.slots.displaced(function, (block, index), step);
                    usage.collects |= step == Step::Collects;
                    always_calls |= !displaced.is_empty()
                        && latches.iter().all(|&it| self.dominators.dominates(block, it));
                    usage.displaced.extend(displaced);
                }
            }
            for value in function.blocks[block].operands().filter_map(|operand| operand.var()) {
                if self.slots.has_slot(value) && self.liveness.is_live_in(header, value) {
                    *uses.entry(value).or_default() += 1;
                }
            }
        }
        let (mut reloaded, kept): (Vec<Value>, _) =
            uses.keys().partition(|&value| usage.displaced.contains(value));
        reloaded.sort_unstable_by_key(|value| (Reverse(uses[value]), *value));
        reloaded.truncate(if always_calls { 0 } else { MAX_RELOADED });
        usage.wanted = kept.into_iter().chain(reloaded).collect();
        Some(usage)
    }
}

/// The values that are live somewhere in a loop.
fn in_loops(function: &Function, loops: &Loops, liveness: &Liveness) -> EntitySet<Value> {
    let mut values = EntitySet::new();
    for outermost in loops.all.values().filter(|it| it.parent.is_none()) {
        values.extend(liveness.live_in(outermost.header).iter().copied());
        values.extend(outermost.blocks.iter().flat_map(|&it| function.blocks[it].definitions()));
    }
    values
}

fn steps_of(program: &Program, insts: &[Inst]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::with_capacity(insts.len());
    let mut reserver: Option<usize> = None;
    for inst in insts {
        let step = match (inline_size(program, inst), reserver.map(|index| &mut steps[index])) {
            (Some(size), Some(Step::Reserves { total, .. }))
                if *total + size <= MAX_INLINE_SIZE =>
            {
                *total += size;
                Step::Reserved { size }
            }
            (Some(size), _) => Step::Reserves { size, total: size },
            _ if matches!(inst.op, Op::NewArray(_)) => Step::AllocatesArray,
            _ if program.effects.can_collect(inst.op) => Step::Collects,
            _ if matches!(inst.op, Op::FillItems(_)) => Step::Fills,
            _ if is_call(inst.op) || matches!(inst.op, Op::CopyItems { .. }) => Step::Calls,
            _ => Step::Plain,
        };
        if step.can_collect() {
            reserver = Some(steps.len());
        }
        steps.push(step);
    }
    steps
}

/// Whether the operation is nothing but a call: of the program, the runtime, C or the JIT.
pub fn is_call(op: Op) -> bool {
    matches!(
        op,
        Op::Call(_)
            | Op::Dispatch(_)
            | Op::Native(_)
            | Op::CallC(_)
            | Op::CallCReentrant(_)
            | Op::Jit(JitOp::Run | JitOp::Notify)
    )
}

/// The size of an allocation that is inline, if it is constant.
fn inline_size(program: &Program, inst: &Inst) -> Option<usize> {
    let size = match (inst.op, inst.args.as_slice()) {
        (Op::New(ty), _) if program.module.types[ty].finalizer().is_none() => {
            program.layout.size(ty) as usize
        }
        (Op::NewArray(ty), &[Operand::Int(length)]) => {
            array_size(program.module.item_storage(ty).size(), length as usize)?
        }
        _ => return None,
    };
    (size <= MAX_INLINE_SIZE).then_some(size)
}

fn passes_on(block: &Block) -> bool {
    matches!(block.exit, Exit::Raise(_) | Exit::Trap(Failure::Uncaught, _))
        && block.exit_pos == PosId::UNKNOWN
}
