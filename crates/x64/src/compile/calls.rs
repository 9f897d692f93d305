//! Calls of C functions and of loops, and the maps that let the collector run during them.

use keelback_abi::heap::Helper;
use keelback_trace::{CallId, Kind, LoopId, Op, TooLarge, Val};
use smallvec::SmallVec;

use super::Compiler;
use super::moves::{Argument, Moves};
use crate::buffer::Label;
use crate::frames::Site;
use crate::instructions::Cond;
use crate::operands::Mem;
use crate::registers::{C_ARGS, C_FLOAT_ARGS, LOOP_ARGS, Reg, RegSet, SCRATCH};
use crate::stubs::CALL_ENTRY;

/// A function in the convention of [`keelback_abi`].
#[derive(Clone, Copy, Debug)]
pub struct Function {
    address: usize,
    result: Option<Kind>,
    can_collect: bool,
    /// It takes a float as its bits, in a general register.
    takes_words: bool,
}

impl Function {
    /// A function of words that gives nothing and cannot collect.
    pub fn leaf(address: usize) -> Function {
        Function { address, result: None, can_collect: false, takes_words: true }
    }

    /// The registers in which a value of this kind outlasts a call.
    pub fn preserves(self, kind: Kind) -> RegSet {
        match kind {
            Kind::Float => RegSet::EMPTY,
            Kind::Ref if self.can_collect => RegSet::EMPTY,
            Kind::Int | Kind::Ref => RegSet::CALLEE_SAVED,
        }
    }

    fn result_reg(self) -> Reg {
        if self.result == Some(Kind::Float) { Reg::X0 } else { Reg::Rax }
    }

    fn exception_reg(self) -> Reg {
        if matches!(self.result, Some(Kind::Int | Kind::Ref)) { Reg::Rdx } else { Reg::Rax }
    }
}

/// The registers that a C function takes its arguments in, until they run out.
#[derive(Default)]
struct ArgumentRegisters {
    words: usize,
    floats: usize,
}

impl ArgumentRegisters {
    fn next(&mut self, is_float: bool) -> Option<Reg> {
        let (regs, used) = match is_float {
            true => (&C_FLOAT_ARGS[..], &mut self.floats),
            false => (&C_ARGS[..], &mut self.words),
        };
        *used += 1;
        regs.get(*used - 1).copied()
    }
}

fn arguments(values: &[Val]) -> SmallVec<[Argument; 8]> {
    values.iter().map(|&value| value.into()).collect()
}

