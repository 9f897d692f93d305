//! How each type is represented, in registers and on the heap.

use keelback_host::Name;
use keelback_infer::*;
use keelback_ir::{Field, FieldHints, FieldId, Kind, Mutability, Storage, TypeId};
use rustc_hash::FxHashMap;

use crate::Lowering;

/// A field, unless its type has only one value.
pub type Slot = Option<FieldId>;

#[derive(Default)]
pub struct Layouts {
    pub classes: FxHashMap<ClassId, TypeId>,
    pub attributes: FxHashMap<AttributeId, AttributeLayout>,
    lists: FxHashMap<CellId, SequenceLayout>,
    tuples: FxHashMap<Vec<Option<Kind>>, (TypeId, Vec<Slot>)>,
    records: FxHashMap<RecordId, (TypeId, FxHashMap<Name, Slot>)>,
    pub frames: FxHashMap<InstanceId, crate::generators::Frame>,
    prebuilt_weak_ref: Option<(TypeId, FieldId)>,
}

#[derive(Clone, Copy)]
pub struct AttributeLayout {
    pub value: Slot,
    /// Says that the attribute has been assigned.
    pub flag: Option<FieldId>,
}

#[derive(Clone, Copy)]
pub struct SequenceLayout {
    pub array: TypeId,
    pub item: Type,
    /// A list that is never resized is its array.
    pub header: Option<ListHeader>,
}

#[derive(Clone, Copy)]
pub struct ListHeader {
    pub ty: TypeId,
    pub length: FieldId,
    pub items: FieldId,
}

pub fn string_type(alphabet: Alphabet) -> TypeId {
    match alphabet {
        Alphabet::Bytes => TypeId::BYTES,
        Alphabet::Text => TypeId::TEXT,
    }
}

pub fn word_storage(kind: Kind) -> Storage {
    match kind {
        Kind::Int => Storage::I64,
        Kind::Float => Storage::F64,
        Kind::Ref => Storage::Ref,
    }
}

const IMMUTABLE: FieldHints = FieldHints {
    mutability: Mutability::Immutable,
    immutable_items: false,
    virtualizable: false,
    virtualizable_items: false,
};

impl Lowering<'_, '_> {
    /// A bound method as its receiver; any other type as it is.
    pub fn underlying(&self, ty: Type) -> Type {
        let Shape::Method(method) = ty.shape else { return ty };
        let (receiver, _) = self.program.types.method(method);
        let shape = match receiver.shape {
            Shape::Char(alphabet) if ty.nullable => Shape::Str(alphabet),
            shape => shape,
        };
        Type { shape, nullable: ty.nullable, constant: receiver.constant.filter(|_| !ty.nullable) }
    }

    /// `None` for a type with at most one value, which takes no space.
    pub fn storage(&self, ty: Type) -> Option<Storage> {
        let ty = self.underlying(ty);
        Some(match ty.shape {
            Shape::Never | Shape::Poison => return None,
            _ if ty.is_optional_number() => Storage::Ref,
            Shape::Classes(_) | Shape::Constants(_) if ty.constant.is_some() => return None,
            Shape::Bool | Shape::Char(Alphabet::Bytes) => Storage::U8,
            Shape::Classes(_) | Shape::Constants(_) | Shape::Char(Alphabet::Text) => Storage::U32,
            Shape::Int(int) => Storage::of_int(int.bits.into(), int.signed).unwrap_or(Storage::I64),
            Shape::Float | Shape::Number => Storage::F64,
            Shape::Pointer(_) => Storage::I64,
            _ => Storage::Ref,
        })
    }

    pub fn kind(&self, ty: Type) -> Option<Kind> {
        self.storage(ty).map(Storage::kind)
    }

    /// Whether a value of one type is, bit for bit, a value of the other.
    pub fn same_representation(&self, a: Type, b: Type) -> bool {
        if let (Shape::Method(_), Shape::Instance(_)) = (a.shape, b.shape) {
            return false;
        }
        let is_boxed_in = |value, other: Type| {
            matches!(other.shape, Shape::Instance(_))
                && self.program.types.box_kind(value).is_some()
        };
        let (a, b) = (self.underlying(a), self.underlying(b));
        if is_boxed_in(a, b) || is_boxed_in(b, a) {
            return false;
        }
        match (a.shape, b.shape) {
            (x, y) if a.is_optional_number() && b.is_optional_number() => {
                self.same_representation(Type::of(x), Type::of(y))
            }
            (Shape::Number, Shape::Float) | (Shape::Tuple(_), Shape::List(_)) => false,
            (Shape::Tuple(x), Shape::Tuple(y)) if x != y => {
                let (x, y) = (self.program.types.items(x), self.program.types.items(y));
                x.iter().zip(y.iter()).all(|(&x, &y)| self.same_representation(x, y))
            }
            _ => self.kind(a) == self.kind(b),
        }
    }

