//! Keeps the parts of the loop's own virtualizable in variables, and stores them only when needed.

use std::rc::Rc;

use keelback_trace::*;
use smallvec::SmallVec;

use super::Recorder;
use crate::heap;
use crate::slot::Slot;
use crate::virtualizable::{Layout, Part};

/// The place of the innermost snapshot, if there is a standard virtualizable. Its values are the
/// loop that has the layout, the object, a bit for each part, and the parts whose bits are set,
/// which are yet to be stored.
pub const VIRTUALIZABLE_PLACE: u32 = u32::MAX;

/// The virtualizable among the reds of the outermost portal.
pub struct Standard {
    pub object: Val,
    /// A loop with this layout.
    owner: LoopId,
    pub layout: Rc<Layout>,
    /// For each array, the value that is known to be it and to have the layout's length.
    pub arrays: Vec<Option<Val>>,
    parts: Vec<State>,
}

#[derive(Clone, Copy)]
enum State {
    InMemory,
    Loaded(Val),
    /// Memory is out of date.
    Changed(Val),
}

impl Recorder {
    /// Makes an object the standard virtualizable, with some parts that are yet to be stored.
    pub fn adopt(
        &mut self,
        object: Slot,
        (owner, layout): (LoopId, Rc<Layout>),
        changed: impl IntoIterator<Item = (usize, Slot)>,
    ) {
        self.mention(owner);
        self.escape(object);
        self.learn_type(object);
        // An exit may have made it, and no other fresh object is the standard one.
        self.learn(object, |facts| facts.fresh = false);
        let mut parts = vec![State::InMemory; layout.parts.len()];
        changed
            .into_iter()
            .for_each(|(index, value)| parts[index] = State::Changed(self.val(value)));
        let arrays = vec![None; layout.arrays.len()];
        self.standard = Some(Standard { object: self.val(object), owner, layout, arrays, parts });
    }

    fn standard(&mut self) -> &mut Standard {
        self.standard.as_mut().expect("the caller has found its part")
    }

    /// Loads a field of the standard virtualizable from memory.
    pub fn load_from_standard(&mut self, field: FieldId) -> Slot {
        let object = self.standard().object;
        self.load_field(self.slot(object), field)
    }

    fn load_field(&mut self, object: Slot, field: FieldId) -> Slot {
        let info = &self.loaded.program.fields[field];
        let loaded = Slot::constant(info.storage.kind(), heap::field(object.bits, info));
        self.get_field(object, field, loaded)
    }

    /// `loaded` is what the part holds now.
    pub fn get_part(&mut self, index: usize, loaded: Slot) -> Slot {
        if let State::Loaded(value) | State::Changed(value) = self.standard().parts[index] {
            return self.slot(value);
        }
        let value = match self.standard().layout.parts[index] {
            Part::Field(field) => self.load_from_standard(field),
            Part::Item(array, item) => {
                let items = self.load_from_standard(array.field);
                self.get_item(array.ty, items, Slot::int(item), loaded)
            }
        };
        self.standard().parts[index] = State::Loaded(self.val(value));
        value
    }

    pub fn set_part(&mut self, index: usize, value: Slot) {
        self.standard().parts[index] = State::Changed(self.val(value));
    }

    /// Brings up to date the memory of the parts that are `touched`, and forgets the values of
    /// those that are then `written`.
    pub fn synchronize(
        &mut self,
        touched: impl Fn(Location) -> bool,
        written: impl Fn(Location) -> bool,
    ) {
        let Some(Standard { object, layout, .. }) = &self.standard else { return };
        let (object, layout) = (self.slot(*object), layout.clone());
        for (index, &part) in layout.parts.iter().enumerate() {
            // Items go to the array that the field holds now, so before that is replaced. It may be
            // replaced by another of the arrays, whose items then have two names.
            let is_replaced = |ty| {
                layout.arrays.iter().any(|it| it.ty == ty && written(Location::field(it.field)))
            };
            let (location, is_moved) = match part {
                Part::Field(field) => (Location::field(field), false),
                Part::Item(array, _) => (Location::items(array.ty), is_replaced(array.ty)),
            };
            let is_lost = is_moved || written(location);
            if let State::Changed(value) = self.standard().parts[index]
                && (is_lost || touched(location))
            {
                self.standard().parts[index] = State::Loaded(value);
                match part {
                    Part::Field(field) => self.set_field(object, field, self.slot(value)),
                    Part::Item(array, item) => {
                        let items = self.load_from_standard(array.field);
                        self.set_item(array.ty, items, Slot::int(item), self.slot(value));
                    }
                }
            }
            if is_lost {
                self.standard().parts[index] = State::InMemory;
            }
        }
        for (array, known) in layout.arrays.iter().zip(&mut self.standard().arrays) {
            *known = known.filter(|_| !written(Location::field(array.field)));
        }
    }

    /// Before an operation on many items of these arrays, any of which may be the virtualizable's.
    pub fn release_items(&mut self, arrays: &[(TypeId, Slot)]) {
        for &(ty, array) in arrays {
            if !self.is_virtual(array) {
                self.synchronize(|_| false, |location| location == Location::items(ty));
            }
        }
    }

    /// Brings the standard virtualizable up to date and makes it an ordinary object.
    pub fn release_standard(&mut self) {
        self.synchronize(|_| true, |_| true);
        self.standard = None;
    }

    /// Before a call of a loop that is given the parts of this virtualizable as arguments, and will
    /// store them. If the trace has made the object, it need not put them there as well.
    pub fn vacate(&mut self, object: Slot, layout: &Layout) {
        if !self.is_virtual(object) {
            return;
        }
        for &part in &layout.parts {
            let zero = Slot::constant(part.kind(self.loaded), 0);
            match part {
                Part::Field(field) => self.set_field(object, field, zero),
                Part::Item(array, index) => {
                    let items = self.load_field(object, array.field);
                    if self.is_virtual(items) {
                        self.set_item(array.ty, items, Slot::int(index), zero);
                    }
                }
            }
        }
    }

    /// Adds the standard virtualizable, if there is one, to the snapshot of the frames.
    pub fn snapshot_standard(&mut self, frames: SnapshotId) -> SnapshotId {
        let Some(Standard { object, owner, parts, .. }) = &self.standard else { return frames };
        let changed =
            |state: &State| if let State::Changed(value) = *state { Some(value) } else { None };
        let mask = |chunk: &[State]| {
            Slot::int(
                chunk.iter().rev().fold(0, |mask, it| mask << 1 | u64::from(changed(it).is_some())),
            )
        };
        let head = [Slot::int(owner.index() as u64), self.slot(*object)];
        let values = parts.iter().filter_map(changed).map(|value| self.slot(value));
        let slots: SmallVec<[Slot; 24]> =
            head.into_iter().chain(parts.chunks(64).map(mask)).chain(values).collect();
        let (parent, values) = (Some(frames), self.span(slots));
        self.trace.snapshots.push(Snapshot {
            parent,
            place: VIRTUALIZABLE_PLACE,
            values,
            fatal: false,
        })
    }
}
