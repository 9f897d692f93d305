//! How each kind of entity and constant is spelled, in both directions.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::tokens::{Cursor, Key, Token, is_name_byte};
use super::{KINDS, ParseError, STORAGES, meaning, spelling};
use crate::*;

/// The printed names of a module's entities.
pub struct Names {
    functions: Vec<String>,
    types: Vec<String>,
    pub fields: Vec<(TypeId, String)>,
    drivers: Vec<String>,
}

impl Names {
    pub fn of(module: &Module) -> Names {
        let owners = module.fields.values().map(|field| field.owner);
        let fields = module.fields.values().map(|field| (field.owner.as_u32(), &*field.name));
        Names {
            functions: distinct(module.functions.values().map(|it| (0, &*it.name)), true),
            types: distinct(module.types.values().map(|it| (0, &*it.name)), false),
            fields: owners.zip(distinct(fields, false)).collect(),
            drivers: distinct(module.drivers.values().map(|it| (0, &*it.name)), false),
        }
    }
}

/// Spells names so that no two with the same owner look alike.
fn distinct<'a>(names: impl Iterator<Item = (u32, &'a str)>, dotted: bool) -> Vec<String> {
    let mut copies = FxHashMap::default();
    let spell = |(owner, name): (u32, &'a str)| {
        let plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| is_name_byte(byte) || dotted && byte == b'.');
        let text = if plain { name.to_string() } else { quote(name) };
        match *copies.entry((owner, name)).and_modify(|copy| *copy += 1).or_insert(0) {
            0 => text,
            copy => format!("{text}'{copy}"),
        }
    };
    names.map(spell).collect()
}

pub fn quote(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", text.as_ref().escape_ascii())
}

/// What the names in a text mean.
#[derive(Default)]
pub struct Scope {
    pub functions: FxHashMap<Key, FuncId>,
    pub types: FxHashMap<Key, TypeId>,
    pub fields: FxHashMap<(TypeId, Key), FieldId>,
    pub objects: FxHashMap<Key, ObjectId>,
    pub tables: FxHashMap<Key, TableId>,
    pub drivers: FxHashMap<Key, DriverId>,
    pub positions: FxHashMap<Key, PosId>,
}

/// Something that is spelled the same throughout a module.
pub trait Immediate: Sized {
    fn write(self, names: &Names, out: &mut String);
    fn read(line: &mut Line) -> Result<Self, ParseError>;
}

pub fn find<T: Copy>(
    line: &mut Line,
    what: &str,
    known: &FxHashMap<Key, T>,
) -> Result<T, ParseError> {
    let key = line.key()?;
    known.get(&key).copied().ok_or_else(|| line.error(format!("unknown {what} `{}`", key.0)))
}

macro_rules! entities {
    ($($type:ty, $what:literal, $sigil:literal, $scope:ident, |$id:ident, $names:pat_param| $text:expr;)*) => {$(
        impl Immediate for $type {
            fn write(self, $names: &Names, out: &mut String) {
                let $id = self;
                _ = write!(out, "{}{}", $sigil, $text);
            }

            fn read(line: &mut Line) -> Result<Self, ParseError> {
                $sigil.chars().try_for_each(|sigil| line.expect(sigil))?;
                find(line, $what, &line.scope.$scope)
            }
        }
    )*};
}

entities! {
    FuncId, "function", "@", functions, |id, names| names.functions[id.index()];
    TypeId, "type", "", types, |id, names| names.types[id.index()];
    DriverId, "driver", "", drivers, |id, names| names.drivers[id.index()];
    ObjectId, "object", "$", objects, |id, _| id;
    TableId, "table", "#", tables, |id, _| id;
    PosId, "position", "", positions, |id, _| id;
}

macro_rules! words {
    ($($type:ty, $what:literal, $write:expr, $read:expr;)*) => {$(
        impl Immediate for $type {
            fn write(self, _: &Names, out: &mut String) {
                let write: fn($type) -> &'static str = $write;
                out.push_str(write(self));
            }

            fn read(line: &mut Line) -> Result<Self, ParseError> {
                line.take_word($read).map_or_else(|| line.expected($what), Ok)
            }
        }
    )*};
}

