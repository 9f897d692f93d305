//! The operations of a trace.

use serde::{Deserialize, Serialize};

use crate::{CallId, CheckedOp, FieldId, LoopId, Program, Scalar, Storage, TypeId, UnitId};

/// Each comment gives the operands, then the result. An object operand is not null unless it says
/// so. An operation with a namesake in [`keelback_ir::Op`] means the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// `() -> value`. A run of these opens the trace, and another follows a `Label`.
    Input,
    Scalar(Scalar),

    /// `() -> object`, zeroed. The type has no finalizer.
    New(TypeId),
    /// `(length) -> array`, zeroed.
    NewArray(TypeId),
    /// `(object) -> value`
    GetField(FieldId),
    /// `(object, value)`
    SetField(FieldId),
    /// `(array) -> length`
    Length,
    /// `(array, index) -> value`
    GetItem(TypeId),
    /// A `GetItem` of an item that will never change again.
    GetFrozenItem(TypeId),
    /// `(array, index, value)`
    SetItem(TypeId),
    /// `(source, source_start, target, target_start, count)`
    CopyItems {
        source: TypeId,
        target: TypeId,
    },
    /// `(array, start, count, value)`
    FillItems(TypeId),
    /// `(object) -> type id`
    TypeOf,
    /// `(object) -> bool`
    IsInstance(TypeId),
    /// `(object) -> bool`: the header's `WATCHED` flag. It is clear in a new object, and only a
    /// call that [runs portals](crate::Effects::runs_portals) sets it.
    IsWatched,
    /// `(constant address, key) -> value`: the word at `address + 8 * key`, which never changes.
    Lookup,
    /// `(address, byte_offset) -> value`
    RawLoad(Storage),
    /// `(address, byte_offset, value)`
    RawStore(Storage),
    /// `(object or null)`
    KeepAlive,
    /// `(object)`: the program's word that this is the object's exact type. It makes no code.
    AssumeType(TypeId),

    /// `(arguments...) -> result`, in the convention of `keelback_abi`.
    Call(CallId),
    /// `(condition, arguments...)`: a `Call` made only if the condition is not zero.
    CallIf(CallId),
    /// `(value, arguments...) -> value`: the value, or the call's result if it is zero or null.
    CallIfZero(CallId),
    /// `(arguments...) -> result`: runs a loop to its end. It may do anything that a call can.
    CallLoop(LoopId),
    /// `() -> exception or null`. It directly follows each call that can raise, and is null if a
    /// conditional call was not made. The result of a call that raised is zero.
    Caught,

    /// Leaves the trace unless the test holds.
    Guard(Test),
    /// `(a, b) -> result`: a guard that leaves the trace on overflow.
    Checked(CheckedOp),

    /// `(values...)`: the head of a peeled loop; a unit has at most one. An `Input` for each value
    /// follows, and nothing after it uses a variable from before it.
    Label,
    /// `(values...)`: ends an optimised trace at the `Label` of this unit or another.
    Goto(UnitId),
    /// `(arguments...)`: ends the trace as a tail call of the loop. In a recorded trace it has the
    /// snapshot of the loop's head, for the guards that joining a peeled loop needs.
    Jump(LoopId),
    /// `(result?)`: the portal returns.
    Return,
    /// `(exception)`: the portal raises.
    Raise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    /// `(integer)` is not zero.
    True,
    /// `(integer)` is zero.
    False,
    /// `(object or null)`
    Null,
    /// `(object or null)`
    NonNull,
    /// `(value, constant)` have the same bits.
    Value,
    /// `(object)` has exactly this type.
    Type(TypeId),
    /// `(object or null)` is not null and has exactly this type.
    NonNullType(TypeId),
    /// `(a, b)`: the operation overflows.
    Overflows(CheckedOp),
    /// `()`: the unit has not been [invalidated](crate::Backend::invalidate). It costs nothing.
    NotInvalidated,
}

impl Op {
    pub fn is_guard(self) -> bool {
        matches!(self, Op::Guard(_) | Op::Checked(_))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(_) | Op::CallIf(_) | Op::CallIfZero(_) | Op::CallLoop(_))
    }

    /// Whether it reads one value from memory.
    pub fn is_load(self) -> bool {
        use Op::*;
        matches!(
            self,
            GetField(_) | Length | GetItem(_) | GetFrozenItem(_) | TypeOf | Lookup | RawLoad(_)
        )
    }

    /// Whether it gives 0 or 1.
    pub fn is_test(self) -> bool {
        match self {
            Op::Scalar(scalar) => scalar.compares(),
            _ => matches!(self, Op::IsInstance(_) | Op::IsWatched),
        }
    }

    /// The function that it calls. A loop is none.
    pub fn callee(self) -> Option<CallId> {
        match self {
            Op::Call(call) | Op::CallIf(call) | Op::CallIfZero(call) => Some(call),
            _ => None,
        }
    }

    /// Whether a `Caught` follows it.
    pub fn can_raise(self, program: &Program) -> bool {
        matches!(self, Op::CallLoop(_))
            || self.callee().is_some_and(|call| program.calls[call].effects.can_raise)
    }

    pub fn ends_trace(self) -> bool {
        matches!(self, Op::Goto(_) | Op::Jump(_) | Op::Return | Op::Raise)
    }
}
