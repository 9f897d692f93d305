//! The program's blob, decoded as it is needed.

use std::cell::{OnceCell, RefCell};

use keelback_abi::jit::{CAN_COLLECT, CAN_RAISE};
use keelback_jitcode::*;
use keelback_trace::*;
use rustc_hash::FxHashMap;

use crate::entry::{blob, export};
use crate::heap;
use crate::slot::{Slot, Slots, Words};

const FIRST_FROZEN_PLACE: u32 = 1 << 31;

pub struct Loaded {
    pub program: Program,
    pub field_traits: PrimaryMap<FieldId, FieldTraits>,
    virtualizable_fields: Vec<FieldId>,
    pub virtualizable_arrays: Vec<TypeId>,
    /// Whether a call with constant arguments has a constant result.
    pub folds: PrimaryMap<CallId, bool>,
    pub loops_at: PrimaryMap<CallId, u32>,
    pub dispatch_tables: Vec<Table<Option<Callee>>>,
    pub lookup_tables: Vec<LookupTable>,
    portals: Vec<Option<Portal>>,
    codes: Vec<(&'static [u8], OnceCell<Function>)>,
    /// The code of each place that has a number. Codes number theirs when they are decoded.
    owners: RefCell<Vec<CodeIndex>>,
    /// Places at which some values are frozen lists, and a bit for each of those. Their numbers
    /// start at [`FIRST_FROZEN_PLACE`].
    frozen_places: RefCell<Vec<(u32, u64)>>,
    frozen_place_numbers: RefCell<FxHashMap<(u32, u64), u32>>,
}

pub struct LookupTable {
    pub kind: Kind,
    first: i64,
    words: Vec<u64>,
}

impl LookupTable {
    /// Where the entry for the key zero would be.
    pub fn base(&self) -> u64 {
        (self.words.as_ptr() as u64).wrapping_sub((self.first as u64).wrapping_mul(8))
    }

    pub fn get(&self, key: u64) -> u64 {
        self.words[key.wrapping_sub(self.first as u64) as usize]
    }
}

/// A decoded jitcode.
pub struct Function {
    pub code: Code,
    pub literals: Vec<Slot>,
    /// The number, in snapshots, of its first place.
    pub first_place: u32,
}

fn resolve(literal: &Literal) -> Slot {
    match *literal {
        Literal::Int(value) => Slot::int(value as u64),
        Literal::Float(bits) => Slot::constant(Kind::Float, bits),
        Literal::Null => Slot::NULL,
        Literal::Object(index) => Slot::constant(Kind::Ref, export(index).address as u64),
    }
}

impl Loaded {
    pub fn decode() -> Loaded {
        let mut rest = blob();
        let image: Image = decode(&mut rest);
        let sets: Vec<_> = image.location_sets.into_iter().map(|it| Locations(it.into())).collect();
        let folds = image.calls.iter().map(|call| call.folds).collect();
        let loops_at = image.calls.iter().map(|call| call.loops_at).collect();
        let (fields, field_traits): (Vec<_>, Vec<_>) = image.fields.into_iter().unzip();
        let field_traits = PrimaryMap::<FieldId, FieldTraits>::from(field_traits);
        let virtualizable_fields =
            field_traits.keys().filter(|&it| field_traits[it].virtualizable).collect();
        let lookup_table = |table: &Table<Literal>| LookupTable {
            kind: resolve(&table.entries[0]).kind(),
            first: table.first,
            words: table.entries.iter().map(|entry| resolve(entry).bits).collect(),
        };
        Loaded {
            program: Program {
                types: image.types.into(),
                fields: fields.into(),
                calls: image.calls.into_iter().map(|call| call_info(call, &sets)).collect(),
            },
            field_traits,
            virtualizable_fields,
            virtualizable_arrays: image.virtualizable_arrays,
            folds,
            loops_at,
            dispatch_tables: image.dispatch_tables,
            lookup_tables: image.lookup_tables.iter().map(lookup_table).collect(),
            portals: image.portals,
            codes: image.codes.iter().map(|&at| (&rest[at as usize..], OnceCell::new())).collect(),
            owners: RefCell::default(),
            frozen_places: RefCell::default(),
            frozen_place_numbers: RefCell::default(),
        }
    }

