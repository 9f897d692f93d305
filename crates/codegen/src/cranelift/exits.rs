//! The ways out of a block, as Cranelift's IR.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, InstBuilder, InstructionData};

use super::translate::Translator;
use crate::lir::*;

/// Up to this many cases are tested one by one.
const MAX_LINEAR_CASES: usize = 3;
/// Cranelift's jump through a table takes eight instructions, so a search beats it on few cases.
const MIN_TABLE_CASES: usize = 12;
/// A jump table has at most this many entries for each case.
const MAX_TABLE_SPARSITY: u64 = 32;

impl Translator<'_> {
    pub fn exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Jump(target, ref args) => {
                let args: Vec<_> =
                    args.iter().map(|&arg| self.edge_argument(target, arg).into()).collect();
                self.out.ins().jump(self.blocks[target], &args);
            }
            Exit::Branch(condition, then, otherwise) => {
                let condition = self.operand(condition);
                let heat = |id: BlockId| {
                    let block = &self.function.blocks[id];
                    (!block.cold, block.loop_depth)
                };
                // Cranelift lays out the second successor next, and the first as late as it can.
                if heat(then) > heat(otherwise) {
                    let condition = self.negate(condition);
                    self.branch(condition, self.blocks[otherwise], self.blocks[then]);
                } else {
                    self.branch(condition, self.blocks[then], self.blocks[otherwise]);
                }
            }
            Exit::Switch { value, ref cases, default } => {
                let mut cases: Vec<_> = cases.iter().map(|&(k, to)| (k, self.blocks[to])).collect();
                cases.sort_unstable();
                let value = self.operand(value);
                self.switch(value, &cases, self.blocks[default]);
            }
            Exit::Checked { op, result, args, fits, overflows } => {
                let (value, overflowed) = self.checked(op, args);
                self.values[result] = value;
                self.branch(overflowed, self.blocks[overflows], self.blocks[fits]);
            }
            Exit::Return(ref values) => {
                let values = self.pinned_operands(values);
                self.out.ins().return_(&values);
            }
            Exit::Unreachable => _ = self.out.ins().trap(clif::TrapCode::unwrap_user(1)),
        }
    }

    fn negate(&mut self, condition: clif::Value) -> clif::Value {
        let dfg = &self.out.func.dfg;
        let definition = |value| dfg.value_def(value).inst().map(|inst| dfg.insts[inst]);
        let comparison = match definition(condition) {
            Some(InstructionData::Unary { opcode: clif::Opcode::Uextend, arg }) => definition(arg),
            _ => None,
        };
        match comparison {
            Some(InstructionData::IntCompare { args: [a, b], cond, .. }) => {
                self.out.ins().icmp(cond.complement(), a, b)
            }
            Some(InstructionData::FloatCompare { args: [a, b], cond, .. }) => {
                self.out.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.compare(IntCC::Equal, condition, 0),
        }
    }

    fn branch(&mut self, condition: clif::Value, then: clif::Block, otherwise: clif::Block) {
        self.out.ins().brif(condition, then, &[], otherwise, &[]);
    }

    /// Cranelift does not branch on the overflow flag, but it does fuse a comparison with its
    /// branch. Adding a constant has overflowed if the result has moved the wrong way.
    fn checked(&mut self, op: CheckedOp, args: [Operand; 2]) -> (clif::Value, clif::Value) {
        let (start, rises) = match (op, args) {
            (CheckedOp::Add, [start, Operand::Int(step)] | [Operand::Int(step), start]) => {
                (start, step >= 0)
            }
            (CheckedOp::Sub, [start, Operand::Int(step)]) => (start, step < 0),
            _ => {
                let [a, b] = args.map(|arg| self.operand(arg));
                return match op {
                    CheckedOp::Add => self.out.ins().sadd_overflow(a, b),
                    CheckedOp::Sub => self.out.ins().ssub_overflow(a, b),
                    CheckedOp::Mul => self.out.ins().smul_overflow(a, b),
                };
            }
        };
        let (result, start) = (self.scalar(op.wrapping(), &args), self.operand(start));
        let wrong_way = if rises { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
        (result, self.out.ins().icmp(wrong_way, result, start))
    }

    /// A jump table where the sorted cases are dense, and a binary search down to those.
    fn switch(&mut self, value: clif::Value, cases: &[(i64, clif::Block)], default: clif::Block) {
        if cases.len() <= MAX_LINEAR_CASES {
            for &(key, target) in cases {
                let (matches, next) = (self.compare(IntCC::Equal, value, key), self.next_block());
                self.branch(matches, target, next);
                self.out.goto_bottom(next);
            }
            self.out.ins().jump(default, &[]);
            return;
        }
        let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
        let is_dense = last.abs_diff(first) < cases.len() as u64 * MAX_TABLE_SPARSITY;
        if is_dense && cases.len() >= MIN_TABLE_CASES {
            return self.jump_table(value, cases, default);
        }
        let (low, high) = cases.split_at(cases.len() / 2);
        let is_low = self.compare(IntCC::SignedLessThan, value, high[0].0);
        let blocks = [self.next_block(), self.next_block()];
        self.branch(is_low, blocks[0], blocks[1]);
        for (block, cases) in blocks.into_iter().zip([low, high]) {
            self.out.goto_bottom(block);
            self.switch(value, cases, default);
        }
    }

    fn jump_table(
        &mut self,
        value: clif::Value,
        cases: &[(i64, clif::Block)],
        default: clif::Block,
    ) {
        let first = cases[0].0;
        let mut targets = vec![default; cases[cases.len() - 1].0.abs_diff(first) as usize + 1];
        cases.iter().for_each(|&(key, target)| targets[key.abs_diff(first) as usize] = target);
        let index =
            if first == 0 { value } else { self.out.ins().iadd_imm_s(value, first.wrapping_neg()) };
        // The table's own test of the range sees only 32 bits.
        if !self.is_narrow(value) || i16::try_from(first).is_err() {
            let out_of_range =
                self.compare(IntCC::UnsignedGreaterThanOrEqual, index, targets.len() as i64);
            let next = self.next_block();
            self.branch(out_of_range, default, next);
            self.out.goto_bottom(next);
        }
        let index = self.out.ins().ireduce(I32, index);
        let mut edge = |target| self.out.func.dfg.block_call(target, &[]);
        let edges: Vec<_> = targets.into_iter().map(&mut edge).collect();
        let table = clif::JumpTableData::new(edge(default), &edges);
        let table = self.out.func.create_jump_table(table);
        self.out.ins().br_table(index, table);
    }

    fn is_narrow(&self, value: clif::Value) -> bool {
        let dfg = &self.out.func.dfg;
        let opcode = dfg.value_def(value).inst().map(|inst| dfg.insts[inst].opcode());
        matches!(opcode, Some(clif::Opcode::Uload8 | clif::Opcode::Uload16))
    }

    fn compare(&mut self, condition: IntCC, value: clif::Value, constant: i64) -> clif::Value {
        self.out.ins().icmp_imm_s(condition, value, constant)
    }

    /// A new block that is as cold as the current one.
    fn next_block(&mut self) -> clif::Block {
        let cold = self.out.current_block().is_some_and(|it| self.out.func.layout.is_cold(it));
        self.add_block(cold)
    }
}
