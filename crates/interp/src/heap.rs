//! Checked access to the collector's heap.
//!
//! Every [`Ref`] that reaches this module was read from a root or from a live object since the
//! last allocation, so it is null or live. That is what each `unsafe` block here relies on.

use std::cell::RefCell;
use std::collections::VecDeque;

use keelback_abi::object::ITEMS_OFFSET;
use keelback_gc::{self as gc, Hooks, Ref, Session, Settings, Types};
use keelback_ir::*;

use crate::End;

/// The most bytes in one array.
const MAX_SIZE: usize = 1 << 32;

thread_local! {
    /// The prebuilt objects, then a slot for each value of each frame.
    pub static ROOTS: RefCell<Vec<Ref>> = const { RefCell::new(Vec::new()) };
    /// The objects whose finalizers are due.
    pub static DYING: RefCell<VecDeque<Ref>> = const { RefCell::new(VecDeque::new()) };
}

pub fn undefined<T>(why: &str) -> Result<T, End> {
    Err(End::Undefined(why.into()))
}

pub fn object(word: u64) -> Ref {
    Ref::from_address(word as usize)
}

pub fn word(object: Ref) -> u64 {
    object.address() as u64
}

/// A field or an item, valid until the next allocation.
pub struct Place {
    object: Ref,
    offset: usize,
    storage: Storage,
}

pub struct Heap<'a> {
    module: &'a Module,
    layout: Layout,
    _session: Session,
}

impl<'a> Heap<'a> {
    pub fn new(module: &'a Module, collect_every: Option<u64>) -> Heap<'a> {
        let layout = Layout::of(module);
        let (infos, offsets) = layout.type_table(module);
        let settings = Settings {
            nursery_size: 256 << 10,
            stress_interval: collect_every,
            ..Settings::default()
        };
        let finalize = |object| DYING.with_borrow_mut(|dying| dying.push_back(object));
        let session = gc::start(
            Types::leak(infos, offsets),
            settings,
            Hooks { finalize, ..Hooks::default() },
        );
        ROOTS.take();
        DYING.take();
        gc::add_root_walker(|visitor| {
            ROOTS.with_borrow_mut(|roots| roots.iter_mut().for_each(|root| visitor.visit(root)));
            DYING.with_borrow_mut(|dying| dying.iter_mut().for_each(|root| visitor.visit(root)));
        });
        Heap { module, layout, _session: session }
    }

    /// Makes the prebuilt objects, which become the first roots.
    pub fn populate(&self) -> Result<(), End> {
        for Object { ty, contents } in self.module.objects.values() {
            let object = match contents {
                Contents::Fields(_) => gc::allocate(ty.as_u32()),
                Contents::Items(items) => self.new_array(*ty, items.len() as u64)?,
                Contents::Bytes(bytes) => self.new_array(*ty, bytes.len() as u64)?,
            };
            ROOTS.with_borrow_mut(|roots| roots.push(object));
        }
        for (id, Object { ty, contents }) in &self.module.objects {
            let it = object(constant(Operand::Object(id)));
            let set_item =
                |(index, value)| self.item(it, *ty, index).map(|place| place.store(value));
            match contents {
                Contents::Fields(fields) => fields.iter().try_for_each(|&(field, value)| {
                    self.field(it, field).map(|place| place.store(constant(value)))
                })?,
                Contents::Items(items) => {
                    (0..).zip(items.iter().map(|&it| constant(it))).try_for_each(set_item)?
                }
                Contents::Bytes(bytes) => {
                    (0..).zip(bytes.iter().map(|&it| it.into())).try_for_each(set_item)?
                }
            }
        }
        Ok(())
    }

    pub fn new_array(&self, ty: TypeId, length: u64) -> Result<Ref, End> {
        if length.cast_signed() < 0 {
            return undefined("a negative length");
        }
        if length as usize > MAX_SIZE / self.module.item_storage(ty).size() {
            return Err(End::Trapped(Failure::OutOfMemory));
        }
        Ok(gc::allocate_array(ty.as_u32(), length as usize))
    }

    pub fn type_of(&self, object: Ref) -> Result<TypeId, End> {
        if object.is_null() {
            return undefined("a null object");
        }
        // SAFETY: see the module's comment.
        Ok(TypeId::from_u32(unsafe { object.type_id() }))
    }

    pub fn is_instance(&self, object: Ref, ty: TypeId) -> Result<bool, End> {
        Ok(self.module.subtypes(ty).contains(&self.type_of(object)?.as_u32()))
    }

    pub fn length(&self, array: Ref) -> Result<u64, End> {
        match self.module.types[self.type_of(array)?].shape {
            // SAFETY: see the module's comment; it is an array.
            Shape::Array { .. } => Ok(unsafe { array.length() } as u64),
            Shape::Struct { .. } => undefined("the length of a struct"),
        }
    }

    pub fn field(&self, object: Ref, field: FieldId) -> Result<Place, End> {
        let Field { owner, storage, .. } = self.module.fields[field];
        if !self.is_instance(object, owner)? {
            return undefined("a field that the object lacks");
        }
        Ok(Place { object, offset: self.layout.offset(field) as usize, storage })
    }

    pub fn item(&self, array: Ref, ty: TypeId, index: u64) -> Result<Place, End> {
        self.check_range(array, ty, index, 1)?;
        let storage = self.module.item_storage(ty);
        Ok(Place { object: array, offset: ITEMS_OFFSET + index as usize * storage.size(), storage })
    }

    pub fn check_range(&self, array: Ref, ty: TypeId, start: u64, count: u64) -> Result<(), End> {
        if self.type_of(array)? != ty {
            return undefined("an array of another type");
        }
        match start.checked_add(count) {
            Some(end) if end <= self.length(array)? => Ok(()),
            _ => undefined("an index out of range"),
        }
    }
}

impl Place {
    pub fn load(&self) -> u64 {
        // SAFETY: a place lies within a live object.
        unsafe { load(self.object.at(self.offset), self.storage) }
    }

    pub fn store(&self, value: u64) {
        // SAFETY: a place lies within a live object.
        unsafe {
            if self.storage == Storage::Ref
                && gc::types().infos()[self.object.type_id() as usize].items_are_refs
            {
                gc::item_barrier(self.object, (self.offset - ITEMS_OFFSET) / 8);
            } else if self.storage == Storage::Ref {
                gc::field_barrier(self.object);
            }
            store(self.object.at(self.offset), self.storage, value);
        }
    }
}

/// # Safety
/// The address is that of enough readable bytes.
pub unsafe fn load(address: *const u8, storage: Storage) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: the caller's promise.
    unsafe { address.copy_to(bytes.as_mut_ptr(), storage.size()) };
    storage.truncate(u64::from_le_bytes(bytes))
}

/// # Safety
/// The address is that of enough writable bytes.
pub unsafe fn store(address: *mut u8, storage: Storage, value: u64) {
    // SAFETY: the caller's promise.
    unsafe { address.copy_from(value.to_le_bytes().as_ptr(), storage.size()) };
}

pub fn constant(operand: Operand) -> u64 {
    match operand {
        Operand::Int(int) => int.cast_unsigned(),
        Operand::Float(bits) => bits,
        Operand::Null => 0,
        Operand::Object(id) => ROOTS.with_borrow(|roots| word(roots[id.index()])),
        Operand::Var(value) => unreachable!("{value} is not a constant"),
    }
}
