//! Guards and their exits. An exit records where its values are, and moves none of them.

use keelback_trace::{CheckedOp, Test, Val};

use super::Compiler;
use super::plan::snapshot_values;
use crate::buffer::Label;
use crate::instructions::{Alu, Cond, JUMP_SIZE};
use crate::operands::{Mem, Src};
use crate::registers::{Reg, SCRATCH};
use crate::unit::{Exit, GuardJump, Invalidation, Place};

impl Compiler<'_> {
    pub(super) fn guard(&mut self, test: Test, args: &[Val]) {
        self.fail_under_stress();
        let holds = match test {
            Test::True | Test::NonNull => self.condition(args[0]),
            Test::False | Test::Null => !self.condition(args[0]),
            Test::Value => self.equal(args[0], args[1]),
            Test::Type(ty) => self.has_type(args[0], ty),
            Test::NonNullType(ty) => {
                let object = self.reg(args[0]);
                self.code.test(object.into(), object);
                let (exit, stub) = self.exit_if(Cond::Equal, false);
                self.code.compare_32_bits(Mem::Base(object, 0), ty.as_u32());
                return self.guard_jump(Cond::NotEqual, exit, stub);
            }
            Test::Overflows(op) => {
                let b = self.src(args[1]);
                self.copy_to(SCRATCH, args[0]);
                self.arithmetic(op, SCRATCH, b);
                Cond::Overflow
            }
            Test::NotInvalidated => {
                self.pass_overwritten_code();
                let (start, exit) = (self.code.here(), self.code.label());
                self.overwritten_until = self.code.offset() + JUMP_SIZE;
                self.tables.invalidations.push(Invalidation { start, exit });
                return self.cold(exit, Self::exit_from_cold_code);
            }
        };
        self.exit_if(!holds, test == Test::False);
    }

    pub(super) fn checked(&mut self, op: CheckedOp, a: Val, b: Val) {
        self.fail_under_stress();
        let (a, b) = if op == CheckedOp::Sub { (a, b) } else { self.ordered(a, b) };
        let operand = self.src(b);
        if op != CheckedOp::Mul && a != b && self.can_overwrite(a) {
            // The exit may need the operand back. Undoing is cheaper than copying it every time.
            let (reg, overflowed) = (self.reg(a), self.code.label());
            self.arithmetic(op, reg, operand);
            self.code.jump_if(Cond::Overflow, overflowed);
            self.cold(overflowed, |this| {
                this.code.alu(if op == CheckedOp::Add { Alu::Sub } else { Alu::Add }, reg, operand);
                this.exit_from_cold_code();
            });
            self.take_over(a);
            return;
        }
        let original = self.rm(a);
        let result = self.define();
        match (op, operand) {
            (CheckedOp::Mul, Src::Imm(factor)) => {
                self.code.multiply_immediate(result, original, factor)
            }
            _ => {
                self.code.mov(result, original);
                self.arithmetic(op, result, operand);
            }
        }
        self.exit_if(Cond::Overflow, false);
    }

    fn arithmetic(&mut self, op: CheckedOp, reg: Reg, operand: Src) {
        match (op, operand) {
            (CheckedOp::Add, _) => self.code.alu(Alu::Add, reg, operand),
            (CheckedOp::Sub, _) => self.code.alu(Alu::Sub, reg, operand),
            (CheckedOp::Mul, Src::Imm(factor)) => {
                self.code.multiply_immediate(reg, reg.into(), factor)
            }
            (CheckedOp::Mul, Src::Rm(factor)) => self.code.multiply(reg, factor),
        }
    }

    /// Gets clear of the bytes that invalidation replaces with a jump. Calls and guards are long
    /// enough that a return address, or the field that a bridge patches, is clear of them anyway.
    pub(super) fn pass_overwritten_code(&mut self) {
        self.code.nop(self.overwritten_until.saturating_sub(self.code.offset()));
    }

    /// Gives the exit's number. `known` is the value there of a condition folded into the guard;
    /// any other folded value is its opposite.
    fn record_exit(&mut self, spurious: bool, known: bool) -> u32 {
        let inst = &self.trace.insts[self.at];
        let start = self.exits.places.len() as u32;
        for &value in snapshot_values(self.trace, inst) {
            let is_condition = self.trace.values(inst.args).first() == Some(&value);
            self.exits.places.push(Place {
                known: known == is_condition,
                waiver: self.waiver(value),
                ..self.places.of(value)
            });
        }
        let snapshot = inst.snapshot.expect("a guard has a snapshot");
        let places = start..self.exits.places.len() as u32;
        self.exits.exits.push(Exit { snapshot, spurious, places });
        self.exits.exits.len() as u32 - 1
    }

    fn take_exit(&mut self, exit: u32) {
        self.code.push(Src::Imm(exit as i32));
        self.code.jump(self.exit_tail);
    }

    fn exit_if(&mut self, cond: Cond, known: bool) -> (u32, Label) {
        let exit = self.record_exit(false, known);
        let stub = self.code.label();
        self.guard_jump(cond, exit, stub);
        self.cold(stub, |this| this.take_exit(exit));
        (exit, stub)
    }

    fn guard_jump(&mut self, cond: Cond, exit: u32, stub: Label) {
        self.code.jump_if(cond, stub);
        debug_assert!(self.code.offset() - 4 >= self.overwritten_until);
        self.tables.guard_jumps.push(GuardJump { exit, end: self.code.here() });
    }

    /// Leaves through a jump to the next instruction, which is there for a bridge to take over.
    fn exit_from_cold_code(&mut self) {
        let exit = self.record_exit(false, false);
        let end = self.code.label();
        self.code.jump(end);
        self.code.bind(end);
        self.tables.guard_jumps.push(GuardJump { exit, end });
        self.take_exit(exit);
    }

    fn fail_under_stress(&mut self) {
        let Some(period) = self.environment.options.deopt_every else { return };
        let snapshot = self.trace.insts[self.at].snapshot.expect("a guard has a snapshot");
        if self.trace.snapshots[snapshot].fatal {
            return;
        }
        let (countdown, stub) = (self.environment.addresses.countdown(), self.code.label());
        self.code.alu(Alu::Sub, countdown, Src::Imm(1));
        self.code.jump_if(Cond::Equal, stub);
        let exit = self.record_exit(true, false);
        self.cold(stub, |this| {
            this.code.store_bits(countdown, period.into());
            this.take_exit(exit);
        });
    }
}
