//! Operations on memory. Each is done for real, and recorded unless it folds.

use keelback_jitcode::PlaceIndex;
use keelback_trace::*;

use super::Machine;
use crate::heap;
use crate::slot::Slot;

impl Machine {
    /// Operands past the arity are ignored. Without a place, the operation takes no guard and has
    /// nothing to do with the standard virtualizable.
    pub(super) fn memory(&mut self, op: Op, args: [Slot; 5], place: Option<PlaceIndex>) -> Slot {
        let [a, b, c, d, _] = args;
        let program = &self.loaded.program;
        match op {
            Op::New(ty) => return self.allocate(op, None, || keelback_gc::allocate(ty.as_u32())),
            Op::NewArray(ty) => {
                return self.allocate(op, Some(a), || {
                    keelback_gc::allocate_array(ty.as_u32(), a.bits as usize)
                });
            }
            Op::GetField(field) => return self.get_field(a, field, place),
            Op::SetField(field) => self.set_field(a, field, b, place),
            Op::GetItem(ty) | Op::GetFrozenItem(ty) => return self.get_item(ty, a, b, place),
            Op::SetItem(ty) => self.set_item(ty, [a, b, c], place),
            Op::Length => return self.length(a),
            Op::CopyItems { source, target } => {
                if let Some(recorder) = &mut self.recorder {
                    recorder.release_items(&[(source, a), (target, c)]);
                    recorder.copy_items(source, target, args);
                }
                heap::copy_items(args.map(|arg| arg.bits));
            }
            Op::FillItems(ty) => {
                if let Some(recorder) = &mut self.recorder {
                    recorder.release_items(&[(ty, a)]);
                    recorder.fill_items(ty, [a, b, c, d]);
                }
                heap::fill_items([a, b, c, d].map(|arg| arg.bits));
            }
            Op::TypeOf => {
                return Slot::int(self.promote_type(a, place.expect("it has one")).index() as u64);
            }
            Op::IsInstance(ty) => {
                let result = Slot::int(program.is_subtype(heap::type_of(a.bits), ty).into());
                let folds = a.is_constant() || self.recorder().facts(a).known_type;
                return if folds { result } else { self.recorder().value(op, &[a], result) };
            }
            Op::IsWatched => {
                let result = Slot::int(heap::is_watched(a.bits).into());
                let recorder = self.recorder.as_mut().filter(|recorder| !recorder.is_virtual(a));
                return recorder.map_or(result, |recorder| recorder.value(op, &[a], result));
            }
            Op::RawLoad(storage) => {
                let result = Slot::constant(
                    storage.kind(),
                    heap::load(a.bits.wrapping_add(b.bits), storage),
                );
                return self.recorder.as_mut().map_or(result, |it| it.value(op, &[a, b], result));
            }
            Op::RawStore(storage) => {
                heap::store(a.bits.wrapping_add(b.bits), storage, c.bits);
                if let Some(recorder) = &mut self.recorder {
                    recorder.effect(op, &[a, b, c]);
                }
            }
            Op::KeepAlive => {
                if let Some(recorder) = &mut self.recorder {
                    recorder.effect(op, &[a]);
                }
            }
            _ => unreachable!("{op:?} is no operation on memory"),
        }
        Slot::ZERO
    }

    fn allocate(
        &mut self,
        op: Op,
        length: Option<Slot>,
        allocate: impl FnOnce() -> keelback_gc::Ref,
    ) -> Slot {
        let object = Slot::constant(Kind::Ref, self.protect(allocate).address() as u64);
        self.recorder.as_mut().map_or(object, |recorder| recorder.allocate(op, length, object))
    }

    pub(super) fn length(&mut self, array: Slot) -> Slot {
        let length = Slot::int(heap::length(array.bits));
        if array.is_constant() { length } else { self.recorder().array_length(array, length) }
    }

    pub(super) fn get_field(
        &mut self,
        object: Slot,
        field: FieldId,
        place: Option<PlaceIndex>,
    ) -> Slot {
        let info = &self.loaded.program.fields[field];
        let loaded = Slot::constant(info.storage.kind(), heap::field(object.bits, info));
        if self.recorder.is_none() {
            return loaded;
        }
        let traits = self.loaded.field_traits[field];
        let mut value = match place {
            _ if object.is_constant() && (info.immutable || object.frozen) => loaded,
            Some(place) if let Some(part) = self.part_for_field(object, field, place) => {
                self.recorder().get_part(part, loaded)
            }
            Some(place) if object.is_constant() && traits.quasi_immutable => {
                if std::mem::take(&mut self.recorder().may_be_invalid) {
                    self.guard(Test::NotInvalidated, &[], place);
                }
                self.recorder().fold_field(object, field, loaded);
                loaded
            }
            _ => self.recorder().get_field(object, field, loaded),
        };
        // A frozen list that can be resized is a struct, which holds the array.
        value.frozen = traits.immutable_items || object.frozen;
        value
    }

    fn set_field(&mut self, object: Slot, field: FieldId, value: Slot, place: Option<PlaceIndex>) {
        if self.recorder.is_some() {
            match place.and_then(|place| self.part_for_field(object, field, place)) {
                Some(part) => self.recorder().set_part(part, value),
                None => {
                    if place.is_some() && !self.recorder().facts(object).fresh {
                        let is_replaced = |location| location == Location::field(field);
                        let holds_array = self.loaded.field_traits[field].virtualizable_items;
                        self.recorder().synchronize(|_| false, |it| holds_array && is_replaced(it));
                    }
                    self.recorder().set_field(object, field, value);
                }
            }
        }
        heap::set_field(object.bits, &self.loaded.program.fields[field], value.bits);
    }

    pub(super) fn get_item(
        &mut self,
        ty: TypeId,
        array: Slot,
        index: Slot,
        place: Option<PlaceIndex>,
    ) -> Slot {
        let Shape::Array { item, immutable } = self.loaded.program.types[ty].shape else {
            unreachable!("{ty} is not an array")
        };
        let loaded = Slot::constant(item.kind(), heap::item(array.bits, index.bits, item));
        let folds = (immutable || array.frozen) && array.is_constant() && index.is_constant();
        if folds || self.recorder.is_none() {
            return loaded;
        }
        match place.and_then(|place| self.part_for_item(ty, array, index, place)) {
            Some(part) => self.recorder().get_part(part, loaded),
            None => self.recorder().get_item(ty, array, index, loaded),
        }
    }

    fn set_item(
        &mut self,
        ty: TypeId,
        [array, index, value]: [Slot; 3],
        place: Option<PlaceIndex>,
    ) {
        if self.recorder.is_some() {
            match place.and_then(|place| self.part_for_item(ty, array, index, place)) {
                Some(part) => self.recorder().set_part(part, value),
                None => self.recorder().set_item(ty, array, index, value),
            }
        }
        heap::set_item(array.bits, index.bits, self.loaded.program.item_storage(ty), value.bits);
    }
}
