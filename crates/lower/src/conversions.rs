//! Changes of representation, where a value goes to a place of another type.

use keelback_infer::{Shape, Type};
use keelback_ir::{Kind, Op, Operand, Scalar};

use crate::builder::Builder;
use crate::layouts::string_type;
use crate::prebuilt::VOID;

impl Builder<'_, '_, '_> {
    /// `value` is ignored if `from` is a constant.
    pub fn convert(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let types = &self.lowering.program.types;
        let Some(kind) = self.lowering.kind(to) else { return VOID };
        let (from, plain_to) = (self.lowering.underlying(from), self.lowering.underlying(to));
        if let Some(constant) = types.constant(from).or(types.constant(plain_to)) {
            return self.lowering.constant(constant, to);
        }
        match (from.shape, plain_to.shape) {
            _ if self.lowering.same_representation(from, to) => value,
            (Shape::Int(int), Shape::Float) if int.is_unsigned_word() => {
                // Each half is exact, so only their sum rounds.
                let high = self.scalar(Scalar::UintShr, &[value, Operand::Int(32)]);
                let low = self.scalar(Scalar::IntAnd, &[value, Operand::Int(u32::MAX.into())]);
                let [high, low] = [high, low].map(|half| self.scalar(Scalar::IntToFloat, &[half]));
                let high = self.scalar(Scalar::FloatMul, &[high, Operand::float(2f64.powi(32))]);
                self.scalar(Scalar::FloatAdd, &[high, low])
            }
            (Shape::Bool | Shape::Int(_), Shape::Float) => {
                self.scalar(Scalar::IntToFloat, &[value])
            }
            (Shape::Char(alphabet), Shape::Str(_)) => {
                let ty = string_type(alphabet);
                let string = self.emit(Op::NewArray(ty), &[Operand::Int(1)], Some(Kind::Ref));
                self.effect(Op::SetItem(ty), &[string, Operand::Int(0), value]);
                string
            }
            (Shape::Tuple(_), Shape::Tuple(_)) if from.nullable => {
                let is_none = self.scalar(Scalar::RefEq, &[value, Operand::Null]);
                let present = |this: &mut Self| Some(this.convert(value, Type::of(from.shape), to));
                self.choose(is_none, Some(kind), |_| Some(Operand::Null), present)
                    .unwrap_or(Operand::Null)
            }
            (Shape::Tuple(old), Shape::Tuple(new)) => {
                let (old, new) = (types.items(old), types.items(new));
                let item = |index: usize| {
                    let item = self.tuple_item(value, &old, index);
                    self.convert(item, old[index], new[index])
                };
                let items: Vec<_> = (0..old.len()).map(item).collect();
                self.new_tuple(&items, &new)
            }
            // Only a path that cannot run narrows a value to a type that does not overlap its own.
            _ => Operand::zero(kind),
        }
    }

    pub fn new_tuple(&mut self, items: &[Operand], types: &[Type]) -> Operand {
        let (ty, slots) = self.lowering.tuple_layout(types);
        let fields: Vec<_> =
            slots.iter().zip(items).filter_map(|(slot, &item)| Some(((*slot)?, item))).collect();
        if fields.iter().all(|(_, item)| item.var().is_none()) {
            return self.lowering.shared_object(ty, fields);
        }
        let tuple = self.allocate(ty);
        for (field, item) in fields {
            self.set(tuple, Some(field), item);
        }
        tuple
    }

    pub fn tuple_item(&mut self, tuple: Operand, types: &[Type], index: usize) -> Operand {
        let slot = self.lowering.tuple_layout(types).1[index];
        self.get(tuple, slot)
    }
}
