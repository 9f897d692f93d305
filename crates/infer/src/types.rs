//! What inference knows about a value, and the tables that types refer to.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use indexmap::IndexSet;
use keelback_host::{Handle, Name, Value};
use rustc_hash::FxBuildHasher;

use crate::instances::{Origin, Site};
use crate::{ClassId, InstanceId};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

ids!(ConstId, TupleId, SetId, MethodId, BodiesId, CellId, RecordId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub shape: Shape,
    /// Whether it may also be `None`.
    pub nullable: bool,
    pub constant: Option<ConstId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// No value, or with `nullable` just `None`.
    Never,
    /// The result of an error that has been reported.
    Poison,
    Bool,
    Int(Int),
    Float,
    /// In Python 3, a float or an int of up to 48 bits, which hides in a NaN.
    Number,
    /// A string of exactly one item.
    Char(Alphabet),
    Str(Alphabet),
    Tuple(TupleId),
    /// The cell holds the items' type. Lists that meet share it. It may also be a tuple whose
    /// length varies, which never meets a list.
    List(CellId),
    Record(RecordId),
    /// An instance of the class or of a subclass. The class may be a union of unrelated ones.
    Instance(ClassId),
    /// One of these classes.
    Classes(SetId),
    /// One of these functions or frozen objects.
    Constants(SetId),
    /// A method bound to a receiver, which is all that exists of it at run time.
    Method(MethodId),
    /// A generator of one of these functions.
    Generator(BodiesId),
    WeakRef(CellId),
    Erased,
    /// An address outside the heap. The frozen object says what lies there.
    Pointer(Handle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u8,
    pub signed: bool,
    /// Not negative unless arithmetic has wrapped. Good for choosing code, never for safety.
    pub natural: bool,
    /// In Python 3, it has met a bool, and so might print as one.
    pub may_be_bool: bool,
    /// A Python 3 `int` that needs an unsigned word, such as a 64-bit mask. It must not wrap.
    pub is_wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alphabet {
    Bytes,
    Text,
}

impl Shape {
    pub fn is_numeric(self) -> bool {
        matches!(self, Shape::Bool | Shape::Int(_) | Shape::Float | Shape::Number)
    }

    pub fn may_be_bool(self) -> bool {
        self == Shape::Bool || self.is_blurred()
    }

    /// In Python 3, a bool on some paths and an int on others.
    pub fn is_blurred(self) -> bool {
        matches!(self, Shape::Int(Int { may_be_bool: true, .. }))
    }
}

impl Int {
    pub const WORD: Int =
        Int { bits: 64, signed: true, natural: false, may_be_bool: false, is_wide: false };

    pub const fn sized(bits: u8, signed: bool) -> Int {
        Int { bits, signed, natural: !signed, may_be_bool: false, is_wide: false }
    }

    /// Whether its arithmetic wraps even in Python 3, as that of `r_uint` does.
    pub fn wraps(self) -> bool {
        !self.signed && self.bits >= 32 && !self.is_wide
    }

    pub fn is_unsigned_word(self) -> bool {
        self.bits == 64 && !self.signed
    }
}

impl Type {
    pub const NEVER: Type = Type::of(Shape::Never);
    pub const POISON: Type = Type::of(Shape::Poison);
    pub const NONE: Type = Type { shape: Shape::Never, nullable: true, constant: Some(ConstId(0)) };
    pub const BOOL: Type = Type::of(Shape::Bool);
    pub const INT: Type = Type::int(false);
    pub const NATURAL: Type = Type::int(true);
    pub const UINT: Type = Type::of(Shape::Int(Int::sized(64, false)));
    pub const FLOAT: Type = Type::of(Shape::Float);

    pub const fn of(shape: Shape) -> Type {
        Type { shape, nullable: false, constant: None }
    }

    pub const fn int(natural: bool) -> Type {
        Type::of(Shape::Int(Int { natural, ..Int::WORD }))
    }

    pub fn is_never(self) -> bool {
        self == Type::NEVER
    }

    pub fn is_natural(self) -> bool {
        matches!(self.shape, Shape::Bool | Shape::Int(Int { natural: true, .. }))
    }

    pub fn is_integer(self) -> bool {
        !self.nullable && matches!(self.shape, Shape::Bool | Shape::Int(_))
    }

    /// A plain `int`, which a float may not hold exactly.
    pub fn is_word(self) -> bool {
        !self.nullable && matches!(self.shape, Shape::Int(Int { bits: 64, signed: true, .. }))
    }

    pub fn is_number(self) -> bool {
        !self.nullable && self.shape.is_numeric()
    }

    /// A number or `None`, which needs a box.
    pub fn is_optional_number(self) -> bool {
        self.nullable && self.shape.is_numeric()
    }

    pub fn alphabet(self) -> Option<Alphabet> {
        match self.shape {
            Shape::Char(alphabet) | Shape::Str(alphabet) => Some(alphabet),
            _ => None,
        }
    }
}

/// A place where types meet: an attribute, the items of a list, the result of a function.
#[derive(Debug)]
pub struct Cell {
    pub(crate) parent: CellId,
    pub(crate) ty: Type,
    /// Where its type first came from.
    pub(crate) origin: Option<Origin>,
    pub(crate) watchers: Vec<Site>,
    pub(crate) contract: Option<crate::contracts::Standing>,
    /// For a list: it is a tuple whose length is known only at run time.
    pub is_tuple: bool,
    /// For a list: something changes its length.
    pub resized: bool,
    pub(crate) resized_at: Option<Origin>,
    /// For a list: something changes an item after it was made. For a slot: it is assigned.
    pub mutated: bool,
}

#[derive(Debug)]
pub struct Record {
    pub(crate) parent: RecordId,
    pub kind: Name,
    pub slots: BTreeMap<Name, CellId>,
}

type Interner<T> = IndexSet<T, FxBuildHasher>;

#[derive(Debug)]
pub struct Types {
    constants: Interner<Value>,
    tuples: Interner<Rc<[Type]>>,
    sets: Interner<Rc<[Handle]>>,
    methods: Interner<(Type, Name)>,
    bodies: Interner<Rc<[InstanceId]>>,
    pub(crate) cells: PrimaryMap<CellId, Cell>,
    pub(crate) records: PrimaryMap<RecordId, Record>,
}

impl Default for Types {
    fn default() -> Types {
        Types {
            constants: Interner::from_iter([Value::None]),
            tuples: Interner::default(),
            sets: Interner::default(),
            methods: Interner::default(),
            bodies: Interner::default(),
            cells: PrimaryMap::new(),
            records: PrimaryMap::new(),
        }
    }
}

impl Types {
    pub fn constant(&self, ty: Type) -> Option<&Value> {
        ty.constant.map(|id| &self.constants[id.index()])
    }

    /// The object that is the type's one value.
    pub fn handle(&self, ty: Type) -> Option<Handle> {
        self.constant(ty)?.handle()
    }

    pub fn items(&self, tuple: TupleId) -> Rc<[Type]> {
        self.tuples[tuple.index()].clone()
    }

    pub fn members(&self, set: SetId) -> Rc<[Handle]> {
        self.sets[set.index()].clone()
    }

    pub fn bodies(&self, generator: BodiesId) -> Rc<[InstanceId]> {
        self.bodies[generator.index()].clone()
    }

    /// The receiver and the name.
    pub fn method(&self, method: MethodId) -> (Type, Name) {
        self.methods[method.index()].clone()
    }

    /// The one cell that stands for all that were merged with this one.
    pub fn root(&self, mut cell: CellId) -> CellId {
        while self.cells[cell].parent != cell {
            cell = self.cells[cell].parent;
        }
        cell
    }

    pub fn cell(&self, cell: CellId) -> &Cell {
        &self.cells[self.root(cell)]
    }

    pub fn held_by(&self, cell: CellId) -> Type {
        self.cell(cell).ty
    }

    pub fn root_record(&self, mut record: RecordId) -> RecordId {
        while self.records[record].parent != record {
            record = self.records[record].parent;
        }
        record
    }

    pub fn record(&self, record: RecordId) -> &Record {
        &self.records[self.root_record(record)]
    }

    pub(crate) fn cell_mut(&mut self, cell: CellId) -> &mut Cell {
        let root = self.root(cell);
        &mut self.cells[root]
    }

    pub(crate) fn new_cell(&mut self) -> CellId {
        let (parent, ty, watchers) = (self.cells.next_key(), Type::NEVER, Vec::new());
        self.cells.push(Cell {
            parent,
            ty,
            origin: None,
            watchers,
            contract: None,
            is_tuple: false,
            resized: false,
            resized_at: None,
            mutated: false,
        })
    }

    /// The cell for the items of a tuple whose length varies.
    pub(crate) fn new_tuple_cell(&mut self) -> CellId {
        let cell = self.new_cell();
        self.cells[cell].is_tuple = true;
        cell
    }

    pub fn is_long_tuple(&self, ty: Type) -> bool {
        matches!(ty.shape, Shape::List(items) if self.cell(items).is_tuple)
    }

    pub(crate) fn new_record(&mut self, kind: Name) -> RecordId {
        self.records.push(Record { parent: self.records.next_key(), kind, slots: BTreeMap::new() })
    }

    pub(crate) fn slot(&mut self, record: RecordId, name: &Name) -> CellId {
        let record = self.root_record(record);
        if let Some(&cell) = self.records[record].slots.get(name) {
            return cell;
        }
        let cell = self.new_cell();
        self.records[record].slots.insert(name.clone(), cell);
        cell
    }

    pub(crate) fn known(&mut self, shape: Shape, value: Value) -> Type {
        let constant = Some(ConstId::new(self.constants.insert_full(value).0));
        Type { shape, nullable: false, constant }
    }

    pub(crate) fn tuple(&mut self, items: Rc<[Type]>) -> Shape {
        Shape::Tuple(TupleId::new(self.tuples.insert_full(items).0))
    }

    pub(crate) fn generator(&mut self, mut bodies: Vec<InstanceId>) -> Shape {
        bodies.sort();
        bodies.dedup();
        Shape::Generator(BodiesId::new(self.bodies.insert_full(bodies.into()).0))
    }

    /// What a call of a generator function gives, which inference has seen.
    pub fn generator_of(&self, body: InstanceId) -> Type {
        let index = self.bodies.get_index_of(&[body][..]).expect("the function has been called");
        Type::of(Shape::Generator(BodiesId::new(index)))
    }

    pub(crate) fn bound_method(&mut self, receiver: Type, name: Name) -> Shape {
        Shape::Method(MethodId::new(self.methods.insert_full((receiver, name)).0))
    }

    /// One of the members, as classes or as constants.
    pub(crate) fn one_of(&mut self, shape: fn(SetId) -> Shape, mut members: Vec<Handle>) -> Type {
        members.sort();
        members.dedup();
        let only = match members[..] {
            [] => return Type::NEVER,
            [only] => Some(only),
            _ => None,
        };
        let shape = shape(SetId::new(self.sets.insert_full(members.into()).0));
        only.map_or(Type::of(shape), |only| self.known(shape, Value::Object(only)))
    }

    /// The type without `None`.
    pub(crate) fn not_none(&mut self, ty: Type) -> Type {
        match ty.shape {
            _ if !ty.nullable => ty,
            Shape::Classes(set) => self.one_of(Shape::Classes, self.members(set).to_vec()),
            Shape::Constants(set) => self.one_of(Shape::Constants, self.members(set).to_vec()),
            shape => Type::of(shape),
        }
    }

    /// The type without its constant, unless it has only one value anyway.
    pub(crate) fn not_constant(&mut self, ty: Type) -> Type {
        match ty.shape {
            Shape::Never | Shape::Classes(_) | Shape::Constants(_) => ty,
            Shape::Tuple(tuple) => {
                let items = self.items(tuple).iter().map(|&item| self.not_constant(item)).collect();
                Type { shape: self.tuple(items), constant: None, ..ty }
            }
            _ => Type { constant: None, ..ty },
        }
    }
}