    pub fn add_field(
        &mut self,
        owner: TypeId,
        name: &str,
        storage: Storage,
        hints: FieldHints,
    ) -> FieldId {
        self.module.add_field(Field { name: name.into(), owner, storage, hints })
    }

    pub fn add_slot(&mut self, owner: TypeId, name: &str, ty: Type, hints: FieldHints) -> Slot {
        self.storage(ty).map(|storage| self.add_field(owner, name, storage, hints))
    }

    pub fn lay_out_classes(&mut self) {
        let classes = &self.program.classes;
        let mut pending = vec![ClassId::OBJECT];
        while let Some(id) = pending.pop() {
            let base = classes[id].base.map(|base| self.layouts.classes[&base]);
            self.layouts
                .classes
                .insert(id, self.module.add_struct(classes[id].name.to_string(), base));
            pending.extend(classes[id].subclasses.iter().rev());
        }
        for id in classes.attributes() {
            let attribute = &classes[id];
            let (owner, ty) = (
                self.layouts.classes[&attribute.owner],
                self.program.types.held_by(attribute.cell),
            );
            let hints = self.field_hints(attribute, ty);
            let value = self.add_slot(owner, &attribute.name, ty, hints);
            let flag = attribute.is_tracked.then(|| {
                self.add_field(
                    owner,
                    &format!("{}_is_set", attribute.name),
                    Storage::U8,
                    FieldHints::default(),
                )
            });
            self.layouts.attributes.insert(id, AttributeLayout { value, flag });
        }
        self.warn_of_unknown_fields();
    }

    pub fn sequence_layout(&mut self, ty: Type) -> SequenceLayout {
        let list = match ty.shape {
            Shape::List(list) => self.program.types.root(list),
            Shape::Str(alphabet) => {
                let item = Type::of(Shape::Char(alphabet));
                return SequenceLayout { array: string_type(alphabet), item, header: None };
            }
            _ => unreachable!("{ty:?} is not a sequence"),
        };
        if let Some(&layout) = self.layouts.lists.get(&list) {
            return layout;
        }
        let (cell, item) = (self.program.types.cell(list), self.program.types.held_by(list));
        let storage = self.storage(item).unwrap_or(Storage::U8);
        let array = self.module.add_array("items".into(), storage, !cell.mutated);
        let header = cell.resized.then(|| {
            let ty = self.module.add_struct("list".into(), None);
            let length = self.add_field(ty, "length", Storage::I64, FieldHints::default());
            let items = self.add_field(ty, "items", Storage::Ref, FieldHints::default());
            ListHeader { ty, length, items }
        });
        *self.layouts.lists.entry(list).or_insert(SequenceLayout { array, item, header })
    }

    /// Tuples with the same kinds of item share a type. So do the boxes of erased numbers.
    pub fn tuple_layout(&mut self, items: &[Type]) -> (TypeId, Vec<Slot>) {
        let kinds: Vec<_> = items.iter().map(|&item| self.kind(item)).collect();
        if let Some(layout) = self.layouts.tuples.get(&kinds) {
            return layout.clone();
        }
        let ty = self.module.add_struct("tuple".into(), None);
        let slot = |(index, kind): (usize, &Option<Kind>)| {
            kind.map(|kind| {
                self.add_field(ty, &format!("item{index}"), word_storage(kind), IMMUTABLE)
            })
        };
        let slots = kinds.iter().enumerate().map(slot).collect();
        self.layouts.tuples.entry(kinds).or_insert((ty, slots)).clone()
    }

    pub fn record_type(&mut self, record: RecordId) -> TypeId {
        let types = &self.program.types;
        let record = types.root_record(record);
        if !self.layouts.records.contains_key(&record) {
            let ty = self.module.add_struct(types.record(record).kind.to_string(), None);
            let slot = |(name, &cell): (&Name, _)| {
                (name.clone(), self.add_slot(ty, name, types.held_by(cell), FieldHints::default()))
            };
            let slots = types.record(record).slots.iter().map(slot).collect();
            self.layouts.records.insert(record, (ty, slots));
        }
        self.layouts.records[&record].0
    }

    pub fn record_slot(&mut self, record: RecordId, name: &Name) -> (Slot, Type) {
        self.record_type(record);
        let types = &self.program.types;
        let slot = self.layouts.records[&types.root_record(record)].1[name];
        (slot, types.held_by(types.record(record).slots[name]))
    }

    /// A prebuilt object never dies, so a prebuilt weak reference is an ordinary one.
    pub fn prebuilt_weak_ref(&mut self) -> (TypeId, FieldId) {
        if let Some(layout) = self.layouts.prebuilt_weak_ref {
            return layout;
        }
        let ty = self.module.add_struct("prebuilt_weakref".into(), None);
        let target = self.add_field(ty, "target", Storage::Ref, IMMUTABLE);
        *self.layouts.prebuilt_weak_ref.insert((ty, target))
    }
}
