//! The checker of register allocation, which tests run on every unit.
//!
//! After each operation the allocator *claims* a place for each live value. The checker decodes the
//! operation's machine code with another library, follows every path through it from the claims
//! before, and requires that:
//!
//! - an instruction that is not a plain move reads only the operation's operands, and what it made;
//! - the claims after it hold, although calls destroy registers and the collector moves objects;
//! - exits, calls, jumps and the collector's maps find their values where they expect them.

use std::collections::HashMap;

use iced_x86::{
    Decoder, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register,
};
use keelback_trace::{Kind, Op, Test, Val};

use super::Compiler;
use super::moves::Location;
use super::plan::{snapshot_values, stored_float};
use crate::buffer::Section;
use crate::frames::Slot;
use crate::registers::{C_ARGS, C_FLOAT_ARGS, FLOAT_SCRATCH, LOOP_ARGS, Reg, RegSet, SCRATCH};
use crate::unit::Place;

/// Checking takes time in proportion to the operations times the live values.
const LONGEST_TRACE: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Value(Val),
    /// Computed by the operation being checked.
    Made,
}

/// A location that is missing holds rubbish.
type Contents = HashMap<Location, Content>;

pub struct Claim {
    /// The operation that has just been compiled, and the end of its hot code.
    at: usize,
    end: usize,
    contents: Contents,
}

impl Compiler<'_> {
    pub(super) fn claim_places(&mut self) {
        if self.trace.insts.len() <= LONGEST_TRACE {
            let regs = self.places.in_registers().map(|(reg, value)| (Location::Reg(reg), value));
            let slots = self.places.in_slots().map(|(slot, value)| (Location::Slot(slot), value));
            let contents =
                regs.chain(slots).map(|(at, value)| (at, Content::Value(value))).collect();
            self.claims.push(Claim { at: self.at, end: self.code.offset(), contents });
        }
    }

    /// The code is complete but for what follows the last exit.
    pub(super) fn check_claims(&mut self) {
        self.code.switch_to(Section::Hot);
        let mut bytes = vec![0; self.code.size()];
        self.code.link(&mut bytes);
        let mut invalidations = self.tables.invalidations.iter();
        for [before, after] in self.claims.array_windows() {
            let mut checker =
                Checker { compiler: self, bytes: &bytes, before, after, operands: Vec::new() };
            checker.add_operands(Val::of_inst(after.at));
            checker.operands.extend(self.plan.allocated_after(after.at));
            checker.operands.extend(stored_float(
                self.program,
                self.trace,
                &self.trace.insts[after.at],
            ));
            checker.follow(before.end, before.contents.clone());
            if checker.op() == Op::Guard(Test::NotInvalidated) {
                let exit = invalidations.next().expect("the guard has one").exit;
                checker.follow(self.code.offset_of(exit), before.contents.clone());
            }
        }
        self.code.switch_to(Section::Cold);
    }
}

struct Checker<'a> {
    compiler: &'a Compiler<'a>,
    bytes: &'a [u8],
    before: &'a Claim,
    after: &'a Claim,
    operands: Vec<Val>,
}

fn register(register: Register) -> Option<Location> {
    let class = if register.is_gpr() { RegSet::WORDS } else { RegSet::FLOATS };
    let scratch = RegSet::of(&[if register.is_gpr() { SCRATCH } else { FLOAT_SCRATCH }]);
    let number = (register != Register::RIP).then(|| register.full_register().number())?;
    (class | scratch).iter().find(|reg| usize::from(reg.encoding()) == number).map(Location::Reg)
}

fn slot(base: Register, displacement: u64) -> Option<Location> {
    let index = (displacement.wrapping_neg() / 8).wrapping_sub(1);
    (base == Register::RBP).then(|| Location::Slot(Slot::new(index as usize)))
}

/// The destination and source of an instruction that copies 64 bits between locations.
fn plain_move(instruction: &Instruction) -> Option<(Location, Location)> {
    use Mnemonic::*;
    let operand = |index| match instruction.op_kind(index) {
        OpKind::Register if instruction.op_register(index).size() >= 8 => {
            register(instruction.op_register(index))
        }
        OpKind::Memory => slot(instruction.memory_base(), instruction.memory_displacement64()),
        _ => None,
    };
    matches!(instruction.mnemonic(), Mov | Movq | Movsd | Movaps)
        .then(|| operand(0).zip(operand(1)))?
}

