//! The tables of `abi`'s `program.rs` and `jit.rs`.

use std::mem::offset_of;

use keelback_abi::jit;
use keelback_abi::object::WORD;
use keelback_abi::program::{self as abi, Name, PROGRAM_SYMBOL, TypeInfo};
use keelback_ir::{self as ir, Export, JitImage, PosId};
use rustc_hash::FxHashMap;

use super::{Data, Target};
use crate::explicit::Program;
use crate::lir::{Operand, Storage, Symbol};

/// Writes the named integer fields of a `#[repr(C)]` struct.
macro_rules! write_fields {
    ($data:expr, $at:expr, $value:ident: $type:ty, $($($field:ident).+),*) => {$(
        let offset = offset_of!($type, $($field).+);
        $data.set_int($at + offset, size_of_val(&$value.$($field).+), $value.$($field).+);
    )*};
}

#[derive(Default)]
struct Names<'a> {
    text: String,
    known: FxHashMap<&'a str, Name>,
}

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str) -> Name {
        *self.known.entry(name).or_insert_with(|| {
            let start = self.text.len() as u32;
            self.text.push_str(name);
            Name { start, length: name.len() as u32 }
        })
    }
}

impl Data {
    pub(super) fn describe(&mut self, program: &Program) {
        let module = program.module;
        let root = self.reserve(size_of::<abi::Program>());
        self.symbols.push((PROGRAM_SYMBOL, root));
        macro_rules! field {
            ($name:ident) => {
                root + offset_of!(abi::Program, $name)
            };
        }
        self.point(field!(entry), Symbol::Function(program.entry));
        self.set_span(field!(code), [Target::CodeStart, Target::CodeEnd]);
        self.set_span(field!(sites), [Target::SitesStart, Target::SitesEnd]);

        let (infos, ref_offsets) = program.layout.type_table(module);
        self.add_table(field!(types), &infos, |data, at, info| {
            write_fields!(data, at, info: TypeInfo, size, first_ref, ref_count, item_size);
            write_fields!(data, at, info: TypeInfo, items_are_refs, has_finalizer);
        });
        self.add_table(field!(ref_offsets), &ref_offsets, |data, at, &offset| {
            data.set_int(at, size_of_val(&offset), offset);
        });
        let finalizers: Vec<_> = module.types.values().map(|ty| ty.finalizer()).collect();
        let start = self.add_span(field!(finalizers), finalizers.len() * WORD);
        for (index, finalizer) in finalizers.into_iter().enumerate() {
            finalizer.inspect(|&id| self.point(start + index * WORD, Symbol::Function(id)));
        }

        let mut names = Names::default();
        let type_names: Vec<_> = module.types.values().map(|ty| names.add(&ty.name)).collect();
        self.add_table(field!(type_names), &type_names, |data, at, name| {
            write_fields!(data, at, name: Name, start, length);
        });
        let positions = module.positions.values().map(|position| abi::Position {
            file: names.add(&position.file),
            function: names.add(&position.function),
            line: position.line,
            inlined_at: position.inlined_at.map_or(0, PosId::as_u32),
        });
        self.add_table(field!(positions), &positions.collect::<Vec<_>>(), |data, at, position| {
            write_fields!(data, at, position: abi::Position, file.start, file.length, line);
            write_fields!(data, at, position: abi::Position, function.start, function.length);
            write_fields!(data, at, position: abi::Position, inlined_at);
        });
        let start = self.add_span(field!(names), names.text.len());
        self.set_bytes(start, names.text.as_bytes());

        let callbacks = self.reserve(module.c.callbacks.len() * WORD);
        self.symbols.push((keelback_abi::c::CALLBACKS_SYMBOL, callbacks));
        for (index, &callback) in module.c.callbacks.iter().enumerate() {
            self.point(callbacks + index * WORD, Symbol::Function(callback));
        }
        if let Some(image) = &module.jit {
            self.add_jit_image(program, image);
        }
    }

    fn add_jit_image(&mut self, program: &Program, image: &JitImage) {
        let blob = self.reserve(WORD + image.blob.len());
        self.set_int(blob, WORD, image.blob.len() as u64);
        self.set_bytes(blob + WORD, &image.blob);
        let exports = self.reserve(image.exports.len() * size_of::<jit::Export>());
        self.symbols.extend([(jit::BLOB_SYMBOL, blob), (jit::EXPORTS_SYMBOL, exports)]);
        for (index, &export) in image.exports.iter().enumerate() {
            let (address, can_raise, can_collect) = match export {
                Export::Function(id) => {
                    let effects = program.effects.function(id);
                    (Operand::Symbol(Symbol::Function(id)), effects.can_raise, effects.can_collect)
                }
                Export::Native(native) => {
                    let symbol = Symbol::Runtime(native.info().symbol);
                    (Operand::Symbol(symbol), false, native.info().effect.can_collect())
                }
                Export::C(id) => (Operand::Symbol(Symbol::C(id)), false, false),
                Export::Object(id) => {
                    (program.addresses.constant(ir::Operand::Object(id)), false, false)
                }
            };
            let flags = (usize::from(can_raise) * jit::CAN_RAISE)
                | (usize::from(can_collect) * jit::CAN_COLLECT);
            let at = exports + index * size_of::<jit::Export>();
            self.set(at + offset_of!(jit::Export, address), Storage::I64, address);
            self.set_int(at + offset_of!(jit::Export, flags), WORD, flags as u64);
        }
    }

    fn point(&mut self, at: usize, symbol: Symbol) {
        self.pointers.push((at, Target::Symbol(symbol)));
    }

    fn set_span(&mut self, span: usize, [start, end]: [Target; 2]) {
        self.pointers.extend([(span, start), (span + WORD, end)]);
    }

    /// Makes room for what a span holds, and gives its offset.
    fn add_span(&mut self, span: usize, size: usize) -> usize {
        let start = self.reserve(size);
        self.set_span(
            span,
            [start, start + size].map(|at| Target::Symbol(Symbol::Data(at as u32))),
        );
        start
    }

    fn add_table<T>(&mut self, span: usize, items: &[T], write: impl Fn(&mut Data, usize, &T)) {
        let start = self.add_span(span, size_of_val(items));
        for (index, item) in items.iter().enumerate() {
            write(self, start + index * size_of::<T>(), item);
        }
    }
}
