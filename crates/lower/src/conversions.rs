//! Changes of representation, where a value goes to a place of another type.

use keelback_host::Value;
use keelback_infer::{AttributeId, ClassId, MethodId, Shape, Type};
use keelback_ir::{Failure, Kind, Op, Operand, Scalar};

use crate::builder::Builder;
use crate::layouts::string_type;
use crate::prebuilt::VOID;

/// An int in a [`Shape::Number`] is the low bits of a NaN that arithmetic never makes.
pub const HIDDEN_BITS: i64 = 48;
pub const HIDDEN_MASK: i64 = (1 << HIDDEN_BITS) - 1;
pub const HIDDEN_TAG: i64 = -7 << HIDDEN_BITS;

impl Builder<'_, '_, '_> {
    /// `value` is ignored if `from` is a constant.
    pub fn convert(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let program = self.lowering.program;
        let types = &program.types;
        let Some(kind) = self.lowering.kind(to) else { return VOID };
        if let Some(constant) = types.constant(from).or(types.constant(to)) {
            return self.lowering.constant(constant, to);
        }
        match (from.shape, to.shape) {
            _ if self.lowering.same_representation(from, to)
                && self.lowering.kind(from).is_some() =>
            {
                value
            }
            _ if from.nullable && to.nullable => {
                let is_none = self.identical(value, Operand::zero(self.function.kind_of(value)));
                let present = |this: &mut Self| {
                    let value = if from.is_optional_number() {
                        this.convert(value, from, Type::of(from.shape))
                    } else {
                        value
                    };
                    Some(this.convert(value, Type::of(from.shape), to))
                };
                self.choose(is_none, Some(kind), |_| Some(Operand::zero(kind)), present)
                    .unwrap_or(VOID)
            }
            (inner, _) if from.is_optional_number() => {
                let number = self.tuple_item(value, &[Type::of(inner)], 0);
                self.convert(number, Type::of(inner), to)
            }
            (_, inner) if to.is_optional_number() => {
                let number = self.convert(value, from, Type::of(inner));
                self.new_tuple(&[number], &[Type::of(inner)])
            }
            (Shape::Method(method), Shape::Instance(_)) => self.wrap_method(value, method),
            (Shape::Method(_), _) | (_, Shape::Method(_)) => {
                self.convert(value, self.lowering.underlying(from), self.lowering.underlying(to))
            }
            (Shape::Classes(set) | Shape::Constants(set), Shape::Instance(_)) => {
                let entries: Vec<_> = types
                    .members(set)
                    .iter()
                    .map(|&member| (member, Value::Object(member)))
                    .collect();
                self.lookup(&entries.into(), value, from, to)
            }
            (Shape::Number, Shape::Instance(_)) => {
                let is_int = self.holds_int(value);
                let boxed_int = |this: &mut Self| {
                    let int = this.hidden_int(value);
                    Some(this.convert(int, Type::INT, to))
                };
                let boxed_float = |this: &mut Self| Some(this.convert(value, Type::FLOAT, to));
                self.choose(is_int, Some(kind), boxed_int, boxed_float).unwrap_or(VOID)
            }
            (_, Shape::Instance(_)) if let Some((class, attribute)) = program.box_for(from) => {
                self.wrap(value, from, class, attribute)
            }
            (Shape::Instance(_), _) if let Some((_, attribute)) = program.box_for(to) => {
                let held = self.get(value, self.lowering.layouts.attributes[&attribute].value);
                self.convert(held, types.held_by(program.classes[attribute].cell), to)
            }
            (Shape::Bool | Shape::Int(_), Shape::Number) => self.hide_int(value, from),
            (Shape::Number, Shape::Int(_)) => self.hidden_int(value),
            (Shape::Number, Shape::Float) => {
                let is_int = self.holds_int(value);
                let widened = |this: &mut Self| {
                    let int = this.hidden_int(value);
                    Some(this.scalar(Scalar::IntToFloat, &[int]))
                };
                self.choose(is_int, Some(kind), widened, |_| Some(value)).unwrap_or(VOID)
            }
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
            (Shape::Char(_), Shape::Str(alphabet)) => {
                let ty = string_type(alphabet);
                let string = self.emit(Op::NewArray(ty), &[Operand::Int(1)], Some(Kind::Ref));
                self.effect(Op::SetItem(ty), &[string, Operand::Int(0), value]);
                string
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
            (Shape::Tuple(tuple), Shape::List(list)) => {
                let (old, new) = (types.items(tuple), types.held_by(list));
                let item = |index: usize| {
                    let item = self.tuple_item(value, &old, index);
                    self.convert(item, old[index], new)
                };
                let items = (0..old.len()).map(item).collect();
                self.list_of(items, to)
            }
            // Only a path that cannot run narrows a value to a type that does not overlap its own.
            _ => {
                self.effect(
                    Op::Check(Failure::Unreachable),
                    &[Operand::Int(from.is_never().into())],
                );
                Operand::zero(kind)
            }
        }
    }

    fn wrap_method(&mut self, receiver: Operand, method: MethodId) -> Operand {
        let program = self.lowering.program;
        let (receiver_type, name) = program.types.method(method);
        let class = program.wrappers.methods[&name];
        let attribute =
            program.classes.attribute(class, &"receiver".into()).expect("inference assigns it");
        self.wrap(receiver, receiver_type, class, attribute)
    }

    /// A new instance that has the value as its one attribute.
    fn wrap(
        &mut self,
        value: Operand,
        ty: Type,
        class: ClassId,
        attribute: AttributeId,
    ) -> Operand {
        let program = self.lowering.program;
        let value = self.convert(value, ty, program.types.held_by(program.classes[attribute].cell));
        let wrapper = self.allocate(self.lowering.layouts.classes[&class]);
        self.set(wrapper, self.lowering.layouts.attributes[&attribute].value, value);
        wrapper
    }

    pub fn holds_int(&mut self, number: Operand) -> Operand {
        let bits = self.scalar(Scalar::FloatToBits, &[number]);
        let tag = self.scalar(Scalar::IntShr, &[bits, Operand::Int(HIDDEN_BITS)]);
        self.scalar(Scalar::IntEq, &[tag, Operand::Int(HIDDEN_TAG >> HIDDEN_BITS)])
    }

    fn low_bits_signed(&mut self, word: Operand) -> Operand {
        let high = self.scalar(Scalar::IntShl, &[word, Operand::Int(64 - HIDDEN_BITS)]);
        self.scalar(Scalar::IntShr, &[high, Operand::Int(64 - HIDDEN_BITS)])
    }

    fn hidden_int(&mut self, number: Operand) -> Operand {
        let bits = self.scalar(Scalar::FloatToBits, &[number]);
        self.low_bits_signed(bits)
    }

    fn hide_int(&mut self, int: Operand, ty: Type) -> Operand {
        let fits = if ty.is_natural() {
            self.scalar(Scalar::UintLt, &[int, Operand::Int(1 << (HIDDEN_BITS - 1))])
        } else {
            let kept = self.low_bits_signed(int);
            self.scalar(Scalar::IntEq, &[kept, int])
        };
        self.check(fits, Failure::Overflow);
        let payload = self.scalar(Scalar::IntAnd, &[int, Operand::Int(HIDDEN_MASK)]);
        let bits = self.scalar(Scalar::IntOr, &[payload, Operand::Int(HIDDEN_TAG)]);
        self.scalar(Scalar::BitsToFloat, &[bits])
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
