//! The table that gives each [`Op`] its name, effect and signature.

use keelback_abi::natives::{NativeEffect, NativeType};
use smallvec::{SmallVec, smallvec};

use crate::text::{Immediate, Line, Names, ParseError};
use crate::*;

/// What an operation does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone. It may still rely on an earlier check.
    Pure,
    /// Like `Pure`, but it allocates its result, whose identity does not matter.
    PureAllocates,
    Allocates,
    Reads(Location),
    Writes(Location),
    Copies {
        from: Location,
        to: Location,
    },
    /// May stop the program.
    Traps,
    /// Touches neither fields nor items, but must stay where it is.
    Marks,
    /// Reads and changes the world outside the heap, raw memory included.
    External {
        collects: bool,
    },
    /// Whatever the callee does: see [`crate::analysis::Effects`].
    Calls,
    /// Raises, collects, and reads and writes all that the program ever changes.
    Anything,
}

/// A part of memory that overlaps no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    /// Raw memory and all else outside the heap.
    Raw,
    Field(FieldId),
    Items(TypeId),
}

impl Effect {
    /// Whether the operation may be dropped if its result is unused.
    pub fn is_removable(self) -> bool {
        matches!(self, Effect::Pure | Effect::PureAllocates | Effect::Allocates | Effect::Reads(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// `None` where the operands may be any number, of any kind.
    pub params: Option<SmallVec<[Kind; 8]>>,
    pub result: Option<Kind>,
}

fn takes(params: &[Kind], result: impl Into<Option<Kind>>) -> Signature {
    Signature { params: Some(params.into()), result: result.into() }
}

fn takes_anything(result: Option<Kind>) -> Signature {
    Signature { params: None, result }
}

macro_rules! operations {
    (
        ($module:ident, $free:ident)
        named {$($named:ident($inner:ident: $family:ty) $spelling:expr, $neffect:expr, $nsignature:expr;)*}
        $($name:literal [$($shape:tt)*] ($($immediate:ident),*) $effect:expr, $signature:expr;)*
    ) => {
        #[allow(unused_variables)]
        impl Op {
            /// The spelling in IR text, without what follows it, such as a field.
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$named($inner) => $spelling,)*
                    $(Op::$($shape)* => $name,)*
                }
            }

            pub fn effect(self) -> Effect {
                use {Effect::*, Location::*};
                match self {
                    $(Op::$named($inner) => $neffect,)*
                    $(Op::$($shape)* => $effect,)*
                }
            }

            /// `free` is the result for an operation that [leaves it open](Op::has_free_result).
            pub fn signature(self, $module: &Module, $free: Option<Kind>) -> Signature {
                use Kind::*;
                match self {
                    $(Op::$named($inner) => $nsignature,)*
                    $(Op::$($shape)* => $signature,)*
                }
            }

            pub(crate) fn write(self, names: &Names, out: &mut String) {
                out.push_str(self.name());
                match self {
                    $(Op::$named(_) => {})*
                    $(Op::$($shape)* => { $(out.push(' '); $immediate.write(names, out);)* })*
                }
            }

            pub(crate) fn read(name: &str, line: &mut Line) -> Result<Op, ParseError> {
                match name {
                    $($name => {
                        $(let $immediate = line.read()?;)*
                        Ok(Op::$($shape)*)
                    })*
                    _ => None
                        $(.or_else(|| <$family>::named(name).map(Op::$named)))*
                        .ok_or_else(|| line.error(format!("unknown operation `{name}`"))),
                }
            }
        }
    };
}

operations! {
    (m, free)
    named {
        Scalar(scalar: Scalar) scalar.name(), Pure, takes(scalar.params(), scalar.result());
        Jit(op: JitOp) op.name(), jit_effect(op), jit_signature(op, free);
    }
    "check"         [Check(failure)] (failure)  Traps,                takes(&[Int], None);
    "new"           [New(ty)] (ty)              Allocates,            takes(&[], Ref);
    "new_array"     [NewArray(ty)] (ty)         Allocates,            takes(&[Int], Ref);
    "get_field"     [GetField(field)] (field)   Reads(Field(field)),  takes(&[Ref], m.fields[field].storage.kind());
    "set_field"     [SetField(field)] (field)   Writes(Field(field)), takes(&[Ref, m.fields[field].storage.kind()], None);
    "length"        [Length] ()                 Pure,                 takes(&[Ref], Int);
    "get_item"      [GetItem(ty)] (ty)          Reads(Items(ty)),     takes(&[Ref, Int], m.item_storage(ty).kind());
    "set_item"      [SetItem(ty)] (ty)          Writes(Items(ty)),    takes(&[Ref, Int, m.item_storage(ty).kind()], None);
    "copy_items"    [CopyItems { source, target }] (source, target)
        Copies { from: Items(source), to: Items(target) },            takes(&[Ref, Int, Ref, Int, Int], None);
    "fill_items"    [FillItems(ty)] (ty)        Writes(Items(ty)),    takes(&[Ref, Int, Int, m.item_storage(ty).kind()], None);
    "type_of"       [TypeOf] ()                 Pure,                 takes(&[Ref], Int);
    "is_instance"   [IsInstance(ty)] (ty)       Pure,                 takes(&[Ref], Int);
    "lookup"        [Lookup(table)] (table)     Pure,                 takes(&[Int], m.tables[table].kind());
    "raw_load"      [RawLoad(item)] (item)      Reads(Raw),           takes(&[Int, Int], item.kind());
    "raw_store"     [RawStore(item)] (item)     Writes(Raw),          takes(&[Int, Int, item.kind()], None);
    "keep_alive"    [KeepAlive] ()              Marks,                takes(&[Ref], None);
    "call"          [Call(callee)] (callee)     Calls,                m.functions[callee].signature();
    "dispatch"      [Dispatch(table)] (table)   Calls,                dispatch_signature(m, table);
    "native"        [Native(native)] (native)   native_effect(native), native_signature(native);
    "call_c"        [CallC(function)] (function) External { collects: false }, takes_anything(free);
    "call_c_reentrant" [CallCReentrant(function)] (function) Anything, takes_anything(free);
    "merge_point"   [MergePoint(driver)] (driver)  Marks,             takes_anything(None);
    "can_enter_jit" [CanEnterJit(driver)] (driver) Marks,             takes_anything(None);
    "hint"          [Hint(hint)] (hint)         Marks,                hint_signature(hint, free);
}

