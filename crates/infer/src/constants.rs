//! The types of constants and of the objects that were made while the target was imported.

use keelback_host::{Handle, Name, Object, Value};

use crate::engine::{Engine, Stop, Typed, refuse};
use crate::*;

/// Work that is put off, so that a long chain of objects needs no deep recursion.
pub enum Prebuilt {
    Items(CellId, Handle),
    Held(CellId, Value),
    Attribute(ClassId, Name, Value),
    Callback(Handle),
    Boxed(ClassId, Type),
}

/// A slot that the prelude gives every prebuilt record of some kind.
pub fn slot<'s>(slots: &'s [(Name, Value)], name: &str) -> &'s Value {
    &slots.iter().find(|(found, _)| &**found == name).expect(name).1
}

impl Engine<'_> {
    pub fn constant(&mut self, value: &Value) -> Typed {
        self.type_of(value).map(Term::constant)
    }

    pub fn int(&mut self, value: i64) -> Term {
        Term::constant(self.types.known(Type::int(value >= 0).shape, Value::Int(value)))
    }

    pub fn bool(&mut self, value: bool) -> Term {
        Term::constant(self.types.known(Shape::Bool, Value::Bool(value)))
    }

    pub fn string(&mut self, text: &str) -> Typed {
        self.constant(&self.world.string(text))
    }

    pub fn constant_int(&self, term: &Term) -> Option<i64> {
        match self.types.constant(term.ty)? {
            Value::Int(value) | Value::Sized { value, .. } => Some(*value),
            Value::Bool(value) => Some((*value).into()),
            _ => None,
        }
    }

    pub fn constant_text(&self, term: &Term) -> Option<String> {
        self.types.constant(term.ty)?.to_text()
    }

    pub fn type_of(&mut self, value: &Value) -> Typed<Type> {
        let string = |alphabet, length| match length {
            1 => Shape::Char(alphabet),
            _ => Shape::Str(alphabet),
        };
        let shape = match *value {
            Value::None => return Ok(Type::NONE),
            Value::Bool(_) => Shape::Bool,
            Value::Int(value) => Type::int(value >= 0).shape,
            Value::Sized { value, bits, signed } => {
                Shape::Int(Int { natural: !signed || value >= 0, ..Int::sized(bits, signed) })
            }
            Value::Float(_) => Shape::Float,
            Value::Bytes(ref bytes) => string(Alphabet::Bytes, bytes.len()),
            Value::Text(ref text) => string(Alphabet::Text, text.len()),
            Value::Object(handle) => {
                if let Some(&ty) = self.constant_types.get(&handle) {
                    return Ok(ty);
                }
                let ty = self.type_of_object(handle)?;
                self.constant_types.insert(handle, ty);
                return Ok(ty);
            }
        };
        Ok(self.types.known(shape, value.clone()))
    }

    fn type_of_object(&mut self, handle: Handle) -> Typed<Type> {
        let shape = match &*self.world.describe(handle) {
            Object::Tuple(items) => {
                let items = items.iter().map(|item| self.type_of(item)).collect::<Typed<_>>()?;
                self.types.tuple(items)
            }
            Object::List(_) | Object::Unrolled(_) => {
                let items = self.types.new_cell();
                self.prebuilt.push((Prebuilt::Items(items, handle), self.site));
                Shape::List(items)
            }
            Object::Record { kind, slots } if &**kind == "erased" => {
                let cell = self.erasure(slot(slots, "_identity"))?;
                self.prebuilt
                    .push((Prebuilt::Held(cell, slot(slots, "_value").clone()), self.site));
                Shape::Erased
            }
            Object::Record { kind, slots } if &**kind == "pointers" => {
                self.prebuilt_pointer(slots)?
            }
            Object::Record { kind, slots } => {
                let record = self.types.new_record(kind.clone());
                for (name, value) in slots {
                    let slot = self.types.slot(record, name);
                    self.prebuilt.push((Prebuilt::Held(slot, value.clone()), self.site));
                }
                Shape::Record(record)
            }
            Object::WeakRef(Value::None) => {
                self.has_prebuilt_weak_refs = true;
                let cell = *self.no_target.get_or_insert_with(|| self.types.new_cell());
                Shape::WeakRef(cell)
            }
            Object::WeakRef(target) => {
                let cell = self.types.new_cell();
                self.has_prebuilt_weak_refs = true;
                self.prebuilt.push((Prebuilt::Held(cell, target.clone()), self.site));
                Shape::WeakRef(cell)
            }
            Object::Instance { class, attributes } => {
                let class = self.class(*class)?;
                self.add_prebuilt_instance(class, handle, attributes);
                Shape::Instance(class)
            }
            Object::Class(_) if self.is_program_class(handle) => {
                self.class(handle)?;
                return Ok(self.types.one_of(Shape::Classes, vec![handle]));
            }
            Object::BoundMethod { function, receiver } => {
                match self.as_method(*function, receiver)? {
                    Some(method) => method,
                    None => return Ok(self.types.one_of(Shape::Constants, vec![handle])),
                }
            }
            &Object::BigInt { low, fits_unsigned } => {
                let value = low.cast_signed();
                return match (fits_unsigned, self.world.is_python3()) {
                    (true, true) => {
                        let shape = Shape::Int(Int { is_wide: true, ..Int::sized(64, false) });
                        Ok(self.types.known(shape, Value::Sized { value, bits: 64, signed: false }))
                    }
                    (_, false) => self.type_of(&Value::Int(value)),
                    (false, true) => refuse("big-constant", "this integer does not fit in 64 bits"),
                };
            }
            _ => return Ok(self.types.one_of(Shape::Constants, vec![handle])),
        };
        Ok(self.types.known(shape, Value::Object(handle)))
    }

    /// Types a prebuilt bound method like one that is bound at run time, where it can.
    fn as_method(&mut self, function: Handle, receiver: &Value) -> Typed<Option<Shape>> {
        let (object, info) = (self.world.object(receiver), self.world.describe(function));
        let (Some(Object::Instance { class, .. }), Object::Function(info)) =
            (object.as_deref(), &*info)
        else {
            return Ok(None);
        };
        if self.world.class_member(*class, &info.name) != Some((Value::Object(function), false)) {
            return Ok(None);
        }
        let receiver = self.type_of(receiver)?;
        Ok(Some(self.types.bound_method(receiver, info.name.clone())))
    }

    /// Whether the program changes any container that its graphs took for a constant. The graphs of
    /// the next attempt will not.
    pub fn withdraw_changed_containers(&mut self) -> bool {
        let mut assumed = std::mem::take(&mut self.world.containers.assumed_unchanging);
        assumed.retain(|&container| self.is_changed(container));
        self.world.containers.changing.extend(&assumed);
        !assumed.is_empty()
    }

    fn is_changed(&self, container: Handle) -> bool {
        let changes_items = |ty: Type| match ty.shape {
            Shape::List(items) => self.types.cell(items).mutated,
            _ => false,
        };
        let Some(&ty) = self.constant_types.get(&container) else { return false };
        let Shape::Record(record) = ty.shape else { return changes_items(ty) };
        // A lookup may build a dict's index, but only a change assigns its size or a value.
        let slot = |name: &str| self.types.cell(self.types.record(record).slots[name]);
        slot("_live").mutated || changes_items(slot("_values").ty)
    }

    pub fn erasure(&mut self, identity: &Value) -> Typed<CellId> {
        let Some(identity) = identity.handle() else {
            return refuse(
                "not-constant",
                "the identity of an erased type must be a frozen object",
            );
        };
        Ok(*self.erasures.entry(identity).or_insert_with(|| self.types.new_cell()))
    }

    pub fn type_contents(&mut self, prebuilt: Prebuilt) {
        if let Err(Stop::Refused(error)) = self.try_type_contents(prebuilt) {
            self.clashes.push((self.site, *error));
        }
    }

    fn try_type_contents(&mut self, prebuilt: Prebuilt) -> Typed<()> {
        match prebuilt {
            Prebuilt::Items(cell, list) => {
                let (Object::List(items) | Object::Unrolled(items)) = &*self.world.describe(list)
                else {
                    unreachable!("only lists have items")
                };
                let what = "the items of this prebuilt container";
                let types = items.iter().map(|item| self.type_of(item)).collect::<Typed<Vec<_>>>();
                let joined = types.and_then(|types| self.join_all(types, what));
                self.write_item(cell, *joined.as_ref().unwrap_or(&Type::POISON));
                joined?;
            }
            Prebuilt::Held(cell, value) => {
                let ty = self.type_of(&value)?;
                let ty = self.types.not_constant(ty);
                self.write(cell, ty, &"the contents of this prebuilt object");
            }
            Prebuilt::Boxed(class, ty) => self.put_in_box(class, ty),
            Prebuilt::Callback(function) => self.add_callback(function)?,
            Prebuilt::Attribute(class, name, value) => {
                let ty = self.type_of(&value)?;
                self.assign_attribute(class, &name, ty);
            }
        }
        Ok(())
    }
}
