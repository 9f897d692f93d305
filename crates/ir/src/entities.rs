//! Typed indices, printed as the text format spells them, and the operands made of them.

use keelback_abi::object::type_ids;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::Scalar;

/// Declares typed indices, each with the prefix that it prints with.
#[macro_export]
macro_rules! entity_ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        $crate::entity_impl!($name, $prefix);
    )*};
}

entity_ids! {
    /// An SSA variable of one function.
    Value "v";
    BlockId "b";
    FuncId "fn";
    /// A heap type. Its index is the type id in object headers.
    #[derive(Serialize, Deserialize)]
    TypeId "t";
    #[derive(Serialize, Deserialize)]
    FieldId "field";
    /// An object made at build time.
    ObjectId "obj";
    TableId "table";
    DriverId "driver";
    /// A function of the program's C code. See [`keelback_abi::c`].
    CFuncId "c";
    /// A place in the source.
    PosId "pos";
}

impl PosId {
    pub const UNKNOWN: PosId = PosId(0);
}

impl TypeId {
    pub const BYTES: TypeId = TypeId(type_ids::BYTES);
    pub const TEXT: TypeId = TypeId(type_ids::TEXT);
    pub const WORDS: TypeId = TypeId(type_ids::WORDS);
    pub const WEAK_REF: TypeId = TypeId(type_ids::WEAK_REF);
}

/// What a value is in a register. Booleans, characters, classes and raw pointers are `Int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Int,
    Float,
    /// Null, or a pointer to an object that the collector may move.
    Ref,
}

/// What a value is in memory. A store truncates, and a load extends by the sign given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Storage {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F64,
    Ref,
}

impl Storage {
    /// That of an integer of this width, if there is one.
    pub fn of_int(bits: i64, signed: bool) -> Option<Storage> {
        Some(match (bits, signed) {
            (8, true) => Storage::I8,
            (8, false) => Storage::U8,
            (16, true) => Storage::I16,
            (16, false) => Storage::U16,
            (32, true) => Storage::I32,
            (32, false) => Storage::U32,
            (64, _) => Storage::I64,
            _ => return None,
        })
    }

    pub fn kind(self) -> Kind {
        match self {
            Storage::F64 => Kind::Float,
            Storage::Ref => Kind::Ref,
            _ => Kind::Int,
        }
    }

    /// The operations, each with its second operand, that do to a value what [`Self::truncate`]
    /// does.
    pub fn truncation(self) -> SmallVec<[(Scalar, i64); 2]> {
        let spare = 64 - 8 * self.size() as i64;
        match self {
            Storage::I8 | Storage::I16 | Storage::I32 => {
                smallvec![(Scalar::IntShl, spare), (Scalar::IntShr, spare)]
            }
            Storage::U8 | Storage::U16 | Storage::U32 => {
                smallvec![(Scalar::IntAnd, self.truncate(u64::MAX).cast_signed())]
            }
            Storage::I64 | Storage::F64 | Storage::Ref => smallvec![],
        }
    }

    /// What a load gives after these bits are stored.
    pub fn truncate(self, bits: u64) -> u64 {
        let spare = 64 - 8 * self.size();
        match self {
            Storage::I8 | Storage::I16 | Storage::I32 => {
                ((bits << spare).cast_signed() >> spare).cast_unsigned()
            }
            _ => bits << spare >> spare,
        }
    }

    pub fn size(self) -> usize {
        match self {
            Storage::I8 | Storage::U8 => 1,
            Storage::I16 | Storage::U16 => 2,
            Storage::I32 | Storage::U32 => 4,
            Storage::I64 | Storage::F64 | Storage::Ref => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operand {
    Var(Value),
    Int(i64),
    /// The bits of a float, so that `0.0` differs from `-0.0` and a NaN equals itself.
    Float(u64),
    Null,
    Object(ObjectId),
}

impl Operand {
    pub fn float(value: f64) -> Operand {
        Operand::Float(value.to_bits())
    }

    pub fn zero(kind: Kind) -> Operand {
        match kind {
            Kind::Int => Operand::Int(0),
            Kind::Float => Operand::Float(0),
            Kind::Ref => Operand::Null,
        }
    }

    pub fn int(self) -> Option<i64> {
        match self {
            Operand::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn var(self) -> Option<Value> {
        match self {
            Operand::Var(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Var(value)
    }
}
