//! A trace: flat arrays that are cleared and used again, so that recording allocates nothing.

use std::fmt;

use crate::{Kind, Op, PrimaryMap, SnapshotId};

/// An operand: the result of the instruction at an index, or an entry of the trace's constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(u32);

impl Val {
    const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub const fn of_inst(index: usize) -> Val {
        Val(index as u32)
    }

    #[inline]
    pub const fn of_constant(index: usize) -> Val {
        Val(index as u32 | Val::CONSTANT)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & Val::CONSTANT != 0
    }

    /// Among the instructions or among the constants.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Val::CONSTANT) as usize
    }
}

impl fmt::Debug for Val {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_constant() { "c" } else { "v" }, self.index())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub kind: Kind,
    pub bits: u64,
}

/// A run of [`Trace::operands`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub result: Option<Kind>,
    pub args: Span,
    /// Present in guards, and in the `Jump` of a recorded trace.
    pub snapshot: Option<SnapshotId>,
}

/// In a recorded trace, one frame of the interpreter; guards share the frames of their callers.
///
/// In an optimised trace, one exit: each guard has its own, with no parent, and the values are the
/// distinct variables that the exit needs. The rest is in the optimiser's resume data.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot {
    pub parent: Option<SnapshotId>,
    /// Where the frame resumes. Only the tracer knows what it means.
    pub place: u32,
    pub values: Span,
    /// The guard is a safety check whose failure stops the program. Its frames have places, for
    /// the traceback, and no values. It must fail only if its own test does, and gets no bridge.
    pub fatal: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub insts: Vec<Inst>,
    pub operands: Vec<Val>,
    /// A recorded trace may hold one constant many times.
    pub constants: Vec<Constant>,
    pub snapshots: PrimaryMap<SnapshotId, Snapshot>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
        self.constants.clear();
        self.snapshots.clear();
    }

    #[inline]
    pub fn add_constant(&mut self, kind: Kind, bits: u64) -> Val {
        self.constants.push(Constant { kind, bits });
        Val::of_constant(self.constants.len() - 1)
    }

    #[inline]
    pub fn add_span(&mut self, values: impl IntoIterator<Item = Val>) -> Span {
        let start = self.operands.len();
        self.operands.extend(values);
        Span { start: start as u32, len: (self.operands.len() - start) as u32 }
    }

    #[inline]
    pub fn push(
        &mut self,
        op: Op,
        args: &[Val],
        result: Option<Kind>,
        snapshot: Option<SnapshotId>,
    ) -> Val {
        let args = self.add_span(args.iter().copied());
        self.insts.push(Inst { op, result, args, snapshot });
        Val::of_inst(self.insts.len() - 1)
    }

    #[inline]
    pub fn values(&self, span: Span) -> &[Val] {
        &self.operands[span.range()]
    }

    /// The operand's bits, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Val) -> Option<u64> {
        value.is_constant().then(|| self.constants[value.index()].bits)
    }

    #[inline]
    pub fn kind(&self, value: Val) -> Kind {
        if value.is_constant() {
            self.constants[value.index()].kind
        } else {
            self.insts[value.index()].result.expect("an operand has a result")
        }
    }

    /// A snapshot's frames, innermost first.
    pub fn frames(&self, innermost: SnapshotId) -> impl Iterator<Item = &Snapshot> {
        let first = Some(&self.snapshots[innermost]);
        std::iter::successors(first, |frame| frame.parent.map(|id| &self.snapshots[id]))
    }

    /// How many inputs open the trace.
    pub fn input_count(&self) -> usize {
        self.insts.iter().take_while(|inst| inst.op == Op::Input).count()
    }
}
