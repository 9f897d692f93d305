//! Sets of the parts of memory.

use std::sync::Arc;

use crate::{FieldId, Location, TypeId};

/// A sparse bit set, which clones share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocationSet(Arc<[(u32, u64)]>);

impl Location {
    /// The word and the bit that stand for it in a set.
    fn bit(self) -> (u32, u64) {
        let index = match self {
            Location::Raw => 0,
            Location::Items(ty) => 2 * ty.as_u32() + 2,
            Location::Field(field) => 2 * field.as_u32() + 1,
        };
        (index / 64, 1 << (index % 64))
    }

    fn at(index: u32) -> Location {
        match index {
            0 => Location::Raw,
            _ if index % 2 == 1 => Location::Field(FieldId::from_u32(index / 2)),
            _ => Location::Items(TypeId::from_u32(index / 2 - 1)),
        }
    }
}

impl LocationSet {
    pub fn contains(&self, location: Location) -> bool {
        let (word, bit) = location.bit();
        self.0.binary_search_by_key(&word, |it| it.0).is_ok_and(|index| self.0[index].1 & bit != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Location> {
        self.0.iter().flat_map(|&(word, bits)| {
            let set = (0..64).filter(move |bit| bits >> bit & 1 != 0);
            set.map(move |bit| Location::at(word * 64 + bit))
        })
    }

    /// Some locations together with all of some sets.
    pub fn union<'a>(
        locations: impl IntoIterator<Item = Location>,
        sets: impl IntoIterator<Item = &'a LocationSet>,
    ) -> LocationSet {
        let mut words: Vec<_> = locations.into_iter().map(Location::bit).collect();
        let mut sets: Vec<_> = sets.into_iter().filter(|set| !set.is_empty()).collect();
        sets.sort_unstable_by_key(|set| set.0.as_ptr());
        sets.dedup_by_key(|set| set.0.as_ptr());
        sets.iter().for_each(|set| words.extend(set.0.iter()));
        words.sort_by_key(|it| it.0);
        words.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 |= if same { next.1 } else { 0 };
            same
        });
        let equal = sets.into_iter().find(|set| *set.0 == *words);
        equal.cloned().unwrap_or_else(|| LocationSet(words.into()))
    }
}
