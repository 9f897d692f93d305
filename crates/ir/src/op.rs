//! The operations that an instruction can perform.

use serde::{Deserialize, Serialize};

use crate::{
    CFuncId, DriverId, Failure, FieldId, FuncId, Native, Scalar, Storage, TableId, TypeId,
};

/// Each comment gives the operands, then the result. An object operand is never null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Scalar(Scalar),
    /// `(condition)`: stops the program if the condition is zero.
    Check(Failure),

    /// `() -> object`, zeroed.
    New(TypeId),
    /// `(length) -> array`, zeroed. The length is not negative.
    NewArray(TypeId),
    /// `(object) -> value`
    GetField(FieldId),
    /// `(object, value)`
    SetField(FieldId),
    /// `(array) -> length`
    Length,
    /// `(array, index) -> value`
    GetItem(TypeId),
    /// `(array, index, value)`
    SetItem(TypeId),
    /// `(source, source_start, target, target_start, count)`, which may overlap. The two types
    /// have the same storage.
    CopyItems {
        source: TypeId,
        target: TypeId,
    },
    /// `(array, start, count, value)`
    FillItems(TypeId),
    /// `(object) -> type id`
    TypeOf,
    /// `(object) -> bool`: whether its type is this one or extends it.
    IsInstance(TypeId),
    /// `(key) -> value`, from a table of constants. The key is in the table's range.
    Lookup(TableId),
    /// `(address, byte_offset) -> value`
    RawLoad(Storage),
    /// `(address, byte_offset, value)`
    RawStore(Storage),
    /// `(object)`: the object, which may be null, is not collected before this point.
    KeepAlive,

    /// `(arguments...) -> result`. An exception leaves the caller too, unless the call is the last
    /// instruction before a `Catch`.
    Call(FuncId),
    /// `(key, arguments...) -> result`: calls the table's function for the key, which has one.
    Dispatch(TableId),
    /// `(arguments...) -> result`
    Native(Native),
    /// `(words and floats...) -> result?`: it may use raw memory, and never raises.
    CallC(CFuncId),
    /// Like `CallC`, and it may call any of the module's callbacks. Traces never look inside a
    /// function that has one.
    CallCReentrant(CFuncId),

    /// `(greens..., reds...)`. With automatic reds it lists the greens alone.
    MergePoint(DriverId),
    /// `(greens..., reds...)`
    CanEnterJit(DriverId),
    Hint(Hint),
    /// Made by `jitgen` alone.
    Jit(JitOp),
}

/// How code that is compiled ahead of time works with the JIT. See [`keelback_abi::jit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JitOp {
    /// `(words...) -> result?`, of any kinds. It may raise, collect, call any exported function,
    /// and read or write anything, raw memory included.
    Run,
    /// `(words...)`, of any kinds. It may write raw memory, and does nothing else that shows.
    Notify,
    /// `(object or null) -> integer`: where the object is now. The object escapes.
    Address,
    /// `(object) -> bool`: the header's `WATCHED` flag, which a `Run` may set.
    IsWatched,
}

impl JitOp {
    pub const ALL: &[JitOp] = &[JitOp::Run, JitOp::Notify, JitOp::Address, JitOp::IsWatched];

    pub fn name(self) -> &'static str {
        match self {
            JitOp::Run => "jit_run",
            JitOp::Notify => "jit_notify",
            JitOp::Address => "jit_address",
            JitOp::IsWatched => "jit_is_watched",
        }
    }
}

/// What a hint gives outside the JIT. Code that is compiled ahead of time needs to know no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintResult {
    Nothing,
    False,
    FirstOperand,
}

macro_rules! hints {
    ($($(#[$doc:meta])* $variant:ident $name:literal $result:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Hint { $($(#[$doc])* $variant),* }

        impl Hint {
            pub const ALL: &[Hint] = &[$(Hint::$variant),*];

            /// The spelling in IR text and in the `jit_hint` intrinsic.
            pub fn name(self) -> &'static str {
                match self { $(Hint::$variant => $name),* }
            }

            pub fn result(self) -> HintResult {
                match self { $(Hint::$variant => HintResult::$result),* }
            }
        }
    };
}

hints! {
    /// `()`: at the start of the side of a branch that seldom runs.
    Unlikely "unlikely" Nothing;
    /// `()`: a new exception goes from here to a handler in this function. It is for tracebacks.
    Raised "raised" Nothing;
    /// `(value)`: traces are specialised on the value.
    Promote "promote" Nothing;
    /// `() -> bool`
    WeAreJitted "we_are_jitted" False;
    /// `(value) -> bool`
    IsConstant "isconstant" False;
    /// `(value) -> bool`
    IsVirtual "isvirtual" False;
    /// `(object, type id)`
    RecordExactClass "record_exact_class" Nothing;
    /// `(value) -> value`: in a trace, the constant that the value is while it is recorded.
    Observe "observe" FirstOperand;
    /// `(integer) -> integer`: while a trace is being recorded, its length instead.
    TraceLength "trace_length" FirstOperand;
    /// `(string, integers...)`: a remark for the log of the trace.
    Remark "remark" Nothing;
    /// `(driver)`: a `CanEnterJit` without the variables.
    LoopHeader "loop_header" Nothing;
    /// `(driver or -1, name, value)`, where the last two are strings.
    SetParam "set_param" Nothing;
}

impl Hint {
    pub fn named(name: &str) -> Option<Hint> {
        Hint::ALL.iter().copied().find(|hint| hint.name() == name)
    }
}
