//! Numbers, strings and containers that meet values of other types become instances.
//!
//! Each kind has one class, a *box*, from `rpython/_prelude/boxes.py`. A type with boxes among its
//! classes is *mixed*. Boxes are slow and would hide mistakes, so they are only for a program that
//! fails without them and names a union such as `int | str`.

use keelback_host::{Object, Value};

use crate::constants::Prebuilt;
use crate::engine::{Engine, Typed};
use crate::generics::Copies;
use crate::*;

/// The one attribute of a box.
pub const BOXED: &str = "_boxed_";

impl Types {
    /// Which box a value of this type goes in. A [`Shape::Number`] may need either of two.
    pub fn box_kind(&self, ty: Type) -> Option<&'static str> {
        Some(match ty.shape {
            Shape::Bool => "bool",
            Shape::Int(int) if !int.is_unsigned_word() && !int.may_be_bool => "int",
            Shape::Float | Shape::Number => "float",
            Shape::Char(Alphabet::Text) | Shape::Str(Alphabet::Text) => "text",
            Shape::Char(Alphabet::Bytes) | Shape::Str(Alphabet::Bytes) => "bytes",
            Shape::List(_) if !self.is_long_tuple(ty) => "list",
            Shape::List(_) | Shape::Tuple(_) => "tuple",
            Shape::Record(record) => {
                let kind = &*self.record(record).kind;
                ["dicts", "partials", "caches"].into_iter().find(|&known| known == kind)?
            }
            _ => return None,
        })
    }
}

impl Program {
    /// The box for values of this type, and its attribute, if the program has one.
    pub fn box_for(&self, ty: Type) -> Option<(ClassId, AttributeId)> {
        self.box_of_kind(self.types.box_kind(ty)?)
    }

    /// Likewise for a constant, with its description if it has one.
    pub fn box_for_constant(
        &self,
        value: &Value,
        object: Option<&Object>,
    ) -> Option<(ClassId, AttributeId)> {
        self.box_of_kind(match (value, object) {
            (Value::Bool(_), _) => "bool",
            (Value::Int(_) | Value::Sized { .. }, _) => "int",
            (Value::Float(_), _) => "float",
            (Value::Text(_), _) => "text",
            (Value::Bytes(_), _) => "bytes",
            (_, Some(Object::List(_) | Object::Unrolled(_))) => "list",
            (_, Some(Object::Tuple(_))) => "tuple",
            (_, Some(Object::Record { kind, .. })) => kind,
            _ => return None,
        })
    }

    fn box_of_kind(&self, kind: &str) -> Option<(ClassId, AttributeId)> {
        let class = *self.wrappers.boxes.get(kind)?;
        Some((class, self.classes.attribute(class, &BOXED.into())?))
    }
}

