//! The kinds that each operation takes and gives.

use crate::Kind::{Int, Ref};
use crate::{Kind, Op, Program, Test};

impl Op {
    /// `None` also where the instruction chooses: for `Input`, `Lookup` and `CallLoop`.
    pub fn result(self, program: &Program) -> Option<Kind> {
        match self {
            Op::Scalar(scalar) => Some(scalar.result()),
            Op::New(_) | Op::NewArray(_) | Op::Caught => Some(Ref),
            Op::GetField(field) => Some(program.fields[field].storage.kind()),
            Op::GetItem(ty) | Op::GetFrozenItem(ty) => Some(program.item_storage(ty).kind()),
            Op::RawLoad(storage) => Some(storage.kind()),
            Op::Length | Op::TypeOf | Op::IsInstance(_) | Op::IsWatched | Op::Checked(_) => {
                Some(Int)
            }
            Op::Call(call) | Op::CallIfZero(call) => program.calls[call].result,
            _ => None,
        }
    }

    /// `None` where the instruction chooses.
    pub(crate) fn params(self, program: &Program) -> Option<Vec<Kind>> {
        let item = |ty| program.item_storage(ty).kind();
        let after = |first, call| [&[first], &program.calls[call].params[..]].concat();
        Some(match self {
            Op::Input | Op::New(_) | Op::Caught | Op::Guard(Test::NotInvalidated) => vec![],
            Op::Scalar(scalar) => scalar.params().to_vec(),
            Op::NewArray(_) | Op::Guard(Test::True | Test::False) => vec![Int],
            Op::GetField(_) | Op::Length | Op::TypeOf | Op::IsInstance(_) => vec![Ref],
            Op::IsWatched | Op::KeepAlive | Op::AssumeType(_) | Op::Raise => vec![Ref],
            Op::Guard(Test::Null | Test::NonNull | Test::Type(_) | Test::NonNullType(_)) => {
                vec![Ref]
            }
            Op::SetField(field) => vec![Ref, program.fields[field].storage.kind()],
            Op::GetItem(_) | Op::GetFrozenItem(_) => vec![Ref, Int],
            Op::SetItem(ty) => vec![Ref, Int, item(ty)],
            Op::CopyItems { .. } => vec![Ref, Int, Ref, Int, Int],
            Op::FillItems(ty) => vec![Ref, Int, Int, item(ty)],
            Op::Lookup | Op::RawLoad(_) | Op::Checked(_) | Op::Guard(Test::Overflows(_)) => {
                vec![Int, Int]
            }
            Op::RawStore(storage) => vec![Int, Int, storage.kind()],
            Op::Call(call) => program.calls[call].params.clone(),
            Op::CallIf(call) => after(Int, call),
            Op::CallIfZero(call) => after(program.calls[call].result?, call),
            Op::Guard(Test::Value) | Op::CallLoop(_) | Op::Return => return None,
            Op::Label | Op::Goto(_) | Op::Jump(_) => return None,
        })
    }
}
