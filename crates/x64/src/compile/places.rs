//! Register allocation: where each value is now, and getting it to where an instruction needs it.
//!
//! A register that an instruction has been given is *locked* until the instruction ends. One that
//! is locked and holds no value is a temporary. Values never change, so one that has a slot keeps
//! it, and leaves its register for nothing. Nothing here changes the flags.

use keelback_trace::{Kind, Op, Val};

use super::Compiler;
use super::plan::NEVER;
use crate::frames::Slot;
use crate::operands::{Rm, Src, immediate};
use crate::registers::{Reg, RegSet};
use crate::unit::Place;

pub struct Places {
    of_value: Vec<Place>,
    /// The register that would save a move later.
    wished: Vec<Option<Reg>>,
    /// Registers that the parameters of a loop have, and other values should leave to them.
    pub promised: RegSet,
    held: RegSet,
    /// The value in each register that is `held`.
    holders: [Val; Reg::COUNT],
    locked: RegSet,
    slots: Vec<Option<Val>>,
    /// Every slot that is free, among some that have been taken since.
    free_slots: Vec<Slot>,
    /// The frame would need more slots than it can have.
    pub overflowed: bool,
}

impl Places {
    pub fn new(values: usize) -> Places {
        Places {
            of_value: vec![Place::default(); values],
            wished: vec![None; values],
            promised: RegSet::EMPTY,
            held: RegSet::EMPTY,
            holders: [Val::of_inst(0); Reg::COUNT],
            locked: RegSet::EMPTY,
            slots: Vec::new(),
            free_slots: Vec::new(),
            overflowed: false,
        }
    }

    /// A constant is nowhere.
    pub fn of(&self, value: Val) -> Place {
        if value.is_constant() { Place::default() } else { self.of_value[value.index()] }
    }

    pub fn wish(&mut self, value: Val, reg: Reg) {
        self.wished[value.index()] = Some(reg);
    }

    pub fn free(&self) -> RegSet {
        RegSet::ALLOCATABLE - self.held - self.locked
    }

    /// The registers that hold values, as they are now.
    pub fn in_registers(&self) -> impl Iterator<Item = (Reg, Val)> + use<> {
        let holders = self.holders;
        self.held.iter().map(move |reg| (reg, holders[reg as usize]))
    }

    pub fn in_slots(&self) -> impl Iterator<Item = (Slot, Val)> {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(index, value)| Some((Slot::new(index), (*value)?)))
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn set_reg(&mut self, value: Val, reg: Reg) {
        debug_assert!(!self.held.contains(reg) && self.of(value).reg.is_none());
        self.held.insert(reg);
        self.holders[reg as usize] = value;
        self.of_value[value.index()].reg = Some(reg);
    }

    pub fn drop_reg(&mut self, value: Val) {
        if let Some(reg) = self.of_value[value.index()].reg.take() {
            self.held.remove(reg);
        }
    }

    pub fn set_slot(&mut self, value: Val, slot: Slot) {
        while self.slots.len() <= slot.index() {
            self.free_slots.push(Slot::new(self.slots.len()));
            self.slots.push(None);
        }
        self.slots[slot.index()] = Some(value);
        self.of_value[value.index()].slot = Some(slot);
    }

    /// Gives the value a slot, and stores nothing in it.
    pub fn new_slot(&mut self, value: Val) -> Slot {
        let mut candidates = std::iter::from_fn(|| self.free_slots.pop());
        let free = candidates.find(|slot| self.slots[slot.index()].is_none());
        self.overflowed |= free.is_none() && self.slots.len() == Slot::LIMIT;
        let slot = free.unwrap_or(Slot::new(self.slots.len()));
        self.set_slot(value, slot);
        slot
    }

    pub fn drop_slot(&mut self, value: Val) {
        if let Some(slot) = self.of_value[value.index()].slot.take() {
            self.slots[slot.index()] = None;
            self.free_slots.push(slot);
        }
    }

    pub fn set(&mut self, value: Val, place: Place) {
        if let Some(reg) = place.reg {
            self.set_reg(value, reg);
        }
        if let Some(slot) = place.slot {
            self.set_slot(value, slot);
        }
    }

    pub fn release(&mut self, value: Val) {
        self.drop_reg(value);
        self.drop_slot(value);
    }

