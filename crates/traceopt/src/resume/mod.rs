//! Resume data, kept as a history.
//!
//! Time ticks once for each guard. Whatever the optimiser changes (a slot of a virtual object, a
//! value that is forced or found constant, a fact, a memo) is stamped with the time, and each frame
//! of the interpreter is stored once. So an exit is little more than a time and a frame, however
//! much is live: its state is the history as it stood then.

mod exits;
mod inherit;
mod objects;
mod replay;
mod walk;

use cranelift_entity::packed_option::PackedOption;
use keelback_trace::{
    Constant, Kind, LoopId, Op, PrimaryMap, Program, SnapshotId, Span, Storage, Val,
};
use smallvec::{SmallVec, smallvec};

pub use exits::Exits;
pub use objects::{Argument, Form, Key, Piece, Slot, Virtual};
pub use walk::Walker;

use crate::context::ZERO;
use crate::facts::Facts;

pub type Time = u32;
pub const NEVER: Time = Time::MAX;

keelback_ir::entity_ids! {
    MemoId "memo";
    VirtualId "virtual";
    FrameId "frame";
}

#[derive(Default)]
pub struct History {
    pub constants: Vec<Constant>,
    /// One for each variable.
    pub lives: Vec<Life>,
    pub virtuals: PrimaryMap<VirtualId, Virtual>,
    pub slots: Vec<Slot>,
    /// What slots held before.
    overwritten: Vec<Slot>,
    frames: PrimaryMap<FrameId, Frame>,
    /// The values of frames and the operands of memos.
    pub values: Vec<Val>,
    stores: Vec<Store>,
    pub exits: PrimaryMap<SnapshotId, Exit>,
    pub memos: PrimaryMap<MemoId, Memo>,
    pub facts: Vec<Fact>,
    pub spares: Vec<Spare>,
    /// When the peeled iteration starts, or zero.
    pub label_time: Time,
    /// The loop or the variant whose entry the unit descends from.
    pub home: Option<LoopId>,
}

#[derive(Clone, Copy)]
pub struct Life {
    pub kind: Option<Kind>,
    pub constant: Val,
    pub constant_since: Time,
    /// When it was scheduled.
    pub real_since: Time,
    /// Present if it began as a virtual object.
    pub contents: PackedOption<VirtualId>,
}

struct Frame {
    parent: PackedOption<FrameId>,
    place: u32,
    values: Span,
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub time: Time,
    pub frame: FrameId,
    pub fatal: bool,
    /// The stores that are still pending.
    pub stores: Span,
    pub condition: Option<Condition>,
    /// A value, and whether it is other than zero when the guard really fails.
    pub refuted: Option<(Val, bool)>,
    pub promoted: Option<Val>,
    pub promoted_at: Option<u32>,
    /// If the guard is a condition of joining a peeled loop: the arguments, with the loop as place.
    pub retreat: PackedOption<FrameId>,
}

/// The comparison that a guard tests. An exit computes it again, so compiled code need not keep it.
#[derive(Clone, Copy)]
pub struct Condition {
    value: Val,
    op: Op,
    args: [Val; 2],
}

/// That an operation would give a value.
pub struct Memo {
    pub op: Op,
    pub args: Span,
    pub value: Val,
    pub since: Time,
    pub until: Time,
    /// It is a cell of the heap cache.
    pub cell: bool,
    /// It is from a loop's first iteration, and every way into the peeled one makes it true.
    pub hoisted: bool,
    /// It is the [tag](crate::context::Node::tag) of its object.
    pub is_tag: bool,
}

pub struct Fact {
    pub value: Val,
    pub since: Time,
    pub facts: Facts,
}

/// A value that exits hand on though the interpreter has no use for it, to save bridges the work.
pub struct Spare {
    pub value: Val,
    pub during: std::ops::Range<Time>,
}

/// A `SetField` or a `SetItem`.
#[derive(Clone, Copy, PartialEq)]
pub struct Store {
    pub op: Op,
    pub object: Val,
    /// Zero for a field.
    pub index: Val,
    pub value: Val,
}

impl Store {
    pub fn of(op: Op, args: &[Val]) -> Store {
        let index = if args.len() == 3 { args[1] } else { ZERO };
        Store { op, object: args[0], index, value: args[args.len() - 1] }
    }

    pub fn args(self) -> SmallVec<[Val; 4]> {
        match self.op {
            Op::SetItem(_) => smallvec![self.object, self.index, self.value],
            _ => smallvec![self.object, self.value],
        }
    }

    /// The operation that reads the value back, and how it is stored.
    pub fn load(self, program: &Program) -> (Op, Storage) {
        match self.op {
            Op::SetField(field) => (Op::GetField(field), program.fields[field].storage),
            Op::SetItem(ty) => (Op::GetItem(ty), program.item_storage(ty)),
            op => unreachable!("{op:?} is no store"),
        }
    }
}

impl Life {
    pub fn new(kind: Option<Kind>) -> Life {
        Life {
            kind,
            constant: ZERO,
            constant_since: NEVER,
            real_since: NEVER,
            contents: None.into(),
        }
    }
}

impl History {
    /// The constant that the value was known to be at a time, or else the value.
    #[inline]
    pub fn resolve(&self, value: Val, time: Time) -> Val {
        if value.is_constant() {
            return value;
        }
        let life = &self.lives[value.index()];
        if life.constant_since <= time { life.constant } else { value }
    }

    #[inline]
    pub fn kind(&self, value: Val) -> Kind {
        match value.is_constant() {
            true => self.constants[value.index()].kind,
            false => self.lives[value.index()].kind.expect("an operand has a result"),
        }
    }

    /// Drops what no exit can see, and gives back spare room.
    pub fn shrink(&mut self) {
        let last = self.exits.values().filter(|exit| !exit.fatal).map(|exit| exit.time).max();
        let mut memos: Vec<Memo> =
            std::mem::take(&mut self.memos).into_iter().map(|it| it.1).collect();
        memos.retain(|memo| memo.since < memo.until && Some(memo.since) <= last);
        self.memos = memos.into_iter().collect();
        self.memos.shrink_to_fit();
        self.constants.shrink_to_fit();
        self.lives.shrink_to_fit();
        self.virtuals.shrink_to_fit();
        self.slots.shrink_to_fit();
        self.overwritten.shrink_to_fit();
        self.frames.shrink_to_fit();
        self.values.shrink_to_fit();
        self.stores.shrink_to_fit();
        self.exits.shrink_to_fit();
        self.facts.shrink_to_fit();
    }
}
