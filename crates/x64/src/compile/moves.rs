//! Moving many values at once, as calls and jumps do: every source is read before it is written.

use keelback_trace::Val;
use smallvec::SmallVec;

use super::Compiler;
use crate::frames::Slot;
use crate::operands::{Mem, Rm};
use crate::registers::{FLOAT_SCRATCH, Reg, SCRATCH};
use crate::unit::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Reg(Reg),
    Slot(Slot),
}

impl Location {
    pub fn all_of(place: Place) -> impl Iterator<Item = Location> {
        place.reg.map(Location::Reg).into_iter().chain(place.slot.map(Location::Slot))
    }

    fn index(self) -> usize {
        match self {
            Location::Reg(reg) => reg as usize,
            Location::Slot(slot) => Reg::COUNT + slot.index(),
        }
    }

    fn operand(self) -> Rm {
        match self {
            Location::Reg(reg) => reg.into(),
            Location::Slot(slot) => slot.mem().into(),
        }
    }
}

/// An operand of a call: a value of the trace, or a number of the back end's own.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Value(Val),
    Bits(u64),
}

impl From<Val> for Argument {
    fn from(value: Val) -> Argument {
        Argument::Value(value)
    }
}

/// No two moves have the same destination.
#[derive(Default)]
pub struct Moves {
    /// Destinations, and their sources.
    copies: SmallVec<[(Location, Location); 16]>,
    constants: SmallVec<[(Location, u64); 8]>,
}

impl Moves {
    pub fn between_registers(&mut self, to: Reg, from: Reg) {
        if to != from {
            self.copies.push((Location::Reg(to), Location::Reg(from)));
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The moves yet to be made that read this location.
    readers: u32,
    /// Where the value that it is yet to get comes from.
    source: Option<Location>,
}

impl Compiler<'_> {
    /// Where the argument is, or its bits.
    fn locate(&self, argument: Argument) -> Result<Place, u64> {
        match argument {
            Argument::Value(value) => {
                self.trace.constant(value).map_or(Ok(self.places.of(value)), Err)
            }
            Argument::Bits(bits) => Err(bits),
        }
    }

    fn add_move(&self, moves: &mut Moves, to: Location, argument: Argument) {
        match self.locate(argument) {
            Err(bits) => moves.constants.push((to, bits)),
            Ok(place) => {
                let (reg, slot) = (place.reg.map(Location::Reg), place.slot.map(Location::Slot));
                if reg != Some(to) && slot != Some(to) {
                    moves.copies.push((to, reg.or(slot).expect("an operand has a place")));
                }
            }
        }
    }

    pub(super) fn move_to_reg(&self, moves: &mut Moves, to: Reg, argument: impl Into<Argument>) {
        self.add_move(moves, Location::Reg(to), argument.into());
    }

    pub(super) fn move_to_place(&self, moves: &mut Moves, to: Place, value: Val) {
        for to in Location::all_of(to) {
            self.add_move(moves, to, value.into());
        }
    }

    /// Stores to memory that is the source of no move, at once.
    pub(super) fn store_argument(&mut self, to: Mem, argument: Argument) {
        match self.locate(argument) {
            Err(bits) => self.code.store_bits(to, bits),
            Ok(Place { reg: Some(reg), .. }) => self.code.store(to, reg),
            Ok(Place { slot, .. }) => {
                self.copy(to.into(), slot.expect("an operand has a place").mem().into());
            }
        }
    }

    pub(super) fn copy(&mut self, to: Rm, from: Rm) {
        match (to, from) {
            (Rm::Reg(to), from) => self.code.mov(to, from),
            (Rm::Mem(to), Rm::Reg(from)) => self.code.store(to, from),
            (Rm::Mem(to), Rm::Mem(from)) => {
                self.code.mov(FLOAT_SCRATCH, from);
                self.code.store(to, FLOAT_SCRATCH);
            }
        }
    }

    /// It may change the flags.
    pub(super) fn make_moves(&mut self, moves: &Moves) {
        let locations =
            moves.copies.iter().map(|(to, from)| to.index().max(from.index()) + 1).max();
        let mut nodes = SmallVec::<[Node; 64]>::from_elem(Node::default(), locations.unwrap_or(0));
        for &(to, from) in &moves.copies {
            nodes[to.index()].source = Some(from);
            nodes[from.index()].readers += 1;
        }
        // Writing a location that nothing reads may free its source to be written in turn.
        for &(mut to, _) in &moves.copies {
            while nodes[to.index()].readers == 0
                && let Some(from) = nodes[to.index()].source.take()
            {
                self.copy(to.operand(), from.operand());
                nodes[from.index()].readers -= 1;
                to = from;
            }
        }
        // Only cycles are left.
        for &(start, _) in &moves.copies {
            if nodes[start.index()].source.is_none() {
                continue;
            }
            self.copy(SCRATCH.into(), start.operand());
            let mut to = start;
            while let Some(from) = nodes[to.index()].source.take() {
                self.copy(
                    to.operand(),
                    if from == start { SCRATCH.into() } else { from.operand() },
                );
                to = from;
            }
        }
        for &(to, bits) in &moves.constants {
            match to {
                Location::Reg(reg) if bits == 0 && !reg.is_float() => self.code.clear(reg),
                Location::Reg(reg) => self.load_constant(reg, bits),
                Location::Slot(slot) => self.code.store_bits(slot.mem(), bits),
            }
        }
    }
}
