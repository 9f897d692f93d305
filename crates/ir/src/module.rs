//! A whole program: functions, heap types, prebuilt objects and tables.

use std::sync::Arc;

use crate::*;

#[derive(Clone, Debug)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    /// The types that extend a type follow it directly, in preorder.
    pub types: PrimaryMap<TypeId, Type>,
    pub fields: PrimaryMap<FieldId, Field>,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub tables: PrimaryMap<TableId, Table>,
    pub drivers: PrimaryMap<DriverId, Driver>,
    pub positions: PrimaryMap<PosId, Position>,
    /// Takes nothing and returns the exit status. If it raises, the program stops loudly.
    pub entry: Option<FuncId>,
    /// The exception for functions with [`Attributes::overflow_raises`].
    pub stack_overflow: Option<ObjectId>,
    /// Set by `jitgen`. Only a program that has it links the JIT.
    pub jit: Option<JitImage>,
    pub c: CCode,
}

/// The C that a program brings or calls. See [`keelback_abi::c`].
#[derive(Clone, Debug, Default)]
pub struct CCode {
    /// What C may call. Each takes an address, returns nothing and never raises.
    pub callbacks: Vec<FuncId>,
    /// Relocatable ELF files, which like the arguments are opaque and not part of the text format.
    pub objects: Vec<Vec<u8>>,
    pub linker_arguments: Vec<std::ffi::OsString>,
}

/// What the JIT needs at run time. The blob holds type ids and field offsets, so from here on no
/// pass may renumber types, nor add, drop or resize a field. Traces may make objects of any type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JitImage {
    /// Opaque to the compiler.
    pub blob: Vec<u8>,
    /// What the blob refers to, by position. A pass that renumbers them updates this list.
    pub exports: Vec<Export>,
    /// The fields to which traces may store any value. They may read every field.
    pub stored_fields: Vec<FieldId>,
    /// Likewise, the array types.
    pub stored_arrays: Vec<TypeId>,
    /// The blob names positions below this one, so they keep their ids.
    pub positions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Export {
    /// It keeps its signature, and may be called with any arguments.
    Function(FuncId),
    Native(Native),
    C(CFuncId),
    /// It stays, and escapes.
    Object(ObjectId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// For people, as in the report of an uncaught exception; not unique.
    pub name: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Struct {
        base: Option<TypeId>,
        /// One past the last type that extends this one.
        end: u32,
        /// Its own fields, without the base's.
        fields: Vec<FieldId>,
        /// Called with the object once it is unreachable. It returns nothing and never raises.
        finalizer: Option<FuncId>,
    },
    Array {
        item: Storage,
        /// Items are stored only while the array is made, before any is read.
        immutable: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub owner: TypeId,
    pub storage: Storage,
    pub hints: FieldHints,
}

/// The program's word about a field, which only the JIT takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldHints {
    pub mutability: Mutability,
    /// `[*]` in `_immutable_fields_`: the field holds an array whose items never change.
    pub immutable_items: bool,
    /// Named in `_virtualizable_`.
    pub virtualizable: bool,
    /// Named in `_virtualizable_` with `[*]`: the field holds an array.
    pub virtualizable_items: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mutability {
    #[default]
    Mutable,
    Immutable,
    /// Changes so rarely that a change may invalidate compiled code.
    QuasiImmutable,
}

/// An object made at build time. It never moves or dies, and the program may change it.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub ty: TypeId,
    pub contents: Contents,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// The fields that are not listed are zero.
    Fields(Vec<(FieldId, Operand)>),
    Items(Vec<Operand>),
    /// The items of an array of `u8`.
    Bytes(Vec<u8>),
}

/// Constant data for each key from `first` on. Keys are type ids or the numbers of constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub first: i64,
    pub entries: Entries,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entries {
    /// For `Lookup`: at least one, all of one kind.
    Constants(Vec<Operand>),
    /// For `Dispatch`: at least one function, all with the same parameters and result.
    Functions(Vec<Option<FuncId>>),
}

/// A `JitDriver`. Each callback takes the greens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Driver {
    pub name: String,
    pub greens: Vec<String>,
    /// `None` for `reds='auto'`.
    pub reds: Option<Vec<String>>,
    /// An index into the reds.
    pub virtualizable: Option<usize>,
    pub is_recursive: bool,
    /// Returns a string of either type.
    pub get_printable_location: Option<FuncId>,
    /// Returns a boolean.
    pub should_unroll_one_iteration: Option<FuncId>,
    /// Returns a boolean.
    pub can_never_inline: Option<FuncId>,
    /// Takes the declared reds after the greens, and returns a boolean.
    pub confirm_enter_jit: Option<FuncId>,
    /// The indices of the greens that are strings, and so are compared by value.
    pub string_greens: Vec<usize>,
}

