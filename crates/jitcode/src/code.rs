//! Jitcodes: functions as register code, which the tracer and the blackhole interpreter run.

use keelback_ir::{CheckedOp, Failure, FieldId, Hint, Scalar};
use keelback_trace::{CallId, Op};
use serde::{Deserialize, Serialize};

/// A register of the frame. It holds a value of any kind.
pub type Reg = u32;
/// An index into [`Code::instrs`].
pub type Pc = u32;
/// An index into [`Code::places`].
pub type PlaceIndex = u32;
/// An index into [`crate::Image::codes`].
pub type CodeIndex = u32;

/// Where each call leaves its exception, or null.
pub const EXCEPTION: Reg = 0;
/// For values that no place keeps: conditions on their way to a test, and cycles of moves.
pub const SCRATCH: Reg = 1;
/// In a portal, the loop at which the frame began.
pub const ENTRY_LOOP: Reg = 2;
pub const FIRST_FREE: Reg = 3;

/// An operand: a register, or one of the code's literals.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Src(u32);

impl Src {
    pub fn register(register: Reg) -> Src {
        Src(register << 1)
    }

    pub fn literal(index: usize) -> Src {
        Src((index as u32) << 1 | 1)
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        self.0 & 1 != 0
    }

    /// Among the registers or among the literals.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl std::fmt::Debug for Src {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", if self.is_literal() { "k" } else { "r" }, self.index())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Int(i64),
    Float(u64),
    Null,
    /// An index into the module's exports.
    Object(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub registers: u32,
    pub params: Vec<Reg>,
    /// A portal starts just after its merge point.
    pub start: Pc,
    /// The driver, if this is a portal.
    pub driver: Option<u32>,
    /// For a [`Callee::Bounded`]: each list that it loops over, as a parameter and its field.
    pub bounds: Vec<(u32, FieldId)>,
    pub literals: Vec<Literal>,
    pub places: Vec<Place>,
    pub instrs: Vec<Instr>,
    /// The IR's `PosId` of each instruction.
    pub positions: Vec<u32>,
}

/// A point at which a frame can resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub pc: Pc,
    /// The IR's `PosId`.
    pub position: u32,
    pub live: Vec<Reg>,
}

/// How a call is traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callee {
    /// Followed. The blackhole interpreter calls the compiled function instead, if that is given.
    Inline {
        code: CodeIndex,
        compiled: Option<CallId>,
    },
    /// Followed if its [bounds](Code::bounds) are short constant lists.
    Bounded {
        code: CodeIndex,
        compiled: CallId,
    },
    Residual(CallId),
    /// Does nothing if its first argument is zero. If that is a constant, its code is followed.
    Conditional {
        code: Option<CodeIndex>,
        compiled: CallId,
    },
    /// Returns its first argument unless that is zero.
    ConditionalValue(CallId),
    /// Made, but not recorded.
    Unrecorded(CallId),
    /// The portal of this driver. The greens have been promoted.
    Portal(u32),
}

/// The `place` of an instruction that decides something is before the decision, and before the
/// instructions that computed its operand in [`SCRATCH`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Instr {
    Move {
        dst: Reg,
        src: Src,
    },
    /// Operands past the arity repeat the first.
    Scalar {
        op: Scalar,
        dst: Reg,
        args: [Src; 3],
    },
    /// An operation on memory. It has a place if tracing it can take a guard.
    Memory {
        op: Op,
        dst: Option<Reg>,
        args: Vec<Src>,
        place: Option<PlaceIndex>,
    },
    Lookup {
        table: u32,
        dst: Reg,
        key: Src,
    },
    /// Sets [`EXCEPTION`]. A `Catch` follows, unless the callee is a native function.
    Call {
        callee: Callee,
        dst: Option<Reg>,
        args: Vec<Src>,
    },
    /// A `Call` by a key that has been promoted.
    Dispatch {
        table: u32,
        key: Src,
        dst: Option<Reg>,
        args: Vec<Src>,
    },
    /// Jumps if [`EXCEPTION`] is not null.
    Catch {
        raised: Pc,
        place: PlaceIndex,
        /// Where the frame waits during the call: the same, but for what the call is yet to write.
        waiting: PlaceIndex,
    },
    Promote {
        value: Src,
        place: PlaceIndex,
    },
    Hint {
        hint: Hint,
        dst: Option<Reg>,
        args: Vec<Src>,
    },
    Check {
        condition: Src,
        #[serde(with = "crate::encoding::failure")]
        failure: Failure,
        place: PlaceIndex,
    },
    /// Its variables are the code's parameters, and its place is just after it.
    MergePoint {
        place: PlaceIndex,
    },
    /// This driver's next merge point may be the head of a loop.
    LoopHeader {
        driver: u32,
    },
    Jump {
        target: Pc,
    },
    Branch {
        condition: Src,
        then: Pc,
        otherwise: Pc,
        place: PlaceIndex,
    },
    /// The cases are sorted.
    Switch {
        value: Src,
        cases: Vec<(i64, Pc)>,
        default: Pc,
        place: PlaceIndex,
    },
    Checked {
        op: CheckedOp,
        dst: Reg,
        args: [Src; 2],
        overflows: Pc,
        place: PlaceIndex,
    },
    Return {
        value: Option<Src>,
    },
    /// The position is unknown for an exception that is only passed on.
    Raise {
        exception: Src,
        position: u32,
    },
    /// A new exception goes to a handler in this function.
    Raised {
        position: u32,
    },
    Trap {
        #[serde(with = "crate::encoding::failure")]
        failure: Failure,
        operand: Src,
        position: u32,
    },
}

impl Instr {
    /// Where a call leaves its result.
    #[inline]
    pub fn result_of_call(&self) -> Option<Reg> {
        match *self {
            Instr::Call { dst, .. } | Instr::Dispatch { dst, .. } => dst,
            _ => None,
        }
    }

    /// Visits each place that the instruction may jump to.
    pub fn for_each_target(&mut self, mut visit: impl FnMut(&mut Pc)) {
        match self {
            Instr::Catch { raised: target, .. }
            | Instr::Jump { target }
            | Instr::Checked { overflows: target, .. } => visit(target),
            Instr::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(visit),
            Instr::Switch { cases, default, .. } => {
                cases.iter_mut().map(|(_, target)| target).chain([default]).for_each(visit);
            }
            _ => {}
        }
    }
}
