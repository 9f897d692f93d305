//! The layout and contents of prebuilt objects and tables.

use keelback_abi::heap::{self, flags};
use keelback_abi::object::{FLAGS_OFFSET, ITEMS_OFFSET, LENGTH_OFFSET, WORD};
use keelback_ir::{self as ir, Contents, Entries, Layout, Module, Object, ObjectId, TableId};

use super::Data;
use crate::Error;
use crate::explicit::Program;
use crate::lir::{Operand, PrimaryMap, Storage, Symbol};

/// Offsets into the data.
pub struct Addresses {
    objects: PrimaryMap<ObjectId, u32>,
    tables: PrimaryMap<TableId, (u32, Storage)>,
    end: usize,
}

impl Addresses {
    pub fn of(module: &Module, layout: &Layout) -> Result<Addresses, Error> {
        let mut end = 0;
        let mut take = |prefix: usize, size: usize| {
            let start = (end + prefix).next_multiple_of(WORD);
            end = start + size;
            start as u32
        };
        let tables = module.tables.values().map(|table| {
            let (storage, length) = table_shape(&table.entries);
            (take(0, storage.size() * length), storage)
        });
        let tables = tables.collect();
        let objects = module.objects.values().map(|object| match object.length() {
            None => take(0, layout.size(object.ty) as usize),
            Some(length) => {
                let items = module.item_storage(object.ty).size() * length;
                take(card_count(module, object), ITEMS_OFFSET + items)
            }
        });
        let objects = objects.collect();
        i32::try_from(end).map_err(|_| Error::TooLarge("prebuilt data"))?;
        Ok(Addresses { objects, tables, end })
    }

    pub fn constant(&self, constant: ir::Operand) -> Operand {
        match constant {
            ir::Operand::Int(value) => Operand::Int(value),
            ir::Operand::Float(bits) => Operand::Float(bits),
            ir::Operand::Null => Operand::Int(0),
            ir::Operand::Object(id) => Operand::Symbol(Symbol::Data(self.objects[id])),
            ir::Operand::Var(value) => unreachable!("{value} is not a constant"),
        }
    }

    /// Where the first entry is, and how each is stored.
    pub fn table(&self, table: TableId) -> (Symbol, Storage) {
        let (start, storage) = self.tables[table];
        (Symbol::Data(start), storage)
    }
}

fn table_shape(entries: &Entries) -> (Storage, usize) {
    match entries {
        Entries::Functions(functions) => (Storage::I64, functions.len()),
        Entries::Constants(constants) => {
            let is_byte = |constant: &ir::Operand| matches!(constant, ir::Operand::Int(0..=255));
            let storage = match constants[0] {
                ir::Operand::Float(_) => Storage::F64,
                _ if constants.iter().all(is_byte) => Storage::U8,
                _ => Storage::I64,
            };
            (storage, constants.len())
        }
    }
}

fn card_count(module: &Module, object: &Object) -> usize {
    let is_large = |length: &usize| *length > heap::max_inline_length(WORD);
    object
        .length()
        .filter(|length| is_large(length) && module.item_storage(object.ty) == Storage::Ref)
        .map_or(0, heap::card_count)
}

impl Data {
    pub(super) fn write_objects_and_tables(&mut self, program: &Program) {
        let Program { module, addresses, .. } = program;
        self.reserve(addresses.end);
        for (id, table) in &module.tables {
            let (start, storage) = addresses.tables[id];
            match &table.entries {
                Entries::Constants(constants) => {
                    let entries = constants.iter().map(|&entry| addresses.constant(entry));
                    self.set_items(start as usize, storage, entries);
                }
                Entries::Functions(functions) => {
                    let address = |id| Operand::Symbol(Symbol::Function(id));
                    let entries = functions.iter().map(|it| it.map_or(Operand::Int(0), address));
                    self.set_items(start as usize, storage, entries);
                }
            }
        }
        for (id, object) in &module.objects {
            self.write_object(program, addresses.objects[id] as usize, object);
        }
    }

    fn write_object(&mut self, program: &Program, at: usize, object: &Object) {
        let Program { module, addresses, layout, .. } = program;
        let cards = if card_count(module, object) == 0 { 0 } else { flags::HAS_CARDS };
        self.set_int(at, 4, object.ty.as_u32());
        self.set_int(at + FLAGS_OFFSET, 4, flags::PREBUILT | cards);
        if let Some(length) = object.length() {
            self.set_int(at + LENGTH_OFFSET, WORD, length as u64);
        }
        match &object.contents {
            Contents::Fields(fields) => {
                for &(field, value) in fields {
                    let at = at + layout.offset(field) as usize;
                    self.set(at, module.fields[field].storage, addresses.constant(value));
                }
            }
            Contents::Items(items) => {
                let items = items.iter().map(|&item| addresses.constant(item));
                self.set_items(at + ITEMS_OFFSET, module.item_storage(object.ty), items);
            }
            Contents::Bytes(bytes) => self.set_bytes(at + ITEMS_OFFSET, bytes),
        }
    }

    fn set_items(&mut self, start: usize, storage: Storage, items: impl Iterator<Item = Operand>) {
        for (index, item) in items.enumerate() {
            self.set(start + index * storage.size(), storage, item);
        }
    }
}
