//! Gives each value of a function a register. Small frames are cheap to enter and to snapshot.

use keelback_ir::analysis::{Cfg, Liveness};
use keelback_ir::*;
use keelback_jitcode::{FIRST_FREE, Reg, SCRATCH};

pub struct Registers<'a> {
    function: &'a Function,
    liveness: Liveness,
    uses: SecondaryMap<Value, u32>,
    assigned: SecondaryMap<Value, Reg>,
    pub count: u32,
}

/// What is live before each instruction of a block, and last before its exit.
pub type LiveSets = Vec<Vec<Value>>;

impl<'a> Registers<'a> {
    pub fn allocate(function: &'a Function, cfg: &Cfg) -> Registers<'a> {
        let mut uses: SecondaryMap<Value, u32> = SecondaryMap::new();
        let operands = cfg.order().iter().flat_map(|&block| function.blocks[block].operands());
        operands.filter_map(|operand| operand.var()).for_each(|value| uses[value] += 1);
        let (liveness, assigned) = (Liveness::of(function, cfg), SecondaryMap::new());
        let mut registers = Registers { function, liveness, uses, assigned, count: FIRST_FREE };
        cfg.order().iter().for_each(|&block| registers.allocate_block(block));
        registers
    }

    /// In SSA form, going from dominators down, any register that no live value has will do.
    fn allocate_block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        let live = self.live_sets(id);
        let mut taken = self.liveness.live_in(id).to_vec();
        for &param in &block.params {
            self.assign(param, &taken);
            taken.push(param);
        }
        for (inst, live_after) in block.insts.iter().zip(&live[1..]) {
            if let Some(result) = inst.result {
                self.assign(result, live_after);
            }
        }
        if let Some(value) = block.exit.defines() {
            self.assign(value, &live[block.insts.len()]);
        }
        let checks = block.insts.iter().enumerate().filter(|it| matches!(it.1.op, Op::Check(_)));
        for end in checks.map(|(index, _)| index).chain([block.insts.len()]) {
            for inst in &block.insts[self.start_of_test(id, end)..end] {
                self.assigned[inst.result.expect("it feeds the test")] = SCRATCH;
            }
        }
    }

    fn assign(&mut self, value: Value, live: &[Value]) {
        let mut taken = vec![false; self.count as usize + 1];
        for &other in live.iter().filter(|&&other| other != value) {
            taken[self.assigned[other] as usize] = true;
        }
        let free = (FIRST_FREE..).find(|&register| !taken[register as usize]);
        self.assigned[value] = free.expect("one past the last is free");
        self.count = self.count.max(self.assigned[value] + 1);
    }

    pub fn of(&self, value: Value) -> Reg {
        self.assigned[value]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value] != 0
    }

    pub fn live_sets(&self, id: BlockId) -> LiveSets {
        let mut live = self.liveness.live_at_exit(self.function, id);
        let mut sets = vec![live.clone()];
        for inst in self.function.blocks[id].insts.iter().rev() {
            live.retain(|&value| Some(value) != inst.result);
            live.extend(inst.args.iter().filter_map(|operand| operand.var()));
            live.sort_unstable();
            live.dedup();
            sets.push(live.clone());
        }
        sets.reverse();
        sets
    }

    /// The first of the instructions just before a check or a branch that only compute its
    /// condition. A guard resumes there, so that compiled code need not keep the condition.
    pub fn start_of_test(&self, id: BlockId, end: usize) -> usize {
        let block = &self.function.blocks[id];
        let mut operands = match (block.insts.get(end), &block.exit) {
            (Some(check), _) => &check.args[..],
            (None, Exit::Branch { .. }) => block.exit.own_operands(),
            (None, _) => &[],
        };
        let mut start = end;
        for inst in block.insts[..end].iter().rev() {
            let feeds = |value: Value| self.uses[value] == 1 && operands.contains(&value.into());
            if !(is_part_of_test(inst.op) && inst.result.is_some_and(feeds)) {
                break;
            }
            (start, operands) = (start - 1, &inst.args);
        }
        start
    }
}

fn is_part_of_test(op: Op) -> bool {
    match op {
        Op::Scalar(op) => op.compares() || matches!(op, Scalar::IntXor | Scalar::IntAnd),
        _ => matches!(op, Op::IsInstance(_) | Op::Length | Op::Jit(JitOp::IsWatched)),
    }
}