impl Driver {
    pub fn callbacks(&self) -> impl Iterator<Item = FuncId> {
        let callbacks = [
            self.get_printable_location,
            self.should_unroll_one_iteration,
            self.can_never_inline,
            self.confirm_enter_jit,
        ];
        callbacks.into_iter().flatten()
    }

    pub fn callbacks_mut(&mut self) -> impl Iterator<Item = &mut FuncId> {
        let callbacks = [
            &mut self.get_printable_location,
            &mut self.should_unroll_one_iteration,
            &mut self.can_never_inline,
            &mut self.confirm_enter_jit,
        ];
        callbacks.into_iter().flatten()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: Arc<str>,
    pub function: Arc<str>,
    /// From 1; 0 in code that has no source of the user's, which tracebacks leave out.
    pub line: u32,
    /// In bytes, from 0.
    pub column: u32,
    /// The call that this code was inlined at.
    pub inlined_at: Option<PosId>,
}

impl Default for Module {
    /// A module with the runtime's own types and nothing else.
    fn default() -> Module {
        let mut module = Module {
            functions: PrimaryMap::new(),
            types: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            objects: PrimaryMap::new(),
            tables: PrimaryMap::new(),
            drivers: PrimaryMap::new(),
            positions: PrimaryMap::new(),
            entry: None,
            stack_overflow: None,
            jit: None,
            c: CCode::default(),
        };
        module.add_struct("nothing".into(), None);
        module.add_array("bytes".into(), Storage::U8, true);
        module.add_array("text".into(), Storage::U32, true);
        module.add_array("words".into(), Storage::I64, true);
        module.add_struct("weakref".into(), None);
        let (file, function) = ("".into(), "".into());
        module.positions.push(Position { file, function, line: 0, column: 0, inlined_at: None });
        module
    }
}

impl Module {
    /// Adds a struct with no fields of its own. Only its base's descendants may lie between them.
    pub fn add_struct(&mut self, name: String, base: Option<TypeId>) -> TypeId {
        let end = self.types.len() as u32 + 1;
        let mut ancestor = base;
        while let Some(Shape::Struct { base, end: ancestor_end, .. }) =
            ancestor.map(|ty| &mut self.types[ty].shape)
        {
            *ancestor_end = end;
            ancestor = *base;
        }
        let shape = Shape::Struct { base, end, fields: Vec::new(), finalizer: None };
        self.types.push(Type { name, shape })
    }

    pub fn add_array(&mut self, name: String, item: Storage, immutable: bool) -> TypeId {
        self.types.push(Type { name, shape: Shape::Array { item, immutable } })
    }

    pub fn add_field(&mut self, field: Field) -> FieldId {
        let owner = field.owner;
        let id = self.fields.push(field);
        match &mut self.types[owner].shape {
            Shape::Struct { fields, .. } => fields.push(id),
            Shape::Array { .. } => panic!("{owner} is an array and cannot have fields"),
        }
        id
    }

    /// The ids of a type and of all that extend it.
    pub fn subtypes(&self, ty: TypeId) -> std::ops::Range<u32> {
        match self.types[ty].shape {
            Shape::Struct { end, .. } => ty.as_u32()..end,
            Shape::Array { .. } => ty.as_u32()..ty.as_u32() + 1,
        }
    }

    /// The storage of an array type's items.
    pub fn item_storage(&self, ty: TypeId) -> Storage {
        match self.types[ty].shape {
            Shape::Array { item, .. } => item,
            Shape::Struct { .. } => panic!("{ty} is not an array"),
        }
    }
}