impl Engine<'_> {
    /// How to try again when all else has failed.
    pub fn attempt_with_boxes(&mut self) -> Option<Copies> {
        (self.world.is_python3() && !self.copies.has_boxes).then_some(())?;
        self.world.ask_agent("mentions", "mixed_union", &[]).map(|_| Copies::with_boxes())
    }

    pub fn is_box(&self, class: ClassId) -> bool {
        self.wrappers.boxes.values().any(|&known| known == class)
    }

    pub fn is_mixed(&self, ty: Type) -> bool {
        let Shape::Instance(class) = ty.shape else { return false };
        self.wrappers.boxes.values().any(|&known| self.classes.extends(known, class))
    }

    /// The union in which two types meet that have no other way to.
    pub fn join_boxed(&mut self, a: Type, b: Type) -> Option<Shape> {
        let kinds = [a, b].map(|ty| self.types.box_kind(ty));
        (self.copies.has_boxes && (kinds[0].is_none() || kinds[0] != kinds[1])).then_some(())?;
        let classes = [self.as_instance(a)?, self.as_instance(b)?];
        Some(Shape::Instance(self.classes.common_base(&classes)))
    }

    pub fn as_instance(&mut self, ty: Type) -> Option<ClassId> {
        match ty.shape {
            Shape::Instance(class) => Some(class),
            Shape::Number => {
                let classes = [self.box_class(Type::INT)?, self.box_class(Type::FLOAT)?];
                Some(self.classes.common_base(&classes))
            }
            _ => self.box_class(ty).or_else(|| self.closure_class(ty)),
        }
    }

    /// Lets a box hold values of this type.
    pub fn box_class(&mut self, ty: Type) -> Option<ClassId> {
        let kind = self.types.box_kind(ty)?;
        let class = match self.wrappers.boxes.get(kind) {
            Some(&class) => class,
            None => self.new_box(kind)?,
        };
        let held = match ty.shape {
            Shape::Int(_) => Type::INT,
            Shape::Char(alphabet) => Type::of(Shape::Str(alphabet)),
            shape => self.types.not_constant(Type::of(shape)),
        };
        match kind {
            // Its items may be tuples, which would lead back here.
            "tuple" => self.prebuilt.push((Prebuilt::Boxed(class, held), self.site)),
            _ => self.put_in_box(class, held),
        }
        Some(class)
    }

    fn new_box(&mut self, kind: &'static str) -> Option<ClassId> {
        let class = self.world.ask_prelude("boxes", "box_class", &[self.world.string(kind)]);
        let class = self.class(class.ok()?.handle()?).ok()?;
        self.wrappers.boxes.insert(kind, class);
        self.instantiate(class, &[BOXED.into()].into());
        if kind == "tuple" {
            let of_any_length = Type::of(Shape::List(self.types.new_tuple_cell()));
            self.put_in_box(class, of_any_length);
        }
        Some(class)
    }

    pub fn put_in_box(&mut self, class: ClassId, ty: Type) {
        self.assign_attribute(class, &BOXED.into(), ty);
    }

    /// The type of what instances of exactly this class hold, if it is a box.
    pub fn boxed_type(&mut self, class: ClassId) -> Option<Type> {
        self.is_box(class).then_some(())?;
        let attribute = self.classes.attribute(class, &BOXED.into())?;
        Some(self.read(self.classes[attribute].cell))
    }

    /// The built-in type that the class stands for, if it is a box.
    pub fn builtin_in(&mut self, class: ClassId) -> Option<Value> {
        self.member(class, &"_keelback_box_".into())
    }

    /// Whether the class is a box whose value has this method. Text and bytes share their module of
    /// the prelude, so Python is asked too.
    pub fn has_boxed_method(&mut self, class: ClassId, name: &str) -> bool {
        self.boxed_type(class).is_some_and(|ty| self.find_method(ty, name).is_some())
            && self.builtin_in(class).is_some_and(|it| self.world.host.attribute(&it, name).is_ok())
    }

    /// What a box of one known class holds. Any other value is left as it is.
    pub fn unboxed(&mut self, value: Term) -> Term {
        match value.ty.shape {
            Shape::Instance(class) if let Some(ty) = self.boxed_type(class) => value.converted(ty),
            _ => value,
        }
    }

    /// `left is right`, where `left` is mixed. A box has no identity of its own.
    pub fn is_boxed(&mut self, left: Term, right: Term) -> Typed {
        self.none_or_else(
            left,
            |this| Ok(this.is_none(right.clone())),
            |this, left| {
                let population = this.population(left.ty).into_iter();
                let groups =
                    dispatch::group(population.map(|it| (it, this.is_box(it).then_some(it))));
                this.by_class(vec![left, right.clone()], groups, &mut |this, _, _, mut args| {
                    let left = this.unboxed(args.remove(0));
                    this.is(left, args.remove(0))
                })
            },
        )
    }

    /// The class of a mixed value. Built-in types are constants, so here the program's are too.
    pub fn class_of_boxed(&mut self, value: Term) -> Typed {
        self.none_or_else(value, Self::none_type, |this, value| {
            this.by_exact_class(vec![value], &mut |this, _, &class, mut args| {
                if this.is_box(class) {
                    let value = this.unboxed(args.remove(0));
                    return this.type_as_value(value);
                }
                let original = this.classes.handles(&[this.copies.original(class)]);
                Ok(Term::constant(this.types.one_of(Shape::Constants, original)))
            })
        })
    }

    /// Whether values of these types are never equal, though they may come out of one variable.
    pub fn are_unlike(&self, a: Type, b: Type) -> bool {
        let family =
            |ty: Type| if ty.shape.is_numeric() { Some("number") } else { self.types.box_kind(ty) };
        self.copies.has_boxes && family(a).zip(family(b)).is_some_and(|(a, b)| a != b)
    }
}