    #[inline]
    pub fn portal(&self, driver: u32) -> &Portal {
        self.portals[driver as usize].as_ref().expect("only a driver with a portal gets hot")
    }

    /// A driver's variables, with their kinds.
    pub fn slots(&self, driver: u32, variables: &[u64]) -> Slots {
        let kinds = self.portal(driver).variables.iter();
        kinds.zip(variables).map(|(&kind, &bits)| Slot::constant(kind, bits)).collect()
    }

    /// The hash of the greens among a driver's variables.
    #[inline]
    pub fn hash(&self, driver: u32, variables: &[u64]) -> u64 {
        let portal = self.portal(driver);
        let greens = &variables[..portal.greens as usize];
        if portal.string_greens.is_empty() {
            return protocol::hash(driver as usize, greens.iter().copied());
        }
        let mut keys = Words::from_slice(greens);
        for &index in &portal.string_greens {
            keys[index as usize] = heap::sample_string(greens[index as usize]);
        }
        protocol::hash(driver as usize, keys.iter().copied())
    }

    /// Whether a driver's variables start with these greens.
    #[inline]
    pub fn has_greens(&self, driver: u32, variables: &[u64], greens: &[Slot]) -> bool {
        let is_string = |index| self.portal(driver).string_greens.contains(&index);
        for (index, (green, &given)) in greens.iter().zip(variables).enumerate() {
            if green.bits != given
                && !(is_string(index as u32) && heap::are_equal_strings(green.bits, given))
            {
                return false;
            }
        }
        true
    }

    pub fn virtualizable_fields(&self, ty: TypeId) -> impl Iterator<Item = FieldId> {
        let has =
            move |&field: &FieldId| self.program.is_subtype(ty, self.program.fields[field].owner);
        self.virtualizable_fields.iter().copied().filter(has)
    }

    #[inline]
    pub fn function(&self, index: CodeIndex) -> &Function {
        let (bytes, function) = &self.codes[index as usize];
        function.get_or_init(|| {
            let code: Code = decode(&mut { *bytes });
            let mut owners = self.owners.borrow_mut();
            let first_place = owners.len() as u32;
            owners.extend(code.places.iter().map(|_| index));
            Function { literals: code.literals.iter().map(resolve).collect(), code, first_place }
        })
    }

    /// A number for a place that also says which of its values are [frozen](Slot::is_frozen). A
    /// bridge must know that to go on folding a loop over a constant list.
    #[inline]
    pub fn place_with_frozen(&self, number: u32, frozen: u64) -> u32 {
        if frozen == 0 {
            return number;
        }
        *self.frozen_place_numbers.borrow_mut().entry((number, frozen)).or_insert_with(|| {
            let mut places = self.frozen_places.borrow_mut();
            places.push((number, frozen));
            FIRST_FROZEN_PLACE + places.len() as u32 - 1
        })
    }

    /// Undoes [`Loaded::place_with_frozen`].
    #[inline]
    pub fn split_frozen(&self, number: u32) -> (u32, u64) {
        let index = number.checked_sub(FIRST_FROZEN_PLACE);
        index.map_or((number, 0), |index| self.frozen_places.borrow()[index as usize])
    }

    /// What the number in a snapshot stands for.
    #[inline]
    pub fn place(&self, number: u32) -> (&Function, &Place) {
        let (number, _) = self.split_frozen(number);
        let function = self.function(self.owners.borrow()[number as usize]);
        (function, &function.code.places[(number - function.first_place) as usize])
    }
}

fn call_info(call: Call, sets: &[Locations]) -> CallInfo {
    let Call { name, role, params, result, purity, can_invalidate, runs_portals, .. } = call;
    let export = export(call.export);
    let effects = Effects {
        purity,
        can_raise: export.flags & CAN_RAISE != 0,
        can_collect: call.can_collect || export.flags & CAN_COLLECT != 0,
        can_invalidate,
        runs_portals,
        shows_deaths: call.shows_deaths,
        reads: sets[call.reads as usize].clone(),
        writes: sets[call.writes as usize].clone(),
    };
    CallInfo { name, role, address: export.address, params, result, effects }
}
