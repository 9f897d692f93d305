//! What a test that has passed or failed shows about a value.

use keelback_flow::Test;
use keelback_host::syntax::CompareOp;
use keelback_host::{Handle, Value};

use crate::engine::Engine;
use crate::*;

fn only_none(ty: Type) -> Type {
    if ty.nullable { Type::NONE } else { Type::NEVER }
}

impl Engine<'_> {
    pub fn narrow(&mut self, ty: Type, test: Test, other: Type, holds: bool) -> Type {
        use CompareOp::*;
        match (test, holds) {
            (Test::Truth, _) if ty == Type::BOOL => self.bool(holds).ty,
            (Test::Truth, true) => self.types.not_none(ty),
            (Test::Truth, false)
                if matches!(ty.shape, Shape::Instance(_))
                    && self.world.is_python3()
                    && !self.has_own_truth(ty) =>
            {
                only_none(ty)
            }
            (Test::Truth, false) => ty,
            (Test::Compare(Ne), _) => self.narrow(ty, Test::Compare(Eq), other, !holds),
            (Test::Compare(Eq), true) if self.has_own_equality(ty) => ty,
            (Test::Compare(Is | Eq), true) if other == Type::NONE => only_none(ty),
            (Test::Compare(Is | Eq), false) if other == Type::NONE => self.types.not_none(ty),
            (Test::Compare(Is), _) => self.narrow_by_identity(ty, other, holds),
            (Test::Compare(Ge), true) | (Test::Compare(Lt), false) => {
                natural_if(ty, other.is_natural())
            }
            (Test::Compare(Gt), true) | (Test::Compare(Le), false) => natural_if(
                ty,
                other.is_natural() || self.types.constant(other) == Some(&Value::Int(-1)),
            ),
            (Test::Compare(_), _) => ty,
            (Test::IsInstance | Test::HasClass, true) if self.admits_none(other) => ty,
            (Test::IsInstance, _) if ty.shape == Shape::Number => {
                self.narrow_number(ty, other, holds)
            }
            (Test::IsInstance | Test::HasClass, _) => self.narrow_by_class(ty, other, holds),
        }
    }

    fn narrow_number(&mut self, ty: Type, tested: Type, holds: bool) -> Type {
        let narrowed = match (self.builtin_name(tested).as_deref(), holds) {
            (Some("int"), true) | (Some("float"), false) => Type::INT,
            (Some("float"), true) | (Some("int"), false) => Type::FLOAT,
            _ => ty,
        };
        Type { nullable: ty.nullable && !holds, ..narrowed }
    }

    fn narrow_by_identity(&mut self, ty: Type, other: Type, holds: bool) -> Type {
        let known = self.types.handle(other);
        let mut filter = |shape: fn(SetId) -> Shape, set, known: Handle| {
            let mut members = self.types.members(set).to_vec();
            members.retain(|&member| (member == known) == holds);
            let narrowed = self.types.one_of(shape, members);
            if holds { Some(narrowed) } else { self.join(narrowed, only_none(ty)) }
        };
        match (ty.shape, other.shape, known) {
            (Shape::Classes(set), _, Some(known)) => {
                filter(Shape::Classes, set, known).unwrap_or(ty)
            }
            (Shape::Constants(set), _, Some(known)) => {
                filter(Shape::Constants, set, known).unwrap_or(ty)
            }
            (Shape::Instance(wide), Shape::Instance(narrow), _)
                if holds && ty.constant.is_none() && self.classes.extends(narrow, wide) =>
            {
                Type { shape: other.shape, nullable: ty.nullable && other.nullable, constant: None }
            }
            _ => ty,
        }
    }

    fn narrow_by_class(&mut self, ty: Type, tested: Type, holds: bool) -> Type {
        let (Shape::Instance(_), Some(bases)) =
            (ty.shape, self.classes_in(tested, self.is_mixed(ty)))
        else {
            return if holds { self.types.not_none(ty) } else { ty };
        };
        if !holds && tested.constant.is_none() {
            return ty;
        }
        let mut possible = self.population(ty);
        possible.retain(|&exact| bases.iter().any(|&base| self.is_subclass(exact, base)) == holds);
        if possible.is_empty() {
            return if holds { Type::NEVER } else { only_none(ty) };
        }
        let class = self.classes.common_base(&possible);
        let narrowed =
            self.boxed_type(class).unwrap_or(Type { shape: Shape::Instance(class), ..ty });
        Type { nullable: ty.nullable && !holds, ..narrowed }
    }

    /// The classes that the second argument of `isinstance` can name, if all are the program's or
    /// the value may be in a box.
    fn classes_in(&self, tested: Type, is_mixed: bool) -> Option<Vec<Handle>> {
        match tested.shape {
            Shape::Classes(set) => Some(self.types.members(set).to_vec()),
            Shape::Constants(set) if is_mixed => Some(self.types.members(set).to_vec()),
            Shape::Tuple(tuple) => {
                let each: Option<Vec<_>> = self
                    .types
                    .items(tuple)
                    .iter()
                    .map(|&item| self.classes_in(item, is_mixed))
                    .collect();
                Some(each?.concat())
            }
            _ => None,
        }
    }
}

fn natural_if(ty: Type, is_natural: bool) -> Type {
    match ty.shape {
        Shape::Int(int) if is_natural => {
            Type { shape: Shape::Int(Int { natural: true, ..int }), ..ty }
        }
        _ => ty,
    }
}
