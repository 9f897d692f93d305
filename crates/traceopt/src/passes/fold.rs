//! Evaluates operations on constants.
//!
//! A peeled iteration never really ran, so its constants may lie on an impossible path. Hence a
//! read of a constant object is checked first.

use keelback_abi::object::{ITEMS_OFFSET, LENGTH_OFFSET};
use keelback_trace::{Op, Storage, Test, Val};

use super::Pass;
use crate::context::{Context, Ins, NOTHING, NULL, truth};
use crate::facts::Types;
use crate::{Contradiction, Outcome};

impl Context<'_> {
    pub(super) fn fold(&mut self, ins: Ins) -> Outcome {
        if ins.op.is_call() || ins.op == Op::Caught {
            return self.fold_call(ins);
        }
        if let Op::AssumeType(ty) = ins.op {
            return self.learn_types(ins.args[0], Types::exactly(ty)).map(|()| NOTHING);
        }
        if ins.args.first().is_some_and(|first| first.is_constant())
            && ins.args.iter().all(|arg| arg.is_constant())
            && let Some(result) = self.evaluate(ins)?
        {
            return Ok(result);
        }
        self.after(Pass::Fold, ins)
    }

    fn evaluate(&mut self, ins: Ins) -> Outcome<Option<Val>> {
        let words = [0, 1, 2].map(|at| ins.args.get(at).and_then(|&it| self.bits(it)).unwrap_or(0));
        let ([a, b, _], object, program) = (words, ins.args[0], self.program);
        let result = match ins.op {
            Op::Scalar(scalar) => scalar.eval(words).map(|it| self.constant(scalar.result(), it)),
            Op::Checked(op) => op.eval(a as i64, b as i64).map(|result| self.int(result)),
            Op::Guard(test) => {
                let holds = match test {
                    Test::True | Test::NonNull => a != 0,
                    Test::False | Test::Null => a == 0,
                    Test::Value => a == b,
                    Test::Type(ty) | Test::NonNullType(ty) => {
                        self.types(object) == Some(Types::exactly(ty))
                    }
                    Test::Overflows(op) => op.eval(a as i64, b as i64).is_none(),
                    Test::NotInvalidated => return Ok(None),
                };
                holds.then_some(NOTHING)
            }
            Op::KeepAlive => Some(NOTHING),
            Op::TypeOf => self.types(object).map(|types| self.int(types.first.into())),
            Op::IsInstance(ty) => {
                self.types(object).map(|it| truth(it.is_within(Types::extending(ty, program))))
            }
            Op::Length => (object != NULL).then(|| self.read(a, LENGTH_OFFSET, Storage::I64)),
            Op::Lookup if self.peeled.is_none() => {
                let address = a.wrapping_add(b.wrapping_mul(8));
                let bits = self.heap.load(address, 0, Storage::I64);
                ins.result.map(|kind| self.constant(kind, bits))
            }
            Op::GetField(field) if self.is_frozen(ins.op) => {
                let field = &program.fields[field];
                self.learn_types(object, Types::extending(field.owner, program))?;
                Some(self.read(a, field.offset as usize, field.storage))
            }
            Op::GetItem(ty) | Op::GetFrozenItem(ty) if self.is_frozen(ins.op) => {
                self.learn_types(object, Types::exactly(ty))?;
                let item = program.item_storage(ty);
                (b < self.heap.load(a, LENGTH_OFFSET, Storage::I64))
                    .then(|| self.read(a, ITEMS_OFFSET + b as usize * item.size(), item))
            }
            _ => return Ok(None),
        };
        result.ok_or(Contradiction).map(Some)
    }

    fn read(&mut self, object: u64, offset: usize, storage: Storage) -> Val {
        self.constant(storage.kind(), self.heap.load(object, offset, storage))
    }
}
