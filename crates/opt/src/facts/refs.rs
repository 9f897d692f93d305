//! What is known of a reference.

use std::ops::Range;

use keelback_ir::*;

/// The type ids in a range whose remainders by 64 are in a mask. Ids are in preorder, so this is
/// exact within any hierarchy of up to 64 classes, and takes no allocation beyond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeSet {
    first: u32,
    last: u32,
    mask: u64,
}

impl TypeSet {
    pub const EMPTY: TypeSet = TypeSet { first: u32::MAX, last: 0, mask: 0 };
    pub const ALL: TypeSet = TypeSet { first: 0, last: u32::MAX - 1, mask: u64::MAX };

    pub fn one(ty: TypeId) -> TypeSet {
        TypeSet::range(ty.as_u32()..ty.as_u32() + 1)
    }

    pub fn range(ids: Range<u32>) -> TypeSet {
        TypeSet::new(ids.start, ids.end - 1, u64::MAX)
    }

    /// The ids that an integer can be.
    pub fn of_int(ids: IntFacts) -> TypeSet {
        let clamp = |id: i64| id.clamp(0, TypeSet::ALL.last.into()) as u32;
        TypeSet::new(clamp(ids.min()), clamp(ids.max()), u64::MAX)
    }

    /// Makes both ends members, and clears the bits that stand for none.
    fn new(first: u32, last: u32, mut mask: u64) -> TypeSet {
        let Some(span) = last.checked_sub(first) else { return TypeSet::EMPTY };
        mask &= (u64::MAX >> (63 - span.min(63))).rotate_left(first);
        if mask == 0 {
            return TypeSet::EMPTY;
        }
        let first = first + mask.rotate_right(first).trailing_zeros();
        let last = last - mask.rotate_right(last + 1).leading_zeros();
        TypeSet { first, last, mask }
    }

    pub fn is_empty(self) -> bool {
        self.mask == 0
    }

    pub fn contains(self, id: i64) -> bool {
        (i64::from(self.first)..=self.last.into()).contains(&id) && self.mask >> (id % 64) & 1 != 0
    }

    pub fn only(self) -> Option<TypeId> {
        (self.first == self.last).then(|| TypeId::from_u32(self.first))
    }

    pub fn as_int(self) -> Option<IntFacts> {
        (!self.is_empty()).then(|| IntFacts::range(self.first.into(), self.last.into()))
    }

    pub fn union(self, other: TypeSet) -> TypeSet {
        let (first, last) = (self.first.min(other.first), self.last.max(other.last));
        TypeSet { first, last, mask: self.mask | other.mask }
    }

    pub fn intersect(self, other: TypeSet) -> TypeSet {
        TypeSet::new(self.first.max(other.first), self.last.min(other.last), self.mask & other.mask)
    }

    pub fn without(self, ids: Range<u32>) -> TypeSet {
        let above = TypeSet::new(self.first.max(ids.end), self.last, self.mask);
        let below = ids
            .start
            .checked_sub(1)
            .map(|end| TypeSet::new(self.first, self.last.min(end), self.mask));
        above.union(below.unwrap_or(TypeSet::EMPTY))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Allocated while the program runs.
    Heap,
    Prebuilt(ObjectId),
    Anywhere,
}

/// All but `nullable` speak of the reference where it is not null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RefFacts {
    pub nullable: bool,
    pub types: TypeSet,
    pub origin: Origin,
    /// The least and the greatest length of an array, where the greatest `u16` means any.
    lengths: (u16, u16),
}

const NO_LENGTHS: (u16, u16) = (u16::MAX, 0);

impl RefFacts {
    pub const ANY: RefFacts = RefFacts {
        nullable: true,
        types: TypeSet::ALL,
        origin: Origin::Anywhere,
        lengths: (0, u16::MAX),
    };
    pub const NULL: RefFacts = RefFacts {
        nullable: true,
        types: TypeSet::EMPTY,
        origin: Origin::Heap,
        lengths: NO_LENGTHS,
    };

    /// `length` is `None` for a struct.
    pub fn fresh(ty: TypeId, length: Option<IntFacts>) -> RefFacts {
        let clamp = |length: i64| length.clamp(0, u16::MAX.into()) as u16;
        let lengths =
            length.map_or(NO_LENGTHS, |length| (clamp(length.min()), clamp(length.max())));
        RefFacts { nullable: false, types: TypeSet::one(ty), origin: Origin::Heap, lengths }
    }

