//! Finds out, with guards, whether an access is to the standard virtualizable.

use keelback_jitcode::PlaceIndex;
use keelback_trace::*;

use super::Machine;
use crate::slot::{Slot, Slots};
use crate::virtualizable::{Array, Layout, Part};

impl Machine {
    /// Which part of the standard virtualizable a field is, if any.
    pub(super) fn part_for_field(
        &mut self,
        object: Slot,
        field: FieldId,
        place: PlaceIndex,
    ) -> Option<usize> {
        let recorder = self.recorder();
        let standard = recorder.standard.as_ref().filter(|_| !recorder.facts(object).fresh)?;
        let part = standard.layout.parts.iter().position(|&part| part == Part::Field(field))?;
        let standard = recorder.slot(standard.object);
        self.are_equal(object, standard, place).then_some(part)
    }

    /// Which part of the standard virtualizable an item is, if any. It promotes the index of one.
    pub(super) fn part_for_item(
        &mut self,
        ty: TypeId,
        array: Slot,
        index: Slot,
        place: PlaceIndex,
    ) -> Option<usize> {
        let recorder = self.recorder();
        let layout =
            recorder.standard.as_ref().filter(|_| !recorder.is_virtual(array))?.layout.clone();
        for (which, candidate) in layout.arrays.iter().enumerate().filter(|it| it.1.ty == ty) {
            let standard = self.standard_array(which, *candidate, place)?;
            if self.are_equal(array, standard, place) {
                self.promote(index, place);
                return Some(candidate.first + index.bits as usize);
            }
        }
        None
    }

    /// One of the standard virtualizable's arrays. If that has been replaced by one that does not
    /// fit the layout, there is no standard virtualizable any more.
    fn standard_array(&mut self, which: usize, array: Array, place: PlaceIndex) -> Option<Slot> {
        let recorder = self.recorder();
        if let Some(known) = recorder.standard.as_ref()?.arrays[which] {
            return Some(recorder.slot(known));
        }
        let items = recorder.load_from_standard(array.field);
        let fits = self.has_length(items, array.length, place);
        let recorder = self.recorder();
        if !fits {
            recorder.release_standard();
        }
        let known = recorder.val(items);
        recorder.standard.as_mut()?.arrays[which] = Some(known);
        Some(items)
    }

    fn has_length(&mut self, array: Slot, length: u64, place: PlaceIndex) -> bool {
        self.is_non_null(array, place) && {
            let actual = self.length(array);
            let fits = self.are_equal(actual, Slot::int(length), place);
            if fits {
                self.recorder().learn_constant(actual);
            }
            fits
        }
    }

    /// Guards that an object has the layout that it has now, and reads its parts.
    pub(super) fn read_parts(&mut self, object: Slot, layout: &Layout, place: PlaceIndex) -> Slots {
        self.is_non_null(object, place);
        self.promote_type(object, place);
        let mut arrays = Slots::new();
        for array in &layout.arrays {
            let items = self.get_field(object, array.field, Some(place));
            self.has_length(items, array.length, place);
            for (other, _) in arrays.iter().zip(&layout.arrays).filter(|it| it.1.ty == array.ty) {
                self.are_equal(items, *other, place);
            }
            arrays.push(items);
        }
        let read = |&part: &Part| match part {
            Part::Field(field) => self.get_field(object, field, Some(place)),
            Part::Item(array, index) => {
                let which =
                    layout.arrays.iter().position(|&it| it == array).expect("it is one of them");
                self.get_item(array.ty, arrays[which], Slot::int(index), Some(place))
            }
        };
        layout.parts.iter().map(read).collect()
    }
}
