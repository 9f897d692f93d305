//! The facts of an operation's result, from those of its operands.

use keelback_ir::*;

use super::order::Bound;
use super::solver::MAX_DEPTH;
use super::{Facts, RefFacts, Solver, TypeSet};

/// A longer table is not searched, since as many sites as it has entries may use it.
const MAX_TABLE_LENGTH: usize = 512;

impl Solver<'_> {
    pub fn evaluate(&self, inst: &Inst) -> Facts {
        self.result_of(inst).unwrap_or(Facts::Nothing)
    }

    fn result_of(&self, inst: &Inst) -> Option<Facts> {
        let (module, kind) = (self.module, self.function.values[inst.result?]);
        let object = || self.get(inst.args[0]).object();
        Some(match inst.op {
            Op::Scalar(op) => self.scalar(op, &inst.args)?,
            Op::New(ty) => Facts::Ref(RefFacts::fresh(ty, None)),
            Op::NewArray(ty) => {
                Facts::Ref(RefFacts::fresh(ty, Some(self.get(inst.args[0]).int()?)))
            }
            Op::Length => Facts::Int(object()?.length()?),
            Op::TypeOf => Facts::Int(object()?.types.as_int()?),
            Op::IsInstance(ty) => {
                let (types, range) = (object()?.types, module.subtypes(ty));
                let inside = types.intersect(TypeSet::range(range.clone()));
                Facts::of_bool(!types.without(range).is_empty(), !inside.is_empty())
            }
            Op::GetField(field) => {
                self.program.load(self.id, module, Location::Field(field), object()?, None)
            }
            Op::GetItem(ty) => {
                let index = self.get(inst.args[1]).int()?.as_constant();
                self.program.load(self.id, module, Location::Items(ty), object()?, index)
            }
            Op::Lookup(table) if module.tables[table].constants().len() <= MAX_TABLE_LENGTH => {
                let (table, allows) = (&module.tables[table], self.keys(inst.args[0])?);
                let entries =
                    (table.first..).zip(table.constants()).filter(|(key, _)| allows(*key));
                entries.map(|(_, &it)| Facts::of_constant(module, it)).reduce(Facts::join)?
            }
            Op::Call(_) | Op::Dispatch(_) => self.program.result(self.id, inst.op, kind),
            Op::RawLoad(storage) => Facts::of_storage(storage),
            Op::Native(native) => native_result(native, kind),
            _ => Facts::any(kind),
        })
    }

    fn scalar(&self, op: Scalar, args: &[Operand]) -> Option<Facts> {
        let mut ints = [IntFacts::ANY; 3];
        for (int, &arg) in ints.iter_mut().zip(args) {
            match self.get(arg) {
                Facts::Nothing => return None,
                facts => *int = facts.int().unwrap_or_default(),
            }
        }
        if let Scalar::RefEq | Scalar::RefNe = op {
            let (a, b) = (self.get(args[0]).object()?, self.get(args[1]).object()?);
            let (same, differ) = (a.meet(b).is_some(), a.unlike(b).and(b.unlike(a)).is_some());
            return Some(if op == Scalar::RefEq {
                Facts::of_bool(differ, same)
            } else {
                Facts::of_bool(same, differ)
            });
        }
        if op.result() == Kind::Float {
            return Some(Facts::Float(None));
        }
        if op == Scalar::IntSelect
            && let Some(index) = self.wrapped_index(args)
        {
            return Some(Facts::Int(index));
        }
        let result = IntFacts::apply(op, &ints[..args.len()]);
        let decided = (result == IntFacts::BOOL).then(|| self.compare(op, args[0], *args.get(1)?));
        Some(decided.flatten().map_or(Facts::Int(result), |holds| Facts::of_bool(!holds, holds)))
    }

    /// The index and the length, if a select stands for `if index < 0: index += length`.
    pub(super) fn wrapping(&self, select: &[Operand]) -> Option<(Operand, Operand)> {
        let (test, sum) = (self.definition(select[0])?, self.definition(select[1])?);
        let fits = (test.op, &test.args[..])
            == (Op::Scalar(Scalar::IntLt), &[select[2], Operand::Int(0)])
            && (sum.op, sum.args.first()) == (Op::Scalar(Scalar::IntAdd), Some(&select[2]));
        fits.then(|| (select[2], sum.args[1]))
    }

    fn wrapped_index(&self, select: &[Operand]) -> Option<IntFacts> {
        let (index, length) = self.wrapping(select)?;
        let (index, length) = (self.get(index).int()?, self.get(length).int()?);
        let negative = index.meet(IntFacts::range(i64::MIN, -1));
        let wrapped = negative.map(|it| IntFacts::apply(Scalar::IntAdd, &[it, length]));
        wrapped.into_iter().chain(index.meet(IntFacts::NON_NEGATIVE)).reduce(IntFacts::join)
    }

    /// Decides a comparison that the ranges of its operands leave open.
    fn compare(&self, op: Scalar, a: Operand, b: Operand) -> Option<bool> {
        let is_strict = matches!(op, Scalar::IntLt | Scalar::UintLt);
        let is_unsigned = match (op, b) {
            (Scalar::IntEq | Scalar::IntNe, Operand::Int(key)) => {
                return (!self.keys(a)?(key)).then_some(op == Scalar::IntNe);
            }
            (Scalar::IntLt | Scalar::IntLe, _) => false,
            (Scalar::UintLt | Scalar::UintLe, _) => true,
            _ => return None,
        };
        let below = |a: Operand, b: Operand, is_strict| {
            Some(
                self.is_below(a.var()?, b.var()?, is_strict, MAX_DEPTH)
                    && (!is_unsigned || self.is_non_negative(a)),
            )
        };
        if below(a, b, is_strict)? { Some(true) } else { below(b, a, !is_strict)?.then_some(false) }
    }

    fn is_non_negative(&self, operand: Operand) -> bool {
        self.get(operand).int().is_some_and(IntFacts::is_non_negative)
    }

    /// As signed integers.
    fn is_below(&self, value: Value, limit: Value, is_strict: bool, depth: u32) -> bool {
        if value == limit || depth == 0 {
            return value == limit && !is_strict;
        }
        let mut bounds = self.order.bounds(value).chain(self.defined_bound(value));
        bounds.any(|bound| {
            (!bound.is_unsigned || self.is_non_negative(bound.limit.into()))
                && self.is_below(bound.limit, limit, is_strict && !bound.is_strict, depth - 1)
        })
    }

    fn defined_bound(&self, value: Value) -> Option<Bound> {
        let inst = self.definition(value.into())?;
        let (Op::Scalar(op), &[a, b]) = (inst.op, &inst.args[..]) else { return None };
        let (left, right) = (self.get(a).int()?, self.get(b).int()?);
        let fits = |op| !IntFacts::can_overflow(op, left, right);
        let (limit, is_strict) = match op {
            Scalar::IntAdd if right.max() <= 0 && fits(CheckedOp::Add) => (a, right.max() < 0),
            Scalar::IntSub if right.min() >= 0 && fits(CheckedOp::Sub) => (a, right.min() > 0),
            Scalar::IntMod | Scalar::UintMod if right.min() > 0 => (b, true),
            Scalar::IntAnd if right.min() >= 0 => (b, false),
            Scalar::IntAnd | Scalar::IntShr if left.min() >= 0 => (a, false),
            _ => return None,
        };
        Some(Bound { limit: limit.var()?, is_strict, is_unsigned: false })
    }
}

fn native_result(native: Native, kind: Kind) -> Facts {
    use keelback_abi::natives::NativeType;
    let types = match native.info().result {
        NativeType::Bool => return Facts::Int(IntFacts::BOOL),
        NativeType::Bytes => TypeSet::one(TypeId::BYTES),
        NativeType::Text => TypeSet::one(TypeId::TEXT),
        NativeType::Str => TypeSet::one(TypeId::BYTES).union(TypeSet::one(TypeId::TEXT)),
        NativeType::Words => TypeSet::one(TypeId::WORDS),
        _ => return Facts::any(kind),
    };
    RefFacts::ANY.among(types).map_or(Facts::Nothing, Facts::Ref)
}