    pub fn prebuilt(module: &Module, id: ObjectId) -> RefFacts {
        let object = &module.objects[id];
        let length = object.length().map(|length| IntFacts::constant(length as i64));
        RefFacts { origin: Origin::Prebuilt(id), ..RefFacts::fresh(object.ty, length) }
    }

    pub fn as_constant(self) -> Option<Operand> {
        match self.origin {
            _ if self.types.is_empty() => Some(Operand::Null),
            Origin::Prebuilt(id) if !self.nullable => Some(Operand::Object(id)),
            _ => None,
        }
    }

    /// `None` if it is never an array.
    pub fn length(self) -> Option<IntFacts> {
        let (min, max) = self.lengths;
        let greatest = if max == u16::MAX { IntFacts::LENGTH.max() } else { max.into() };
        (min <= max).then(|| IntFacts::range(min.into(), greatest))
    }

    /// Given that it is an array whose length has been seen to be in a range.
    pub fn with_length(self, length: IntFacts) -> RefFacts {
        RefFacts { lengths: RefFacts::fresh(TypeId::BYTES, Some(length)).lengths, ..self }
    }

    /// Given that it is an object of one of some types; `None` if it cannot be.
    pub fn among(self, types: TypeSet) -> Option<RefFacts> {
        let types = self.types.intersect(types);
        (!types.is_empty()).then_some(RefFacts { nullable: false, types, ..self })
    }

    pub fn join(self, other: RefFacts) -> RefFacts {
        let origin = match (self.origin, other.origin) {
            (_, origin) if self.types.is_empty() => origin,
            (origin, _) if other.types.is_empty() => origin,
            (a, b) if a == b => a,
            _ => Origin::Anywhere,
        };
        RefFacts {
            nullable: self.nullable || other.nullable,
            types: self.types.union(other.types),
            origin,
            lengths: (self.lengths.0.min(other.lengths.0), self.lengths.1.max(other.lengths.1)),
        }
    }

    pub fn widen(self, next: RefFacts) -> RefFacts {
        let mut joined = self.join(next);
        if self.lengths != NO_LENGTHS && joined.lengths.0 < self.lengths.0 {
            joined.lengths.0 = joined.lengths.0.min(4);
        }
        if self.lengths != NO_LENGTHS && joined.lengths.1 > self.lengths.1 {
            joined.lengths.1 = u16::MAX;
        }
        joined
    }

    /// What holds of both if they are equal; `None` if they cannot be.
    pub fn meet(self, other: RefFacts) -> Option<RefFacts> {
        let nullable = self.nullable && other.nullable;
        let both = match (self.origin, other.origin) {
            (_, Origin::Anywhere) => self.among(other.types),
            (Origin::Anywhere, _) => other.among(self.types),
            (a, b) => self.among(other.types).filter(|_| a == b),
        };
        both.map(|both| RefFacts { nullable, ..both }).or(nullable.then_some(RefFacts::NULL))
    }

    /// What holds of it if it differs from another; `None` if it cannot.
    pub fn unlike(self, other: RefFacts) -> Option<RefFacts> {
        match (other.as_constant(), self.origin) {
            (Some(Operand::Null), _) => self.among(TypeSet::ALL),
            (Some(Operand::Object(a)), Origin::Prebuilt(b)) if a == b => {
                self.nullable.then_some(RefFacts::NULL)
            }
            _ => Some(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_keep_their_members_across_the_mask() {
        let set = [3, 70, 200]
            .map(|id| TypeSet::one(TypeId::new(id)))
            .into_iter()
            .reduce(TypeSet::union)
            .unwrap();
        assert!([3, 70, 200].into_iter().all(|id| set.contains(id)) && !set.contains(4));
        assert_eq!(set.intersect(TypeSet::range(68..72)), TypeSet::one(TypeId::new(70)));
        assert_eq!(set.without(0..199), TypeSet::one(TypeId::new(200)));
        assert!(set.intersect(TypeSet::range(10..60)).is_empty());
    }
}
