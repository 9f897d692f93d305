//! The primitives that work on objects, lists and strings.

use keelback_host::Value;
use keelback_ir::Native;

use crate::engine::{Engine, Typed};
use crate::intrinsics::misuse;
use crate::*;

impl Engine<'_> {
    pub fn object_intrinsic(&mut self, name: &str, args: Vec<Term>) -> Typed {
        let identity = args.first().and_then(|first| self.types.constant(first.ty)).cloned();
        match (name, &args[..], identity) {
            ("erase", [_, value], Some(identity)) => {
                let (cell, ty) = (self.erasure(&identity)?, self.types.not_constant(value.ty));
                self.write(cell, ty, &"what this pair erases");
                Ok(Term::prim(Prim::Erase(cell), Type::of(Shape::Erased), [value.clone()]))
            }
            ("unerase", [_, erased], Some(identity)) => {
                if !matches!(erased.ty.shape, Shape::Erased | Shape::Never) {
                    return self.wrong_operand(erased.ty);
                }
                let cell = self.erasure(&identity)?;
                let erased = match self.read(cell).nullable {
                    true => erased.clone(),
                    false => self.not_none(erased.clone())?,
                };
                Ok(Term::prim(Prim::Unerase(cell), self.read(cell), [erased]))
            }
            ("new_weakref", [target], _) => {
                let target = self.not_none(target.clone())?;
                let shape = self.made_here(|types| Shape::WeakRef(types.new_cell()));
                let (Shape::WeakRef(cell), Shape::Instance(_)) = (shape, target.ty.shape) else {
                    return self.wrong_operand(target.ty);
                };
                self.write(cell, Type::of(target.ty.shape), &"the target of this weak reference");
                Ok(Term::prim(Prim::Native(Native::weak_ref_new), Type::of(shape), [target]))
            }
            ("keep_alive", [_], _) => Ok(Term::prim(Prim::KeepAlive, Type::NONE, args)),
            ("identity_of", [value], _)
                if matches!(value.ty.shape, Shape::Classes(_) | Shape::Constants(_)) =>
            {
                Ok(Term::prim(Prim::Reinterpret, Type::INT, args))
            }
            ("allocate", [class], _) if let Shape::Classes(_) = class.ty.shape => {
                let class = self.not_none(class.clone())?;
                self.split(vec![class], 0, &mut |this, class, _| {
                    let class = this.class(class.handle().expect("it is a class"))?;
                    this.instantiate(class, &Default::default());
                    Ok(Term::prim(Prim::Construct(class), Type::of(Shape::Instance(class)), []))
                })
            }
            ("downcast", [_, reference], Some(Value::Object(class))) => {
                let class = self.class(class)?;
                if self.population(Type::of(Shape::Instance(class))).is_empty() {
                    return Ok(Term::NONE);
                }
                let fits = Term::prim(Prim::IsInstance(class), Type::BOOL, [reference.clone()]);
                let ty = Type::of(Shape::Instance(class));
                self.choose(
                    fits,
                    Term::prim(Prim::Reinterpret, ty, [reference.clone()]),
                    Term::NONE,
                )
            }
            ("class_name", [instance], _) => {
                let class = self.get_attribute(instance.clone(), &"__class__".into())?;
                self.get_attribute(class, &"__name__".into())
            }
            _ => self.sequence_intrinsic(name, args),
        }
    }

    fn sequence_intrinsic(&mut self, name: &str, mut args: Vec<Term>) -> Typed {
        // `s` is a sequence, `i` an integer and `v` any value.
        let pattern = match name {
            "new_list" | "new_tuple" => "i",
            "capacity" | "never_resized" => "s",
            "item" | "new_string" => "vi",
            "reallocate" | "set_length" => "si",
            "as_item" => "sv",
            "set_item" | "init_item" => "siv",
            "clear_items" => "sii",
            "fill_items" => "siiv",
            "copy_items" | "init_items" => "sisii",
            _ => return misuse(name),
        };
        if pattern.len() != args.len() {
            return misuse(name);
        }
        for (letter, arg) in pattern.chars().zip(&mut args) {
            match letter {
                's' => *arg = self.sequence(arg.clone())?,
                'i' => *arg = self.index(arg.clone())?,
                _ => {}
            }
        }
        let (prim, ty) = match (name, args[0].ty.shape) {
            ("new_list", _) => (Prim::NewSequence, Type::of(Shape::List(self.new_list()))),
            ("new_tuple", _) => {
                let shape = self.made_here(|types| Shape::List(types.new_tuple_cell()));
                (Prim::NewSequence, Type::of(shape))
            }
            ("new_string", shape) if self.types.is_long_tuple(args[0].ty) => {
                args.remove(0);
                (Prim::NewSequence, Type::of(shape))
            }
            ("new_string", Shape::Char(alphabet) | Shape::Str(alphabet)) => {
                args.remove(0);
                (Prim::NewSequence, Type::of(Shape::Str(alphabet)))
            }
            ("item", _) => return self.item(args.remove(0), args.remove(0)),
            ("set_item" | "init_item", _) => {
                return self.set_item(
                    args.remove(0),
                    args.remove(0),
                    args.remove(0),
                    name == "set_item",
                );
            }
            ("as_item", _) => {
                self.store_into(&args[0], args[1].ty, false)?;
                let ty = self.item_type(args[0].ty);
                return Ok(args.remove(1).converted(ty));
            }
            ("fill_items", _) => {
                self.store_into(&args[0], args[3].ty, false)?;
                (Prim::FillItems, Type::NONE)
            }
            ("copy_items" | "init_items", _) => {
                let item = self.item_type(args[0].ty);
                self.store_into(&args[2], item, name == "copy_items")?;
                (Prim::CopyItems, Type::NONE)
            }
            ("never_resized", Shape::List(list)) => {
                self.declared_fixed.extend(self.site.map(|site| (site, list)));
                return Ok(Term::NONE);
            }
            ("clear_items", Shape::List(list)) => {
                self.types.cell_mut(list).mutated = true;
                (Prim::ClearItems, Type::NONE)
            }
            ("capacity" | "reallocate" | "set_length", Shape::List(list)) => {
                self.mark_resized(list, self.origin());
                match name {
                    "capacity" => (Prim::Capacity, Type::NATURAL),
                    "reallocate" => (Prim::Reallocate, Type::NONE),
                    _ => (Prim::SetLength, Type::NONE),
                }
            }
            _ => return self.wrong_operand(args[0].ty),
        };
        Ok(Term::prim(prim, ty, args))
    }
}
