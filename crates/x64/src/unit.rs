//! What is kept of a compiled trace besides its code.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use keelback_trace::{SnapshotId, UnitId};

use crate::frames::{Site, Slot};
use crate::registers::Reg;

/// Where a value is. If it is in both a register and a slot, the two agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub reg: Option<Reg>,
    pub slot: Option<Slot>,
    /// The value at an exit, if it is in neither: a condition that was only ever in the flags.
    pub known: bool,
    /// At an exit, what the value has if it is an object.
    pub waiver: Waiver,
}

/// The stores into an object that need no write barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiver {
    #[default]
    None,
    /// Those into the items of an array's first card.
    FirstCard,
    All,
}

#[derive(Clone, Debug)]
pub struct Exit {
    pub snapshot: SnapshotId,
    /// Stress alone leads here.
    pub spurious: bool,
    /// In [`Exits::places`].
    pub places: Range<u32>,
}

/// The part of a unit that its code points to, for the `exit` stub.
#[derive(Debug)]
pub struct Exits {
    pub unit: UnitId,
    pub exits: Vec<Exit>,
    pub places: Vec<Place>,
}

impl Exits {
    pub fn places(&self, exit: &Exit) -> &[Place] {
        &self.places[exit.places.start as usize..exit.places.end as usize]
    }
}

/// A jump that a bridge takes over. `P` is a label, and then an offset in the finished code.
#[derive(Clone, Copy, Debug)]
pub struct GuardJump<P> {
    pub exit: u32,
    /// The end of the instruction.
    pub end: P,
}

/// A `NotInvalidated` guard: it has no code, but invalidation writes a jump to its exit there.
#[derive(Clone, Copy, Debug)]
pub struct Invalidation<P> {
    pub start: P,
    pub exit: P,
}

/// The head of a peeled loop.
#[derive(Clone, Debug)]
pub struct LoopHead<P> {
    pub start: P,
    /// Of each parameter. An unused one is nowhere.
    pub places: Vec<Place>,
}

pub struct Unit {
    pub code: Range<usize>,
    /// The least distance from `rbp` to `rsp` while the unit runs.
    pub frame_size: usize,
    pub exits: Rc<Exits>,
    pub guard_jumps: Vec<GuardJump<u32>>,
    pub invalidations: Vec<Invalidation<u32>>,
    pub head: Option<LoopHead<u32>>,
    /// With the offset that each returns to.
    pub sites: Vec<(u32, Site)>,
    /// What [`Site::slots`] indexes.
    pub root_slots: Vec<Slot>,
    /// The code adds to these: entries, then passes of the loop's head.
    pub counts: Option<Rc<[Cell<u64>; 2]>>,
}

impl Unit {
    pub fn address(&self, offset: u32) -> usize {
        self.code.start + offset as usize
    }

    /// The jumps of the guard that has this snapshot.
    pub fn jumps_of(&self, snapshot: SnapshotId) -> impl Iterator<Item = &GuardJump<u32>> {
        let exits = &self.exits.exits;
        self.guard_jumps.iter().filter(move |jump| exits[jump.exit as usize].snapshot == snapshot)
    }

    /// Where the values are when the guard that has this snapshot fails.
    pub fn places_at(&self, snapshot: SnapshotId) -> &[Place] {
        let jump = self.jumps_of(snapshot).next().expect("a bridge starts at a guard");
        self.exits.places(&self.exits.exits[jump.exit as usize])
    }
}
