//! What the walk needs to know of a function beforehand.

use keelback_abi::heap::MAX_INLINE_SIZE;
use keelback_abi::object::array_size;
use keelback_ir::analysis::{Cfg, Dominators, Liveness, Loops, cold_blocks};
use keelback_ir::*;
use rustc_hash::FxHashSet;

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
}

impl Step {
    pub fn can_collect(self) -> bool {
        matches!(self, Step::Reserves { .. } | Step::AllocatesArray | Step::Collects)
    }
}

pub type Steps = SecondaryMap<BlockId, Vec<Step>>;

pub struct Plan {
    pub cfg: Cfg,
    pub loops: Loops,
    pub cold: EntitySet<BlockId>,
    pub steps: Steps,
    /// Of references alone.
    pub liveness: Liveness,
    pub slots: Slots,
    /// Whether a handler may pass its exception on, and so must keep track of its path.
    pub passes_on: bool,
}

/// What the blocks of a loop do, as far as they are not cold.
pub struct LoopUsage {
    pub calls: bool,
    pub used_roots: FxHashSet<Value>,
}

impl Plan {
    pub fn of(program: &Program, function: &Function) -> Plan {
        let cfg = Cfg::of(function);
        let loops = Loops::of(&cfg, &Dominators::of(&cfg));
        let mut steps = Steps::new();
        for &block in cfg.order() {
            steps[block] = steps_of(program, &function.blocks[block].insts);
        }
        barriers::place(function, &cfg, &mut steps, program.options.elide_write_barriers);
        let liveness = Liveness::of_some(function, &cfg, |it| function.values[it] == Kind::Ref);
        let slots = Slots::assign(function, &cfg, &liveness, &steps);
        let cold = cold_blocks(function, cfg.order().iter().copied());
        let passes_on = function.blocks.values().any(passes_on);
        Plan { cfg, loops, cold, steps, liveness, slots, passes_on }
    }

    /// `None` unless an edge leads back to the block.
    pub fn loop_at(&self, function: &Function, header: BlockId) -> Option<LoopUsage> {
        self.cfg.predecessors(header).iter().find(|&&it| self.cfg.retreats(it, header))?;
        let mut usage = LoopUsage { calls: false, used_roots: FxHashSet::default() };
        let all = &self.loops.all;
        let Some(id) = self.loops.around(header).next().filter(|&id| all[id].header == header)
        else {
            return Some(usage);
        };
        for &block in all[id].blocks.iter().filter(|&&block| !self.cold.contains(block)) {
            usage.calls |= self.steps[block].contains(&Step::Collects);
            let used = function.blocks[block].operands().filter_map(|operand| operand.var());
            usage.used_roots.extend(used.filter(|&value| self.slots.is_root(value)));
        }
        Some(usage)
    }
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
            _ => Step::Plain,
        };
        if step.can_collect() {
            reserver = Some(steps.len());
        }
        steps.push(step);
    }
    steps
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
