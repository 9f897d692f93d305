//! The ways into a unit and out of it, and the head of its loop.

use keelback_trace::{EntityRef, Kind, LoopId, Op, Origin, TooLarge, UnitId, Val};

use super::Compiler;
use super::moves::{Argument, Moves};
use crate::buffer::{Label, Target};
use crate::instructions::{Alu, Cond};
use crate::operands::Mem;
use crate::registers::{LOOP_ARGS, Reg, RegSet};
use crate::stubs::JUMP_ENTRY;
use crate::unit::{LoopHead, Place, Unit};

const LOOP_ALIGNMENT: usize = 32;
/// The registers of each class that a loop's parameters leave free for its body.
const WORKING_REGISTERS: usize = 2;

/// The instruction that sets the stack pointer, before the size of the frame is known.
pub struct Prologue {
    start: Label,
    end: Label,
    /// The size that the frame of a bridge already has.
    inherited: Option<usize>,
}

/// A parameter of the loop, with what decides its place.
struct Parameter {
    value: Val,
    incoming: Val,
    /// The first instruction that computes with it.
    first_use: usize,
    /// The loop passes it round unchanged.
    invariant: bool,
}

impl<'a> Compiler<'a> {
    fn unit(&self, id: UnitId) -> &'a Unit {
        self.units[id.index()].as_ref().expect("the unit has code")
    }

    pub(super) fn prologue(&mut self, origin: Origin) -> Result<Prologue, TooLarge> {
        let inherited = match origin {
            Origin::Entry(target) => {
                self.cell(target, self.trace.input_count())?;
                self.code.alu(Alu::Cmp, Reg::Rsp, self.environment.addresses.stack_limit());
                self.code
                    .jump_if(Cond::Below, Target::Address(self.environment.stubs.stack_overflow));
                self.code.open_frame();
                None
            }
            Origin::Bridge(exit) => Some(self.unit(exit.unit).frame_size),
        };
        let start = self.code.here();
        self.code.lea(Reg::Rsp, Mem::Base(Reg::Rbp, i32::MIN));
        let end = self.code.here();
        self.count(0);
        match origin {
            Origin::Entry(_) => self.receive_arguments(),
            Origin::Bridge(exit) => self.inherit(self.unit(exit.unit).places_at(exit.snapshot)),
        }
        Ok(Prologue { start, end, inherited })
    }

    fn receive_arguments(&mut self) {
        for index in 0..self.trace.input_count() {
            let value = Val::of_inst(index);
            match LOOP_ARGS.get(index) {
                _ if !self.is_used(index) => {}
                Some(&reg) if self.trace.kind(value) == Kind::Float => {
                    let float = self.temporary_for(value);
                    self.code.mov(float, reg);
                    self.places.set_reg(value, float);
                }
                Some(&reg) => self.places.set_reg(value, reg),
                None => {
                    let slot = self.places.new_slot(value);
                    self.copy(slot.mem().into(), self.environment.addresses.argument(index).into());
                }
            }
        }
    }

    fn inherit(&mut self, places: &[Place]) {
        debug_assert_eq!(places.len(), self.trace.input_count());
        for (index, &place) in places.iter().enumerate() {
            if self.is_used(index) {
                self.places.set(Val::of_inst(index), place);
                self.waive(Val::of_inst(index), place.waiver);
            }
        }
        for (index, place) in places.iter().enumerate() {
            if self.is_used(index) && place.reg.is_none() && place.slot.is_none() {
                let reg = self.temporary_for(Val::of_inst(index));
                self.code.mov_bits(reg, place.known.into());
                self.places.set_reg(Val::of_inst(index), reg);
            }
        }
    }

    fn is_used(&self, index: usize) -> bool {
        self.plan.last_use(Val::of_inst(index)) > index
    }

    /// Completes the prologue, and gives the label at which a jump enters the unit.
    pub(super) fn size_frame(&mut self, prologue: Prologue) -> Result<Label, TooLarge> {
        if self.places.overflowed {
            return Err(TooLarge);
        }
        let own = (8 * self.places.slot_count() + self.outgoing).next_multiple_of(16);
        let size = self.tables.frame_size.max(own).max(prologue.inherited.unwrap_or(0));
        self.tables.frame_size = size;
        self.code.set_field_before(prologue.end, -(size as i32));
        Ok(if prologue.inherited == Some(size) { prologue.end } else { prologue.start })
    }

    /// Wishes values into the registers that calls and the end of the trace want them in.
    pub(super) fn suggest_registers(&mut self) {
        for (at, inst) in self.trace.insts.iter().enumerate() {
            let args = self.trace.values(inst.args);
            match (inst.op, args) {
                (Op::Call(_) | Op::CallLoop(_) | Op::Jump(_), _) => {
                    self.suggest_for_call(at, inst.op, args)
                }
                (Op::Return, &[value]) => self.suggest(value, Reg::Rax),
                (Op::Goto(unit), _) if unit != self.exits.unit => {
                    self.suggest_for_head(&self.head_of(unit).places, args);
                }
                _ => {}
            }
        }
    }

    fn suggest_for_head(&mut self, places: &[Place], args: &[Val]) {
        for (place, &value) in places.iter().zip(args) {
            if let Some(reg) = place.reg {
                self.places.promised.insert(reg);
                self.suggest(value, reg);
            }
        }
    }

    fn head_of(&self, unit: UnitId) -> &'a LoopHead<u32> {
        self.unit(unit).head.as_ref().expect("the unit has a label")
    }

    /// What the trace passes back to its own label.
    fn back_edge(&self) -> &'a [Val] {
        let last = self.trace.insts.last().expect("a trace has an end");
        if last.op == Op::Goto(self.exits.unit) { self.trace.values(last.args) } else { &[] }
    }

    pub(super) fn label(&mut self, args: &[Val]) {
        let back_edge = self.back_edge();
        let mut parameters = Vec::with_capacity(args.len());
        for (index, &incoming) in args.iter().enumerate() {
            let value = Val::of_inst(self.at + 1 + index);
            if self.is_used(value.index()) {
                let first_use = self.plan.next_use(value, self.at);
                let invariant = back_edge.get(index) == Some(&value);
                parameters.push(Parameter { value, incoming, first_use, invariant });
            }
        }
        let places = self.place_parameters(&mut parameters, args.len());

        let mut moves = Moves::default();
        for (&place, &value) in places.iter().zip(args) {
            self.move_to_place(&mut moves, place, value);
        }
        self.make_moves(&moves);
        self.release_dying();
        // A bridge that comes here may have collected.
        self.epoch += 1;
        for (index, &place) in places.iter().enumerate() {
            self.places.set(Val::of_inst(self.at + 1 + index), place);
        }
        self.suggest_for_head(&places, back_edge);
        self.pass_overwritten_code();
        self.code.nop(self.code.offset().wrapping_neg() % LOOP_ALIGNMENT);
        self.tables.head = Some(LoopHead { start: self.code.here(), places });
        self.count(1);
    }

    /// Registers go to the parameters that are needed first, but not to one that a call would take
    /// it from before then. An invariant that may lose its register has a slot as well, so that it
    /// is stored once and not on every turn.
    fn place_parameters(&mut self, parameters: &mut [Parameter], count: usize) -> Vec<Place> {
        let end = self.trace.insts.len() - 1;
        let first_call = self.plan.next_call(self.at);
        let first_input = self.at + 1;
        let index = |parameter: &Parameter| parameter.value.index() - first_input;
        let mut places = vec![Place::default(); count];
        parameters.sort_by_key(|parameter| parameter.first_use);
        for class in [RegSet::WORDS, RegSet::FLOATS] {
            let in_class =
                |parameter: &&Parameter| RegSet::holding(self.trace.kind(parameter.value)) == class;
            let deserves = |parameter: &&Parameter| match parameter.invariant {
                true => parameter.first_use < end && parameter.first_use <= first_call,
                false => parameter.first_use.min(end) <= first_call,
            };
            let chosen = parameters.iter().filter(in_class).filter(deserves);
            let chosen = chosen.take(class.len() - WORKING_REGISTERS);
            let mut free = class;
            for parameter in chosen.clone() {
                let reg = self.places.of(parameter.incoming).reg.filter(|&reg| free.contains(reg));
                reg.into_iter().for_each(|reg| free.remove(reg));
                places[index(parameter)].reg = reg;
            }
            for parameter in chosen {
                let reg = places[index(parameter)]
                    .reg
                    .get_or_insert_with(|| free.first().expect("fewer are chosen"));
                free.remove(*reg);
            }
        }

        let crowded =
            [Kind::Int, Kind::Float].map(|kind| first_call < end || self.is_crowded(kind, &places));
        let mut taken = vec![false; self.places.slot_count()];
        for parameter in parameters.iter() {
            let is_float = self.trace.kind(parameter.value) == Kind::Float;
            let place = &mut places[index(parameter)];
            if place.reg.is_none() || parameter.invariant && crowded[usize::from(is_float)] {
                let current = self.places.of(parameter.incoming).slot;
                let kept =
                    current.filter(|slot| !std::mem::replace(&mut taken[slot.index()], true));
                place.slot = Some(kept.unwrap_or_else(|| self.places.new_slot(parameter.value)));
            }
        }
        places
    }

    /// Whether the loop's body has more values of this kind's class at once than there are
    /// registers.
    fn is_crowded(&self, kind: Kind, parameters: &[Place]) -> bool {
        let class = RegSet::holding(kind);
        let first = self.at + 1;
        let needs_reg = |value: Val| match parameters.get(value.index() - first) {
            Some(place) => place.reg.is_some_and(|reg| class.contains(reg)),
            None => {
                let result = self.trace.insts[value.index()].result;
                !self.plan.is_folded(value) && result.map(RegSet::holding) == Some(class)
            }
        };
        let mut live = 0;
        (first..self.trace.insts.len()).any(|at| {
            live += usize::from(needs_reg(Val::of_inst(at)));
            let crowded = live >= class.len();
            live -= self.plan.dying(at).filter(|&value| needs_reg(value)).count();
            crowded
        })
    }

    /// Of the parameters of a unit's label.
    pub(super) fn label_places(&self, unit: UnitId) -> &[Place] {
        match &self.tables.head {
            Some(head) if unit == self.exits.unit => &head.places,
            _ => &self.head_of(unit).places,
        }
    }

    pub(super) fn goto(&mut self, unit: UnitId, args: &[Val]) {
        let target = match &self.tables.head {
            Some(head) if unit == self.exits.unit => Target::Label(head.start),
            _ => {
                self.tables.frame_size = self.unit(unit).frame_size;
                Target::Address(self.unit(unit).address(self.head_of(unit).start))
            }
        };
        let places = self.label_places(unit);
        let mut moves = Moves::default();
        for (&place, &value) in places.iter().zip(args) {
            self.move_to_place(&mut moves, place, value);
        }
        self.make_moves(&moves);
        self.code.jump(target);
    }

    pub(super) fn jump(&mut self, target: LoopId, args: &[Val]) -> Result<(), TooLarge> {
        self.pass_to_loop(target, args)?;
        self.code.jump_through(JUMP_ENTRY);
        Ok(())
    }

    pub(super) fn leave(&mut self, result: Option<Val>, exception: Option<Val>) {
        let mut moves = Moves::default();
        for (reg, value) in [(Reg::Rax, result), (Reg::Rdx, exception)] {
            self.move_to_reg(&mut moves, reg, value.map_or(Argument::Bits(0), Argument::Value));
        }
        self.make_moves(&moves);
        self.code.close_frame_and_return();
    }
}