words! {
    Failure, "a failure", Failure::name, Failure::named;
    Hint, "a hint", Hint::name, Hint::named;
    Native, "a native function", |native| native.info().name, Native::named;
    Kind, "a kind", |kind| spelling(KINDS, kind).unwrap_or_default(), |word| meaning(KINDS, word);
    Storage, "a storage", |it| spelling(STORAGES, it).unwrap_or_default(), |word| meaning(STORAGES, word);
}

impl Immediate for FieldId {
    fn write(self, names: &Names, out: &mut String) {
        let (owner, name) = &names.fields[self.index()];
        owner.write(names, out);
        _ = write!(out, ".{name}");
    }

    fn read(line: &mut Line) -> Result<Self, ParseError> {
        let owner = line.read()?;
        line.expect('.')?;
        let key = (owner, line.key()?);
        let field = line.scope.fields.get(&key).copied();
        field.ok_or_else(|| line.error(format!("unknown field `{}`", key.1.0)))
    }
}

impl Immediate for Export {
    fn write(self, names: &Names, out: &mut String) {
        match self {
            Export::Function(function) => function.write(names, out),
            Export::Native(native) => native.write(names, out),
            Export::C(function) => function.write(names, out),
            Export::Object(object) => object.write(names, out),
        }
    }

    fn read(line: &mut Line) -> Result<Self, ParseError> {
        match line.tokens {
            [Token::Mark('@'), ..] => line.read().map(Export::Function),
            [Token::Mark('$'), ..] => line.read().map(Export::Object),
            [Token::Int(_), ..] => line.read().map(Export::C),
            _ => line.read().map(Export::Native),
        }
    }
}

impl Immediate for CFuncId {
    fn write(self, names: &Names, out: &mut String) {
        i64::from(self.as_u32()).write(names, out);
    }

    fn read(line: &mut Line) -> Result<Self, ParseError> {
        let number = u16::try_from(line.read::<i64>()?);
        number.map(|it| CFuncId::from_u32(it.into())).or_else(|_| line.expected("a C function"))
    }
}

impl Immediate for i64 {
    fn write(self, _: &Names, out: &mut String) {
        _ = write!(out, "{self}");
    }

    fn read(line: &mut Line) -> Result<Self, ParseError> {
        if line.eat('&') {
            return Ok(line.read::<TypeId>()?.as_u32().into());
        }
        let int = line.take(|token| if let Token::Int(int) = token { Some(*int) } else { None });
        int.map_or_else(|| line.expected("an integer"), Ok)
    }
}

/// Reads constants only: variables belong to a function.
impl Immediate for Operand {
    fn write(self, names: &Names, out: &mut String) {
        match self {
            Operand::Var(value) => _ = write!(out, "{value}"),
            Operand::Int(int) => int.write(names, out),
            Operand::Float(bits) if f64::from_bits(bits).is_finite() => {
                _ = write!(out, "{:?}", f64::from_bits(bits));
            }
            Operand::Float(bits) => _ = write!(out, "0f{bits:x}"),
            Operand::Null => out.push_str("null"),
            Operand::Object(object) => object.write(names, out),
        }
    }

    fn read(line: &mut Line) -> Result<Self, ParseError> {
        match line.tokens {
            [Token::Mark('$'), ..] => line.read().map(Operand::Object),
            [Token::Int(_) | Token::Mark('&'), ..] => line.read().map(Operand::Int),
            [Token::Float(bits), rest @ ..] => {
                line.tokens = rest;
                Ok(Operand::Float(*bits))
            }
            _ => line
                .one_of(&[("null", Operand::Null)])
                .map_or_else(|| line.expected("a constant"), Ok),
        }
    }
}

pub type Line<'a> = Cursor<'a, &'a Scope>;

impl Line<'_> {
    /// `word(items)`, which may be left out.
    pub fn group<T: Immediate>(&mut self, word: &str) -> Result<Vec<T>, ParseError> {
        if self.eat_word(word) && self.eat('(') {
            self.list(')', Line::read)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn read<T: Immediate>(&mut self) -> Result<T, ParseError> {
        T::read(self)
    }
}
