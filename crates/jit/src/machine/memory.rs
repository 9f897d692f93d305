//! Operations on memory. Each is done for real, and recorded unless it folds.

use keelback_jitcode::PlaceIndex;
use keelback_trace::*;

use super::Machine;
use crate::heap;
use crate::slot::Slot;

impl Machine {
    /// `arg` gives each operand. Without a place, the operation takes no guard and has nothing to
    /// do with the standard virtualizable.
    #[inline(always)]
    pub(super) fn memory(
        &mut self,
        op: Op,
        arg: impl Fn(&Machine, usize) -> Slot,
        place: Option<PlaceIndex>,
    ) -> Slot {
        if let Op::New(ty) = op {
            return self.allocate(op, None, || keelback_gc::allocate(ty.as_u32()));
        }
        let first = arg(self, 0);
        match op {
            Op::NewArray(ty) => {
                let allocate = || keelback_gc::allocate_array(ty.as_u32(), first.bits as usize);
                return self.allocate(op, Some(first), allocate);
            }
            Op::GetField(field) => return self.get_field(first, field, place),
            Op::SetField(field) => self.set_field(first, field, arg(self, 1), place),
            Op::GetItem(ty) | Op::GetFrozenItem(ty) => {
                return self.get_item(ty, first, arg(self, 1), place);
            }
            Op::SetItem(ty) => self.set_item(ty, first, arg(self, 1), arg(self, 2), place),
            Op::Length => return self.length(first),
            Op::CopyItems { source, target } => {
                self.copy_items(source, target, std::array::from_fn(|index| arg(self, index)));
            }
            Op::FillItems(ty) => self.fill_items(ty, std::array::from_fn(|index| arg(self, index))),
            Op::TypeOf => {
                return Slot::int(
                    self.promote_type(first, place.expect("it has one")).index() as u64
                );
            }
            Op::IsInstance(ty) => {
                let result =
                    Slot::int(self.loaded.program.is_subtype(heap::type_of(first.bits), ty).into());
                let folds = first.is_constant() || self.recorder().facts(first).known_type;
                return if folds { result } else { self.recorder().value(op, &[first], result) };
            }
            Op::IsWatched => {
                let result = Slot::int(heap::is_watched(first.bits).into());
                let recorder =
                    self.recorder.as_mut().filter(|recorder| !recorder.is_virtual(first));
                return recorder.map_or(result, |recorder| recorder.value(op, &[first], result));
            }
            Op::RawLoad(storage) => {
                let offset = arg(self, 1);
                let bits = heap::load(first.bits.wrapping_add(offset.bits), storage);
                let result = Slot::constant(storage.kind(), bits);
                return self
                    .recorder
                    .as_mut()
                    .map_or(result, |it| it.value(op, &[first, offset], result));
            }
            Op::RawStore(storage) => {
                let (offset, value) = (arg(self, 1), arg(self, 2));
                heap::store(first.bits.wrapping_add(offset.bits), storage, value.bits);
                self.record_effect(op, &[first, offset, value]);
            }
            Op::KeepAlive => self.record_effect(op, &[first]),
            _ => unreachable!("{op:?} is no operation on memory"),
        }
        Slot::ZERO
    }

    fn record_effect(&mut self, op: Op, args: &[Slot]) {
        if let Some(recorder) = &mut self.recorder {
            recorder.effect(op, args);
        }
    }

    fn copy_items(&mut self, source: TypeId, target: TypeId, args: [Slot; 5]) {
        if let Some(recorder) = &mut self.recorder {
            recorder.release_items(&[(source, args[0]), (target, args[2])]);
            recorder.copy_items(source, target, args);
        }
        heap::copy_items(args.map(|arg| arg.bits));
    }

    fn fill_items(&mut self, ty: TypeId, args: [Slot; 4]) {
        if let Some(recorder) = &mut self.recorder {
            recorder.release_items(&[(ty, args[0])]);
            recorder.fill_items(ty, args);
        }
        heap::fill_items(args.map(|arg| arg.bits));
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
        let value = match place {
            _ if object.is_constant() && (info.immutable || object.is_frozen()) => loaded,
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
        value.frozen_if(traits.immutable_items || object.is_frozen())
    }

    fn set_field(&mut self, object: Slot, field: FieldId, value: Slot, place: Option<PlaceIndex>) {
        if self.recorder.is_some() {
            match place.and_then(|place| self.part_for_field(object, field, place)) {
                Some(part) => self.recorder().set_part(part, value),
                None => {
                    let holds_array = self.loaded.field_traits[field].virtualizable_items;
                    if holds_array && place.is_some() && !self.recorder().facts(object).fresh {
                        self.recorder().synchronize(|_| false, |it| it == Location::field(field));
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
        let folds = (immutable || array.is_frozen()) && array.is_constant() && index.is_constant();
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
        array: Slot,
        index: Slot,
        value: Slot,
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
