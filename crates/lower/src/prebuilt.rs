//! Constants as operands, and the objects that the executable starts with.

use keelback_diagnostics::Diagnostic;
use keelback_host::{Handle, Name, Object, Value};
use keelback_infer::{Alphabet, ClassId, Shape, Type};
use keelback_ir::{self as ir, Contents, FieldId, ObjectId, Operand, TypeId};
use rustc_hash::FxHashMap;

use crate::Lowering;
use crate::conversions::{HIDDEN_BITS, HIDDEN_MASK, HIDDEN_TAG};
use crate::layouts::{Slot, string_type};

/// Stands for a value that has no representation.
pub const VOID: Operand = Operand::Int(0);

#[derive(Default)]
pub struct Prebuilt {
    /// Strings, by value, and mutable objects, by identity.
    objects: FxHashMap<Value, ObjectId>,
    /// Immutable objects that have no identity.
    shared: FxHashMap<(TypeId, Vec<(FieldId, Operand)>), ObjectId>,
    /// Tuples of varying length, in each type of array that holds them.
    tuple_lists: FxHashMap<(Handle, TypeId), ObjectId>,
    /// The numbers that stand for functions and frozen objects. Zero is `None`.
    tags: FxHashMap<Handle, i64>,
    /// Objects whose contents come later, so that a long chain needs no deep recursion.
    unfilled: Vec<(ObjectId, Handle, Type)>,
}

/// An attribute that one of the library's records always has.
pub fn slot<'a>(slots: &'a [(Name, Value)], name: &str) -> &'a Value {
    &slots.iter().find(|slot| &*slot.0 == name).expect(name).1
}

impl Lowering<'_, '_> {
    /// The number of a class or of a constant, as `ty` says it is.
    pub fn key(&mut self, member: Handle, ty: Type) -> i64 {
        if let Shape::Constants(_) = ty.shape {
            let next = self.prebuilt.tags.len() as i64 + 1;
            return *self.prebuilt.tags.entry(member).or_insert(next);
        }
        let class = self.program.classes.id(member).expect("inference has seen every class");
        self.layouts.classes[&class].as_u32().into()
    }

    /// A constant in the representation of a type that holds it.
    pub fn constant(&mut self, value: &Value, ty: Type) -> Operand {
        let Some(kind) = self.kind(ty) else { return VOID };
        match (value, self.underlying(ty).shape) {
            (Value::None, _) => Operand::zero(kind),
            _ if ty.is_optional_number() => {
                self.tuple(std::slice::from_ref(value), &[Type::of(ty.shape)])
            }
            (Value::Object(function), Shape::Instance(_))
                if let Some(wrapper) = self.program.wrappers.functions.get(function) =>
            {
                self.constant(wrapper, ty)
            }
            (_, Shape::Instance(_)) if let Some(boxed) = self.boxed(value) => boxed,
            (&Value::Bool(value), _) => self.integer(value.into(), ty),
            (&Value::Sized { value, bits: 64, signed: false }, _) => {
                self.integer(value.cast_unsigned().into(), ty)
            }
            (&(Value::Int(value) | Value::Sized { value, .. }), _) => {
                self.integer(value.into(), ty)
            }
            (&Value::Float(bits), _) => Operand::Float(bits),
            (Value::Bytes(bytes), Shape::Char(_)) => Operand::Int(bytes[0].into()),
            (Value::Bytes(bytes), Shape::Str(Alphabet::Text)) => {
                self.constant(&Value::Text(bytes.iter().map(|&byte| byte.into()).collect()), ty)
            }
            (Value::Text(text), Shape::Char(_)) => Operand::Int(text[0].into()),
            (Value::Bytes(bytes), _) => {
                self.string(value, Alphabet::Bytes, || Contents::Bytes(bytes.to_vec()))
            }
            (Value::Text(text), _) => self.string(value, Alphabet::Text, || {
                Contents::Items(text.iter().map(|&point| Operand::Int(point.into())).collect())
            }),
            (&Value::Object(handle), Shape::Classes(_) | Shape::Constants(_)) => {
                Operand::Int(self.key(handle, ty))
            }
            (&Value::Object(handle), _) => self.object(handle, ty),
        }
    }