    fn lock(&mut self, reg: Reg) -> Reg {
        self.locked.insert(reg);
        reg
    }
}

impl Compiler<'_> {
    pub(super) fn release_dying(&mut self) {
        self.plan.dying(self.at).for_each(|value| self.places.release(value));
    }

    pub(super) fn finish_instruction(&mut self) {
        self.release_dying();
        self.places.locked = RegSet::EMPTY;
    }

    /// Makes sure that the value, which has a place, is in a slot.
    pub(super) fn spill(&mut self, value: Val) {
        if let Place { reg: Some(reg), slot: None, .. } = self.places.of(value) {
            let slot = self.places.new_slot(value);
            self.code.store(slot.mem(), reg);
        }
    }

    /// Frees the register of the class whose value is needed last.
    fn evict(&mut self, class: RegSet) -> Reg {
        let candidates = (self.places.held & class) - self.places.locked;
        let cheapest = candidates.iter().max_by_key(|&reg| {
            let value = self.places.holders[reg as usize];
            let distance = self.plan.next_use(value, self.at.saturating_sub(1)) - self.at;
            // One that has a slot costs no store.
            distance * if self.places.of(value).slot.is_some() { 2 } else { 1 }
        });
        let reg = cheapest.expect("no instruction locks every register");
        let value = self.places.holders[reg as usize];
        self.spill(value);
        self.places.drop_reg(value);
        reg
    }

    fn choose(&mut self, kind: Kind, preferred: RegSet) -> Reg {
        let class = RegSet::holding(kind);
        let free = (self.places.free() & class).preferring(class - self.places.promised);
        free.preferring(preferred).first().unwrap_or_else(|| self.evict(class))
    }

    /// The register that the value is wished to be in, if that is free.
    fn granted_wish(&self, value: Val) -> Option<Reg> {
        self.places.wished[value.index()].filter(|&reg| self.places.free().contains(reg))
    }

    fn choose_for(&mut self, value: Val) -> Reg {
        self.granted_wish(value).unwrap_or_else(|| {
            let kind = self.trace.kind(value);
            let call = self.plan.next_call(self.at);
            let outlasts_call = self.plan.last_use(value) > call
                && self.preserved_by(self.trace.insts[call].op, kind) != RegSet::EMPTY;
            let saved = RegSet::CALLEE_SAVED;
            self.choose(kind, if outlasts_call { saved } else { RegSet::ALLOCATABLE - saved })
        })
    }

    /// The registers in which a value of this kind can outlast a call.
    fn preserved_by(&self, call: Op, kind: Kind) -> RegSet {
        match call {
            Op::Call(call) => self.function(call).preserves(kind),
            _ => RegSet::EMPTY,
        }
    }

    pub(super) fn temporary(&mut self, kind: Kind) -> Reg {
        let reg = self.choose(kind, RegSet::ALLOCATABLE);
        self.places.lock(reg)
    }

    /// Empties these registers and makes them temporaries. It comes before any operand is fetched.
    pub(super) fn claim(&mut self, regs: &[Reg]) {
        self.places.locked = self.places.locked | RegSet::of(regs);
        for &reg in regs {
            if self.places.held.contains(reg) {
                let value = self.places.holders[reg as usize];
                let refuge = self.choose_for(value);
                self.code.mov(refuge, reg);
                self.places.drop_reg(value);
                self.places.set_reg(value, refuge);
            }
        }
    }

    /// Copies the value to a register, without taking note of it.
    pub(super) fn copy_to(&mut self, reg: Reg, value: Val) {
        match self.trace.constant(value) {
            Some(bits) => self.load_constant(reg, bits),
            None if self.plan.is_folded(value) => {
                let (address, storage) = self.address_of_load(value);
                self.code.load(storage, reg, address);
            }
            None => self.code.mov(reg, self.whereabouts(value)),
        }
    }

    pub(super) fn load_constant(&mut self, reg: Reg, bits: u64) {
        if reg.is_float() && bits != 0 {
            let constant = self.pooled(bits);
            self.code.mov(reg, constant);
        } else {
            self.code.mov_bits(reg, bits);
        }
    }

    fn whereabouts(&self, value: Val) -> Rm {
        match self.places.of(value) {
            Place { reg: Some(reg), .. } => reg.into(),
            Place { slot: Some(slot), .. } => slot.mem().into(),
            _ => unreachable!("{value:?} is used where it is not defined"),
        }
    }

    /// The value in a register, which must not be changed.
    pub(super) fn reg(&mut self, value: Val) -> Reg {
        if let Some(reg) = self.places.of(value).reg {
            return self.places.lock(reg);
        }
        if value.is_constant() || self.plan.is_folded(value) {
            let reg = self.temporary(self.trace.kind(value));
            self.copy_to(reg, value);
            return reg;
        }
        let reg = self.choose_for(value);
        self.copy_to(reg, value);
        self.places.set_reg(value, reg);
        self.places.lock(reg)
    }

    /// The value in a register or in 64 bits of memory.
    pub(super) fn rm(&mut self, value: Val) -> Rm {
        let kind = self.trace.kind(value);
        if let Some(bits) = self.trace.constant(value) {
            return if kind == Kind::Float {
                self.pooled(bits).into()
            } else {
                self.reg(value).into()
            };
        }
        if self.plan.is_folded(value) && self.storage_of_load(value).size() == 8 {
            return self.address_of_load(value).0.into();
        }
        if let Place { reg: None, slot: Some(slot), .. } = self.places.of(value) {
            let has_room = self.places.free() & RegSet::holding(kind) != RegSet::EMPTY;
            let next_use = self.plan.next_use(value, self.at);
            if !has_room || next_use == NEVER || next_use > self.plan.next_call(self.at) {
                return slot.mem().into();
            }
        }
        self.reg(value).into()
    }

    /// The immediate that stands for the value, if there is one.
    pub(super) fn immediate(&self, value: Val) -> Option<i32> {
        self.trace.constant(value).and_then(immediate)
    }

    pub(super) fn src(&mut self, value: Val) -> Src {
        self.immediate(value).map_or_else(|| Src::Rm(self.rm(value)), Src::Imm)
    }

    /// Whether the instruction may overwrite the register that the value is in.
    pub(super) fn can_overwrite(&mut self, value: Val) -> bool {
        let place = self.places.of(value);
        place.reg.is_some()
            && (self.plan.last_use(value) == self.at
                || place.slot.is_some() && self.plan.next_use(value, self.at) == NEVER)
    }

    /// A temporary that suits `value`, which will be put in it.
    pub(super) fn temporary_for(&mut self, value: Val) -> Reg {
        let reg = self.choose_for(value);
        self.places.lock(reg)
    }

    /// A register for the result that holds no operand.
    pub(super) fn define(&mut self) -> Reg {
        let reg = self.temporary_for(self.result());
        self.places.set_reg(self.result(), reg);
        reg
    }

    /// A register for the result of one machine instruction, which reads its operands first.
    pub(super) fn define_over_operands(&mut self) -> Reg {
        // Their slots stay taken, so that making room stores nothing over an operand.
        self.plan.dying(self.at).for_each(|value| self.places.drop_reg(value));
        self.places.locked = self.places.locked & self.places.held;
        self.define()
    }

    /// A register for the result that starts with the value of `operand`.
    pub(super) fn define_from(&mut self, operand: Val) -> Reg {
        if self.granted_wish(self.result()).is_none() && self.can_overwrite(operand) {
            return self.take_over(operand);
        }
        if let Some(reg) = self.places.of(operand).reg {
            self.places.lock(reg);
        }
        let reg = self.define();
        self.copy_to(reg, operand);
        reg
    }

    /// Gives the operand's register to the result.
    pub(super) fn take_over(&mut self, operand: Val) -> Reg {
        let reg = self.places.of(operand).reg.expect("the operand is in a register");
        self.places.drop_reg(operand);
        self.places.set_reg(self.result(), reg);
        self.places.lock(reg)
    }

    /// Wishes the value into a register, and with it the operands that it can be computed over.
    pub(super) fn suggest(&mut self, mut value: Val, reg: Reg) {
        while !value.is_constant() && (self.trace.kind(value) == Kind::Float) == reg.is_float() {
            self.places.wish(value, reg);
            let (Op::Scalar(_) | Op::Checked(_), &[first, ..]) = self.definition(value) else {
                break;
            };
            if first.is_constant() || self.plan.last_use(first) != value.index() {
                break;
            }
            value = first;
        }
    }
}