impl Compiler<'_> {
    pub(super) fn function(&self, call: CallId) -> Function {
        let info = &self.program.calls[call];
        let can_collect = info.effects.can_collect || info.effects.runs_portals;
        Function { address: info.address, result: info.result, can_collect, takes_words: false }
    }

    pub(super) fn helper(&self, helper: Helper) -> Function {
        let allocates = helper.returns_object();
        let result = allocates.then_some(Kind::Ref);
        let address = (self.environment.helper_address)(helper);
        Function { address, result, can_collect: allocates, takes_words: true }
    }

    /// Wishes each value whose life ends as an argument into the register that passes it.
    pub(super) fn suggest_for_call(&mut self, at: usize, op: Op, args: &[Val]) {
        let mut c_registers = ArgumentRegisters::default();
        for (index, &value) in args.iter().enumerate() {
            let reg = match op {
                Op::Call(_) => c_registers.next(self.trace.kind(value) == Kind::Float),
                _ => LOOP_ARGS.get(index).copied(),
            };
            if let Some(reg) = reg
                && !value.is_constant()
                && self.plan.last_use(value) == at
                && self.plan.next_call(value.index()) >= at
            {
                self.suggest(value, reg);
            }
        }
    }

    /// The `Caught` that belongs to the call being compiled.
    fn caught(&self) -> Option<Val> {
        (self.trace.insts[self.at + 1].op == Op::Caught).then(|| Val::of_inst(self.at + 1))
    }

    /// Notes the references that are live during the call that has just been written.
    pub(super) fn record_site(&mut self, regs: RegSet) {
        let root_slots = &mut self.tables.root_slots;
        let start = root_slots.len() as u32;
        for (slot, value) in self.places.in_slots() {
            if self.trace.insts[value.index()].result == Some(Kind::Ref) {
                root_slots.push(slot);
            }
        }
        let site = Site { slots: start..root_slots.len() as u32, regs };
        self.tables.sites.push((self.code.here(), site));
        self.epoch += 1;
    }

    /// The values that are needed after the call, and are in registers that it does not preserve.
    fn endangered(&self, preserves: impl Fn(Kind) -> RegSet) -> SmallVec<[(Reg, Val); 16]> {
        let is_lost = |&(reg, value): &(Reg, Val)| {
            self.plan.last_use(value) > self.at && !preserves(self.trace.kind(value)).contains(reg)
        };
        self.places.in_registers().filter(is_lost).collect()
    }

    /// Passes the arguments and calls. The values that die here are gone afterwards.
    fn invoke(&mut self, function: Function, args: &[Argument]) {
        let (mut moves, mut registers, mut stacked) =
            (Moves::default(), ArgumentRegisters::default(), 0);
        for &argument in args {
            let is_float =
                matches!(argument, Argument::Value(value) if self.trace.kind(value) == Kind::Float);
            match registers.next(is_float && !function.takes_words) {
                Some(reg) => self.move_to_reg(&mut moves, reg, argument),
                None => {
                    self.store_argument(Mem::Base(Reg::Rsp, stacked as i32), argument);
                    stacked += 8;
                }
            }
        }
        self.outgoing = self.outgoing.max(stacked);
        self.make_moves(&moves);
        self.release_dying();
        if function.can_collect {
            self.code.store(self.environment.addresses.top_base(), Reg::Rbp);
            self.code.store(self.environment.addresses.top_end(), Reg::Rsp);
        }
        self.code.call(function.address);
        if function.can_collect {
            self.record_site(RegSet::EMPTY);
        }
    }

    pub(super) fn call(&mut self, call: CallId, args: &[Val]) {
        self.call_function(self.function(call), &arguments(args));
    }

    pub(super) fn call_function(&mut self, function: Function, args: &[Argument]) {
        let mut lost = self.endangered(|kind| function.preserves(kind));
        lost.retain(|&mut (reg, value)| {
            let refuge = (function.preserves(self.trace.kind(value)) & self.places.free()).first();
            let Some(refuge) = refuge.filter(|_| self.places.of(value).slot.is_none()) else {
                self.spill(value);
                return true;
            };
            self.code.mov(refuge, reg);
            self.places.drop_reg(value);
            self.places.set_reg(value, refuge);
            false
        });
        self.invoke(function, args);
        lost.iter().for_each(|&(_, value)| self.places.drop_reg(value));
        self.receive(function.result_reg(), function.exception_reg());
    }

    fn receive(&mut self, result: Reg, exception: Reg) {
        if self.trace.insts[self.at].result.is_some() {
            self.places.set_reg(self.result(), result);
        }
        if let Some(caught) = self.caught() {
            self.places.set_reg(caught, exception);
        }
    }

    /// Writes a call in the cold section, from `start`, that comes back here with every value where
    /// it was. The two temporaries then hold the instruction's result and its `Caught`.
    pub(super) fn rare_call(
        &mut self,
        start: Label,
        function: Function,
        args: &[Argument],
        result: Option<Reg>,
        exception: Option<Reg>,
    ) {
        let done = self.code.here();
        self.cold(start, |this| {
            let lost = this.endangered(|kind| function.preserves(kind));
            let mut unsaved = lost.clone();
            unsaved.retain(|&mut (_, value)| this.places.of(value).slot.is_none());
            unsaved.iter().for_each(|&(_, value)| this.spill(value));
            this.invoke(function, args);
            let mut moves = Moves::default();
            for (to, from) in
                [(result, function.result_reg()), (exception, function.exception_reg())]
            {
                to.into_iter().for_each(|to| moves.between_registers(to, from));
            }
            this.make_moves(&moves);
            for (reg, value) in lost {
                this.code.mov(reg, this.places.of(value).slot.expect("it was spilled").mem());
            }
            unsaved.iter().for_each(|&(_, value)| this.places.drop_slot(value));
            this.code.jump(done);
        });
        if let Some(reg) = result {
            self.places.set_reg(self.result(), reg);
        }
        if let (Some(caught), Some(reg)) = (self.caught(), exception) {
            self.places.set_reg(caught, reg);
        }
    }

    /// A null for the `Caught` of a call that may not be made.
    fn no_exception(&mut self) -> Option<Reg> {
        let reg = self.temporary_for(self.caught()?);
        self.code.mov_bits(reg, 0);
        Some(reg)
    }

    pub(super) fn call_if(&mut self, call: CallId, condition: Val, args: &[Val]) {
        let exception = self.no_exception();
        let (holds, start) = (self.condition(condition), self.code.label());
        self.code.jump_if(holds, start);
        self.rare_call(start, self.function(call), &arguments(args), None, exception);
    }

    pub(super) fn call_if_zero(&mut self, call: CallId, value: Val, args: &[Val]) {
        let exception = self.no_exception();
        let (result, start) = (self.temporary_for(self.result()), self.code.label());
        self.copy_to(result, value);
        self.code.test(result.into(), result);
        self.code.jump_if(Cond::Equal, start);
        self.rare_call(start, self.function(call), &arguments(args), Some(result), exception);
    }

    /// Puts a loop's arguments in place, and its cell in the scratch register.
    pub(super) fn pass_to_loop(&mut self, target: LoopId, args: &[Val]) -> Result<(), TooLarge> {
        let cell = self.cell(target, args.len())?;
        let mut moves = Moves::default();
        for (index, &value) in args.iter().enumerate() {
            match LOOP_ARGS.get(index) {
                Some(&reg) => self.move_to_reg(&mut moves, reg, value),
                None => {
                    self.store_argument(self.environment.addresses.argument(index), value.into())
                }
            }
        }
        self.make_moves(&moves);
        self.code.mov_bits(SCRATCH, cell as u64);
        Ok(())
    }

    pub(super) fn call_loop(&mut self, target: LoopId, args: &[Val]) -> Result<(), TooLarge> {
        let lost = self.endangered(|_| RegSet::EMPTY);
        lost.iter().for_each(|&(_, value)| self.spill(value));
        self.pass_to_loop(target, args)?;
        self.release_dying();
        lost.iter().for_each(|&(_, value)| self.places.drop_reg(value));
        self.code.call_through(CALL_ENTRY);
        self.record_site(RegSet::EMPTY);
        let is_float = self.trace.insts[self.at].result == Some(Kind::Float);
        let result = if is_float { Reg::X0 } else { Reg::Rax };
        self.code.mov(result, Reg::Rax);
        self.receive(result, Reg::Rdx);
        Ok(())
    }
}