    fn integer(&mut self, value: i128, ty: Type) -> Operand {
        let limit = 1 << (HIDDEN_BITS - 1);
        match ty.shape {
            Shape::Number if (-limit..limit).contains(&value) => {
                Operand::Float((value as i64 & HIDDEN_MASK | HIDDEN_TAG).cast_unsigned())
            }
            // It is most often a bound, such as `sys.maxsize`, for which a float serves.
            Shape::Number => {
                let message = format!(
                    "{value} becomes a float here, since an int that meets floats has only \
                     {HIDDEN_BITS} bits"
                );
                let warning = Diagnostic::warning("wide-constant", message)
                    .help("write it as a float, or keep it apart from floats");
                self.diagnostics.insert(Diagnostic { location: self.location.clone(), ..warning });
                Operand::float(value as f64)
            }
            Shape::Float => Operand::float(value as f64),
            _ => Operand::Int(value as i64),
        }
    }

    /// The box of a built-in value.
    fn boxed(&mut self, value: &Value) -> Option<Operand> {
        let program = self.program;
        let object = self.world.object(value);
        let (class, attribute) = program.box_for_constant(value, object.as_deref())?;
        let held = self.constant(value, program.types.held_by(program.classes[attribute].cell));
        let fields = Vec::from_iter(self.layouts.attributes[&attribute].value.map(|it| (it, held)));
        Some(self.shared_object(self.layouts.classes[&class], fields))
    }

    fn string(
        &mut self,
        value: &Value,
        alphabet: Alphabet,
        contents: impl FnOnce() -> Contents,
    ) -> Operand {
        let new = || {
            self.module.objects.push(ir::Object { ty: string_type(alphabet), contents: contents() })
        };
        Operand::Object(*self.prebuilt.objects.entry(value.clone()).or_insert_with(new))
    }

    /// An object that nothing changes, shared with all that are equal to it.
    pub fn shared_object(&mut self, ty: TypeId, fields: Vec<(FieldId, Operand)>) -> Operand {
        let object = self.prebuilt.shared.entry((ty, fields)).or_insert_with_key(|(_, fields)| {
            let contents = match self.module.types[ty].shape {
                ir::Shape::Array { .. } => Contents::Items(Vec::new()),
                ir::Shape::Struct { .. } => Contents::Fields(fields.clone()),
            };
            self.module.objects.push(ir::Object { ty, contents })
        });
        Operand::Object(*object)
    }

    fn tuple(&mut self, values: &[Value], types: &[Type]) -> Operand {
        let (ty, slots) = self.tuple_layout(types);
        let field =
            |((value, &ty), slot): ((&Value, &Type), Slot)| Some((slot?, self.constant(value, ty)));
        let fields = values.iter().zip(types).zip(slots).filter_map(field).collect();
        self.shared_object(ty, fields)
    }

    fn tuple_as_list(&mut self, tuple: Handle, items: &[Value], ty: Type) -> Operand {
        let array = self.sequence_layout(ty).array;
        if !self.prebuilt.tuple_lists.contains_key(&(tuple, array)) {
            let object = ir::Object { ty: array, contents: self.list_contents(items, ty) };
            self.prebuilt.tuple_lists.insert((tuple, array), self.module.objects.push(object));
        }
        Operand::Object(self.prebuilt.tuple_lists[&(tuple, array)])
    }

    fn object(&mut self, handle: Handle, ty: Type) -> Operand {
        if let Some(&object) = self.prebuilt.objects.get(&Value::Object(handle)) {
            return Operand::Object(object);
        }
        let heap_type = match (&*self.world.describe(handle), ty.shape) {
            (&Object::BigInt { low, .. }, _) => {
                return self.constant(&Value::Int(low.cast_signed()), ty);
            }
            (Object::BoundMethod { receiver, .. }, Shape::Method(_)) => {
                return self.constant(receiver, self.underlying(ty));
            }
            (_, Shape::Method(_)) => return self.object(handle, self.underlying(ty)),
            (Object::BoundMethod { function, receiver }, _) => {
                let Object::Function(function) = &*self.world.describe(*function) else {
                    unreachable!("it is a method")
                };
                let class = self.program.wrappers.methods[&function.name];
                let fields = self.initial_fields(class, &[("receiver".into(), receiver.clone())]);
                return self.shared_object(self.layouts.classes[&class], fields);
            }
            (Object::Tuple(items), Shape::Tuple(tuple)) => {
                return self.tuple(items, &self.program.types.items(tuple));
            }
            (Object::Tuple(items), Shape::List(_)) => return self.tuple_as_list(handle, items, ty),
            (Object::Record { slots, .. }, Shape::Pointer(_)) => return self.pointer(slots),
            (Object::Record { slots, .. }, Shape::Erased) => return self.erased(slots),
            (Object::Record { .. }, Shape::Record(record)) => self.record_type(record),
            (Object::List(_) | Object::Unrolled(_), _) => {
                let layout = self.sequence_layout(ty);
                layout.header.map_or(layout.array, |header| header.ty)
            }
            (Object::WeakRef(_), _) => self.prebuilt_weak_ref().0,
            (&Object::Instance { class, .. }, _) => TypeId::from_u32(self.key(class, ty) as u32),
            (other, _) => unreachable!("{other:?} is not of the type {ty:?}"),
        };
        let object = self
            .module
            .objects
            .push(ir::Object { ty: heap_type, contents: Contents::Fields(Vec::new()) });
        self.prebuilt.objects.insert(Value::Object(handle), object);
        self.prebuilt.unfilled.push((object, handle, ty));
        Operand::Object(object)
    }