impl Checker<'_> {
    fn op(&self) -> Op {
        self.compiler.trace.insts[self.after.at].op
    }

    fn args(&self) -> &[Val] {
        self.compiler.definition(Val::of_inst(self.after.at)).1
    }

    fn add_operands(&mut self, user: Val) {
        for &operand in self.compiler.definition(user).1 {
            match self.compiler.plan.is_folded(operand) {
                true => self.add_operands(operand),
                false => self.operands.push(operand),
            }
        }
    }

    #[track_caller]
    fn require(&self, holds: bool, fault: std::fmt::Arguments) {
        let Compiler { trace, program, .. } = self.compiler;
        assert!(
            holds,
            "{}\nin `{}`: {fault}",
            trace.display(program),
            trace.display_inst(program, self.after.at)
        );
    }

    fn expect(&self, contents: &Contents, location: Location, value: Val) {
        let expected = if value.is_constant() { Content::Made } else { Content::Value(value) };
        let found = contents.get(&location);
        self.require(
            found == Some(&expected),
            format_args!("{location:?} has {found:?}, not {value:?}"),
        );
    }

    fn expect_all(
        &self,
        contents: &Contents,
        places: impl IntoIterator<Item = Place>,
        values: &[Val],
    ) {
        for (place, &value) in places.into_iter().zip(values) {
            Location::all_of(place).for_each(|location| self.expect(contents, location, value));
        }
    }

    fn expect_operand(&self, contents: &Contents, location: Location) {
        let found = contents.get(&location);
        let is_operand = match found {
            Some(Content::Value(value)) => self.operands.contains(value),
            other => other.is_some(),
        };
        self.require(is_operand, format_args!("{location:?} is read, and has {found:?}"));
    }

    fn follow(&self, mut offset: usize, mut contents: Contents) {
        let compiler = self.compiler;
        let mut pushed = 0;
        while offset != self.after.end || self.op().ends_trace() {
            let instruction =
                Decoder::with_ip(64, &self.bytes[offset..], offset as u64, 0).decode();
            let target = instruction.near_branch_target() as usize;
            offset += instruction.len();
            match instruction.mnemonic() {
                Mnemonic::Jmp if target == compiler.code.offset_of(compiler.exit_tail) => {
                    return self.exit(&contents, pushed);
                }
                Mnemonic::Jmp | Mnemonic::Ret if self.op().ends_trace() => {
                    return self.end(&contents);
                }
                Mnemonic::Jmp => offset = target,
                Mnemonic::Call => self.call(&mut contents, &instruction, offset),
                Mnemonic::Push if instruction.try_immediate(0).is_ok() => {
                    pushed = instruction.immediate(0) as usize
                }
                Mnemonic::Nop => {}
                _ if instruction.is_jcc_short_or_near() => self.follow(target, contents.clone()),
                _ => self.execute(&mut contents, &instruction),
            }
        }
        for (&location, &claimed) in &self.after.contents {
            let Content::Value(value) = claimed else { unreachable!("a claim is of a value") };
            match value.index().checked_sub(self.after.at) {
                Some(index) if self.op() == Op::Label => {
                    self.expect(&contents, location, self.args()[index - 1])
                }
                Some(_) if !matches!(self.op(), Op::Input | Op::Caught) => {
                    self.expect_operand(&contents, location)
                }
                _ => self.expect(&contents, location, value),
            }
        }
    }

    fn execute(&self, contents: &mut Contents, instruction: &Instruction) {
        if let Some((to, from)) = plain_move(instruction) {
            match contents.get(&from) {
                Some(&content) => contents.insert(to, content),
                None => contents.remove(&to),
            };
            return;
        }
        let mut factory = InstructionInfoFactory::new();
        let info = factory.info(instruction);
        let regs =
            info.used_registers().iter().map(|used| (register(used.register()), used.access()));
        let slots = info
            .used_memory()
            .iter()
            .map(|used| (slot(used.base(), used.displacement()), used.access()));
        let used: Vec<_> =
            regs.chain(slots).filter_map(|(at, access)| Some((at?, access))).collect();
        for &(location, _) in used.iter().filter(|used| used.1 != OpAccess::Write) {
            self.expect_operand(contents, location);
        }
        let undoes = matches!(self.op(), Op::Checked(_))
            && matches!(instruction.mnemonic(), Mnemonic::Add | Mnemonic::Sub)
            && instruction.ip() as usize > self.after.end;
        for &(location, _) in used.iter().filter(|used| used.1 != OpAccess::Read) {
            contents.insert(
                location,
                if undoes { self.before.contents[&location] } else { Content::Made },
            );
        }
    }

    fn call(&self, contents: &mut Contents, instruction: &Instruction, returns_to: usize) {
        let Compiler { environment, tables, code, trace, .. } = self.compiler;
        let stubs = &environment.stubs;
        let callee =
            (self.bytes.as_ptr() as u64).wrapping_add(instruction.near_branch_target()) as u32;
        let is_stub = [stubs.reserve, stubs.field_barrier, stubs.item_barrier]
            .map(|stub| stub as u32)
            .contains(&callee);
        let preserved = match self.op() {
            _ if is_stub => RegSet::ALLOCATABLE,
            Op::CallLoop(_) => {
                self.expect_loop_arguments(contents);
                RegSet::EMPTY
            }
            op => {
                let skipped = usize::from(matches!(op, Op::CallIf(_) | Op::CallIfZero(_)));
                let args = if op.is_call() { &self.args()[skipped..] } else { &[] };
                for (regs, floats) in [(&C_ARGS[..], false), (&C_FLOAT_ARGS[..], true)] {
                    let args =
                        args.iter().filter(|&&arg| (trace.kind(arg) == Kind::Float) == floats);
                    regs.iter()
                        .zip(args)
                        .for_each(|(&reg, &arg)| self.expect(contents, Location::Reg(reg), arg));
                }
                RegSet::CALLEE_SAVED
            }
        };
        contents.retain(
            |location, _| !matches!(*location, Location::Reg(reg) if !preserved.contains(reg)),
        );

        if let Some((_, site)) =
            tables.sites.iter().find(|site| code.offset_of(site.0) == returns_to)
        {
            let slots = &tables.root_slots[site.slots.start as usize..site.slots.end as usize];
            let slots = slots.iter().copied().map(Location::Slot);
            let roots: Vec<_> = slots.chain(site.regs.iter().map(Location::Reg)).collect();
            let is_reference = |content: &Content| match *content {
                Content::Value(value) => trace.kind(value) == Kind::Ref,
                _ => false,
            };
            for root in &roots {
                self.require(
                    contents.get(root).is_some_and(is_reference),
                    format_args!("{root:?} is no root"),
                );
            }
            contents.retain(|location, content| !is_reference(content) || roots.contains(location));
        }
        if !is_stub {
            contents.extend(
                [Reg::Rax, Reg::Rdx, Reg::X0].map(|reg| (Location::Reg(reg), Content::Made)),
            );
        }
    }

    fn expect_loop_arguments(&self, contents: &Contents) {
        let places = LOOP_ARGS.map(|reg| Place { reg: Some(reg), ..Place::default() });
        self.expect_all(contents, places, self.args());
    }

    fn exit(&self, contents: &Contents, number: usize) {
        let Compiler { exits, trace, plan, .. } = self.compiler;
        let (exit, inst) = (&exits.exits[number], &trace.insts[self.after.at]);
        self.require(Some(exit.snapshot) == inst.snapshot, format_args!("the exit is another's"));
        let (places, values) = (exits.places(exit), snapshot_values(trace, inst));
        for (&place, &value) in places.iter().zip(values) {
            let is_somewhere = Location::all_of(place).next().is_some() || plan.is_folded(value);
            self.require(is_somewhere, format_args!("{value:?} is nowhere"));
        }
        self.expect_all(contents, places.iter().copied(), values);
    }

    fn end(&self, contents: &Contents) {
        match (self.op(), self.args()) {
            (Op::Goto(unit), args) => {
                self.expect_all(contents, self.compiler.label_places(unit).iter().copied(), args)
            }
            (Op::Jump(_), _) => self.expect_loop_arguments(contents),
            (Op::Return, &[value]) => self.expect(contents, Location::Reg(Reg::Rax), value),
            (Op::Raise, &[value]) => self.expect(contents, Location::Reg(Reg::Rdx), value),
            _ => {}
        }
    }
}
