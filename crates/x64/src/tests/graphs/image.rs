//! A module's data as traces see it: its types, prebuilt objects, tables and native functions.

use std::cell::Cell;

use keelback_abi::heap::flags;
use keelback_abi::object::{LENGTH_OFFSET, array_size};
use keelback_gc::{Ref, Types};
use keelback_ir::{self as ir, Contents, Layout, Module, Native, ObjectId, Operand, TableId};
use keelback_trace::*;

use super::OUTPUT;
use crate::tests::world::{item, store};

pub struct Image {
    /// A native function's `CallId` is its place in `Native::ALL`.
    pub program: Program,
    objects: PrimaryMap<ObjectId, Vec<u64>>,
    tables: PrimaryMap<TableId, Vec<u64>>,
}

impl Image {
    pub fn of(module: &Module, argument_count: usize) -> Image {
        ARGUMENT_COUNT.set(argument_count);
        let layout = Layout::of(module);
        let mut image = Image {
            program: program(module, &layout),
            objects: PrimaryMap::new(),
            tables: PrimaryMap::new(),
        };
        let items = |contents: &Contents| match contents {
            Contents::Fields(_) => None,
            Contents::Items(items) => Some(items.clone()),
            Contents::Bytes(bytes) => {
                Some(bytes.iter().map(|&byte| Operand::Int(byte.into())).collect())
            }
        };
        for ir::Object { ty, contents } in module.objects.values() {
            let size = items(contents)
                .and_then(|items| array_size(module.item_storage(*ty).size(), items.len()));
            image.objects.push(vec![0; size.unwrap_or(layout.size(*ty) as usize) / 8]);
        }
        for (id, ir::Object { ty, contents }) in &module.objects {
            let object = image.objects[id].as_mut_ptr() as u64;
            store(object, Storage::I64, ty.index() as u64 | u64::from(flags::PREBUILT) << 32);
            if let Contents::Fields(fields) = contents {
                for &(field, value) in fields {
                    let address = object + u64::from(layout.offset(field));
                    store(address, module.fields[field].storage, image.constant(value).bits);
                }
            }
            for (index, value) in (0..).zip(items(contents).unwrap_or_default()) {
                let storage = module.item_storage(*ty);
                store(item(object, index, storage), storage, image.constant(value).bits);
                store(object + LENGTH_OFFSET as u64, Storage::I64, index + 1);
            }
        }
        for table in module.tables.values() {
            let words = table.constants().iter().map(|&entry| image.constant(entry).bits).collect();
            image.tables.push(words);
        }
        image
    }

    pub fn constant(&self, operand: Operand) -> Constant {
        let (kind, bits) = match operand {
            Operand::Int(value) => (Kind::Int, value as u64),
            Operand::Float(bits) => (Kind::Float, bits),
            Operand::Null => (Kind::Ref, 0),
            Operand::Object(object) => (Kind::Ref, self.objects[object].as_ptr() as u64),
            Operand::Var(value) => unreachable!("{value} is no constant"),
        };
        Constant { kind, bits }
    }

    pub fn table(&self, table: TableId) -> *const u64 {
        self.tables[table].as_ptr()
    }

    pub fn types(&self, module: &Module) -> Types {
        let (infos, offsets) = Layout::of(module).type_table(module);
        Types::leak(infos, offsets)
    }
}

fn program(module: &Module, layout: &Layout) -> Program {
    let types = module.types.iter().map(|(id, ty)| TypeInfo {
        name: ty.name.clone(),
        end: module.subtypes(id).end,
        shape: match ty.shape {
            ir::Shape::Struct { .. } => Shape::Struct { size: layout.size(id) },
            ir::Shape::Array { item, immutable } => Shape::Array { item, immutable },
        },
    });
    let fields = module.fields.iter().map(|(id, field)| FieldInfo {
        name: field.name.clone(),
        owner: field.owner,
        offset: layout.offset(id),
        storage: field.storage,
        immutable: false,
    });
    let calls = Native::ALL.iter().map(|&native| CallInfo {
        name: native.info().name.into(),
        role: String::new(),
        address: address_of(native),
        params: native.info().params.iter().filter_map(|&ty| Kind::of_native(ty)).collect(),
        result: Kind::of_native(native.info().result),
        effects: Effects { can_collect: native.info().effect.can_collect(), ..Effects::default() },
    });
    Program { types: types.collect(), fields: fields.collect(), calls: calls.collect() }
}

thread_local!(static ARGUMENT_COUNT: Cell<usize> = const { Cell::new(0) });

extern "C" fn argument_count() -> usize {
    ARGUMENT_COUNT.get()
}

extern "C" fn stdout_write(bytes: Ref) -> usize {
    OUTPUT.with_borrow_mut(|output| output.extend(unsafe { bytes.items::<u8>() }));
    0
}

macro_rules! addresses {
    ($($name:ident($($param:ident),*) -> $result:ident, $effect:ident;)*) => {
        fn symbol_of(native: Native) -> *const u8 {
            match native {$(
                Native::$name => {
                    unsafe extern "C" {
                        #[link_name = concat!("kb_", stringify!($name))]
                        static SYMBOL: u8;
                    }
                    &raw const SYMBOL
                })*
                // No random program is an extension module.
                _ => std::ptr::null(),
            }
        }
    };
}

keelback_abi::with_natives!(addresses);

fn address_of(native: Native) -> usize {
    match native {
        Native::argument_count => argument_count as *const () as usize,
        Native::stdout_write => stdout_write as *const () as usize,
        _ => symbol_of(native) as usize,
    }
}