    fn erased(&mut self, slots: &[(Name, Value)]) -> Operand {
        let identity = slot(slots, "_identity").handle().expect("an identity is an object");
        let ty = self.program.types.held_by(self.program.erasures[&identity]);
        match self.kind(ty) {
            None => Operand::Null,
            Some(ir::Kind::Ref) => self.constant(slot(slots, "_value"), ty),
            Some(_) => self.tuple(std::slice::from_ref(slot(slots, "_value")), &[ty]),
        }
    }

    /// The fields that an instance starts with: its own attributes, or else its class's.
    pub fn initial_fields(
        &mut self,
        class: ClassId,
        own: &[(Name, Value)],
    ) -> Vec<(FieldId, Operand)> {
        let classes = &self.program.classes;
        let own = own.iter().filter(|(name, _)| classes.is_read(class, name));
        let own: Vec<_> = own
            .filter_map(|(name, value)| Some((classes.attribute(class, name)?, value)))
            .collect();
        let defaults = classes[class].defaults.iter();
        let defaults =
            defaults.filter_map(|(name, value)| Some((classes.attribute(class, name)?, value)));
        let defaults =
            defaults.filter(|(id, _)| own.iter().all(|(overridden, _)| overridden != id));
        let mut fields = Vec::new();
        for (id, value) in defaults.chain(own.iter().copied()) {
            let layout = self.layouts.attributes[&id];
            let ty = self.program.types.held_by(classes[id].cell);
            fields.extend(layout.value.map(|field| (field, self.constant(value, ty))));
            fields.extend(layout.flag.map(|flag| (flag, Operand::Int(1))));
        }
        fields
    }

    pub fn fill_prebuilt_objects(&mut self) {
        while let Some((object, handle, ty)) = self.prebuilt.unfilled.pop() {
            self.module.objects[object].contents = match (&*self.world.describe(handle), ty.shape) {
                (Object::List(items) | Object::Unrolled(items), _) => self.list_contents(items, ty),
                (Object::Record { slots, .. }, Shape::Record(record)) => {
                    let field = |(name, value): &(Name, Value)| {
                        let (slot, ty) = self.record_slot(record, name);
                        Some((slot?, self.constant(value, ty)))
                    };
                    Contents::Fields(slots.iter().filter_map(field).collect())
                }
                (Object::WeakRef(target), Shape::WeakRef(cell)) => {
                    let target = match target {
                        Value::None => Operand::Null,
                        _ => self.constant(target, self.program.types.held_by(cell)),
                    };
                    Contents::Fields(vec![(self.prebuilt_weak_ref().1, target)])
                }
                (Object::Instance { class, attributes }, _) => {
                    let class =
                        self.program.classes.id(*class).expect("inference has seen its class");
                    Contents::Fields(self.initial_fields(class, attributes))
                }
                _ => unreachable!("only these are left unfilled"),
            };
        }
    }

    fn list_contents(&mut self, items: &[Value], ty: Type) -> Contents {
        let layout = self.sequence_layout(ty);
        let contents =
            Contents::Items(items.iter().map(|item| self.constant(item, layout.item)).collect());
        let Some(header) = layout.header else { return contents };
        let array = self.module.objects.push(ir::Object { ty: layout.array, contents });
        let length = Operand::Int(items.len() as i64);
        Contents::Fields(vec![(header.length, length), (header.items, Operand::Object(array))])
    }
}