fn dispatch_signature(module: &Module, table: TableId) -> Signature {
    let Some(callee) = module.tables[table].functions().next() else { return takes_anything(None) };
    let mut signature = module.functions[callee].signature();
    signature.params.get_or_insert(smallvec![]).insert(0, Kind::Int);
    signature
}

fn native_effect(native: Native) -> Effect {
    match native.info().effect {
        NativeEffect::Pure => Effect::Pure,
        NativeEffect::PureAllocates => Effect::PureAllocates,
        effect => Effect::External { collects: effect.can_collect() },
    }
}

fn native_signature(native: Native) -> Signature {
    let info = native.info();
    let params = info.params.iter().map(|&param| Kind::of_native(param)).collect();
    Signature { params, result: Kind::of_native(info.result) }
}

fn hint_signature(hint: Hint, free: Option<Kind>) -> Signature {
    takes_anything(match hint.result() {
        HintResult::Nothing => None,
        HintResult::False => Some(Kind::Int),
        HintResult::FirstOperand => free,
    })
}

fn jit_effect(op: JitOp) -> Effect {
    match op {
        JitOp::Run => Effect::Anything,
        _ => Effect::External { collects: false },
    }
}

fn jit_signature(op: JitOp, free: Option<Kind>) -> Signature {
    match op {
        JitOp::Run => takes_anything(free),
        JitOp::Notify => takes_anything(None),
        JitOp::Address | JitOp::IsWatched => takes(&[Kind::Ref], Kind::Int),
    }
}

impl JitOp {
    fn named(name: &str) -> Option<JitOp> {
        JitOp::ALL.iter().copied().find(|op| op.name() == name)
    }
}

impl Op {
    /// Whether the instruction chooses the kind of the result, which the text gives after `->`.
    pub fn has_free_result(self) -> bool {
        match self {
            Op::Hint(hint) => hint.result() == HintResult::FirstOperand,
            _ => matches!(self, Op::Jit(JitOp::Run) | Op::CallC(_) | Op::CallCReentrant(_)),
        }
    }

    /// Whether a `Catch` may follow it.
    pub fn is_call(self) -> bool {
        matches!(self.effect(), Effect::Calls | Effect::Anything)
    }
}

impl Kind {
    /// `None` for `Void`.
    pub fn of_native(ty: NativeType) -> Option<Kind> {
        match ty {
            NativeType::Void => None,
            NativeType::Bool | NativeType::Int | NativeType::Uint => Some(Kind::Int),
            NativeType::Float => Some(Kind::Float),
            _ => Some(Kind::Ref),
        }
    }
}

impl Operand {
    /// `None` for a variable, whose kind only its function knows.
    pub fn constant_kind(self) -> Option<Kind> {
        match self {
            Operand::Var(_) => None,
            Operand::Int(_) => Some(Kind::Int),
            Operand::Float(_) => Some(Kind::Float),
            Operand::Null | Operand::Object(_) => Some(Kind::Ref),
        }
    }
}

impl Function {
    pub fn signature(&self) -> Signature {
        let params = self.params().iter().map(|&param| self.values[param]).collect();
        Signature { params: Some(params), result: self.result }
    }
}

impl Table {
    /// The functions of a `Dispatch` table, with repeats.
    pub fn functions(&self) -> impl Iterator<Item = FuncId> {
        self.keyed_functions().map(|(_, function)| function)
    }

    pub fn keyed_functions(&self) -> impl Iterator<Item = (i64, FuncId)> {
        let entries = match &self.entries {
            Entries::Functions(entries) => &entries[..],
            Entries::Constants(_) => &[],
        };
        entries.iter().zip(self.first..).filter_map(|(entry, key)| Some((key, (*entry)?)))
    }

    pub fn constants(&self) -> &[Operand] {
        match &self.entries {
            Entries::Constants(constants) => constants,
            Entries::Functions(_) => &[],
        }
    }

    pub fn function(&self, key: i64) -> Option<FuncId> {
        let Entries::Functions(entries) = &self.entries else { return None };
        *entries.get(self.index(key)?)?
    }

    pub fn constant(&self, key: i64) -> Option<Operand> {
        self.constants().get(self.index(key)?).copied()
    }

    fn index(&self, key: i64) -> Option<usize> {
        key.checked_sub(self.first)?.try_into().ok()
    }

    fn kind(&self) -> Option<Kind> {
        self.constants().first()?.constant_kind()
    }
}
