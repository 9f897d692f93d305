//! Writing machine code and data as a relocatable ELF file.

use std::convert::Infallible;

use gimli::write::{RelocationTarget, Sections};
use keelback_abi::state::STATE_SYMBOL;
use keelback_ir::{PosId, PrimaryMap};
use object::write::{self, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use crate::data::{self, Data, Target};
use crate::dwarf::{self, DebugInfo};
use crate::explicit::Program;
use crate::lir::{FuncId, Symbol, c_symbol};

/// The sections for code that is in other files. The linker names the two ends of each.
pub const CODE_SECTION: &str = "kb_code";
pub const SITES_SECTION: &str = "kb_sites";

const FUNCTION_ALIGNMENT: usize = 16;
const BREAKPOINT: u8 = 0xcc;

/// One function's machine code. Offsets are from its start.
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// The 32-bit fields that hold the distance to a symbol, each with its addend.
    pub references: Vec<(usize, Symbol, i64)>,
    /// The return address and position of each call, in order.
    pub calls: Vec<(usize, PosId)>,
    /// Where the code of each position starts, in order.
    pub lines: Vec<(usize, PosId)>,
}

/// Without `code`, the functions are global symbols of other files.
pub fn write(program: &Program, code: Option<PrimaryMap<FuncId, MachineCode>>) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    // Without this section, the linker makes the stack executable.
    file.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
    let section = file.section_id(write::StandardSection::Data);
    let mut writer = Writer { program, file, symbols: FxHashMap::default() };
    let Data { bytes, pointers, symbols } = Data::of(program);
    writer.file.set_section_data(section, bytes, 16);
    for (name, offset) in symbols.into_iter().chain([(data::SYMBOL, 0)]) {
        writer.define(name.into(), section, offset..offset, SymbolKind::Data, SymbolScope::Linkage);
    }
    let bounds = match code {
        Some(code) => writer.add_code(&code),
        None => [CODE_SECTION, SITES_SECTION]
            .map(|section| ["start", "stop"].map(|end| writer.named(format!("__{end}_{section}")))),
    };
    for (offset, target) in pointers {
        let (symbol, addend) = match target {
            Target::Symbol(symbol) => writer.resolve(symbol),
            Target::CodeStart => (bounds[0][0], 0),
            Target::CodeEnd => (bounds[0][1], 0),
            Target::SitesStart => (bounds[1][0], 0),
            Target::SitesEnd => (bounds[1][1], 0),
        };
        writer.relocate(section, offset, elf::R_X86_64_64, symbol, addend);
    }
    writer.file.write().expect("the file has only what ELF can express")
}

struct Writer<'a> {
    program: &'a Program<'a>,
    file: Object<'static>,
    symbols: FxHashMap<Symbol, SymbolId>,
}

impl Writer<'_> {
    /// Gives the symbols at the two ends of the code and of the table of sites. The table follows
    /// the code in its section, so neither it nor a call between functions needs a relocation.
    fn add_code(&mut self, code: &PrimaryMap<FuncId, MachineCode>) -> [[SymbolId; 2]; 2] {
        let section = self.file.section_id(write::StandardSection::Text);
        let (mut text, mut starts) = (Vec::new(), PrimaryMap::<FuncId, usize>::new());
        let mut debug_info = DebugInfo::new(self.program.module);
        for (id, function) in code {
            let range = text.len()..text.len() + function.bytes.len();
            starts.push(range.start);
            debug_info.add(&self.program.module.functions[id], range.clone(), &function.lines);
            text.extend(&function.bytes);
            text.resize(range.end.next_multiple_of(FUNCTION_ALIGNMENT), BREAKPOINT);
            let name = self.program.symbol(id);
            let symbol =
                self.define(name, section, range, SymbolKind::Text, SymbolScope::Compilation);
            self.symbols.insert(Symbol::Function(id), symbol);
        }
        let code_end = text.len();
        for (id, function) in code {
            for &(offset, symbol, addend) in &function.references {
                let at = starts[id] + offset;
                if let Symbol::Function(callee) = symbol {
                    let distance = starts[callee] as i64 + addend - at as i64;
                    text[at..at + 4].copy_from_slice(&(distance as i32).to_le_bytes());
                } else {
                    let is_call = matches!(symbol, Symbol::Runtime(_) | Symbol::C(_));
                    let kind = if is_call { elf::R_X86_64_PLT32 } else { elf::R_X86_64_PC32 };
                    let (symbol, offset) = self.resolve(symbol);
                    self.relocate(section, at, kind, symbol, addend + offset);
                }
            }
            for run in function.calls.chunk_by(|left, right| left.1 == right.1) {
                let (return_address, pos) = run[run.len() - 1];
                let distance = (starts[id] + return_address) as i64 - text.len() as i64;
                text.extend((distance as i32).to_le_bytes());
                text.extend(pos.as_u32().to_le_bytes());
            }
        }
        let mut mark = |name: &str, at: usize| {
            self.define(name.into(), section, at..at, SymbolKind::Label, SymbolScope::Compilation)
        };
        let [start, middle] = [mark("kb_code", 0), mark("kb_sites", code_end)];
        let end = mark("kb_sites_end", text.len());
        self.file.set_section_data(section, text, 64);
        self.add_debug_info(debug_info.finish(code_end), start);
        [[start, middle], [middle, end]]
    }

    fn add_debug_info(&mut self, sections: Sections<dwarf::Section>, code_start: SymbolId) {
        let mut ids = FxHashMap::default();
        let Ok(()) = sections.for_each(|name, section| {
            let id = self.file.add_section(Vec::new(), name.name().into(), SectionKind::Debug);
            self.file.set_section_data(id, section.bytes.slice().to_vec(), 1);
            ids.insert(name, id);
            Ok::<(), Infallible>(())
        });
        let Ok(()) = sections.for_each(|name, section| {
            for relocation in &section.relocations {
                let (kind, symbol) = match relocation.target {
                    RelocationTarget::Symbol(_) => (elf::R_X86_64_64, code_start),
                    RelocationTarget::Section(other) => {
                        (elf::R_X86_64_32, self.file.section_symbol(ids[&other]))
                    }
                };
                self.relocate(ids[&name], relocation.offset, kind, symbol, relocation.addend);
            }
            Ok::<(), Infallible>(())
        });
    }

    fn define(
        &mut self,
        name: String,
        section: SectionId,
        range: std::ops::Range<usize>,
        kind: SymbolKind,
        scope: SymbolScope,
    ) -> SymbolId {
        let (value, size) = (range.start as u64, range.len() as u64);
        let section = SymbolSection::Section(section);
        self.file.add_symbol(write::Symbol { value, size, kind, scope, section, ..undefined(name) })
    }

    fn named(&mut self, name: String) -> SymbolId {
        self.file
            .symbol_id(name.as_bytes())
            .unwrap_or_else(|| self.file.add_symbol(undefined(name)))
    }

    fn resolve(&mut self, symbol: Symbol) -> (SymbolId, i64) {
        let (symbol, offset) = match symbol {
            Symbol::Data(offset) => (Symbol::Data(0), offset.into()),
            other => (other, 0),
        };
        if let Some(&id) = self.symbols.get(&symbol) {
            return (id, offset);
        }
        let id = self.named(match symbol {
            Symbol::State => STATE_SYMBOL.into(),
            Symbol::Data(_) => data::SYMBOL.into(),
            Symbol::Function(id) => self.program.symbol(id),
            Symbol::Runtime(name) => name.into(),
            Symbol::C(id) => c_symbol(id),
        });
        self.symbols.insert(symbol, id);
        (id, offset)
    }

    fn relocate(
        &mut self,
        section: SectionId,
        at: usize,
        r_type: elf::RelocationType,
        symbol: SymbolId,
        addend: i64,
    ) {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = Relocation { offset: at as u64, symbol, addend, flags };
        self.file.add_relocation(section, relocation).expect("ELF has these relocations");
    }
}

fn undefined(name: String) -> write::Symbol {
    write::Symbol {
        name: name.into_bytes(),
        value: 0,
        size: 0,
        kind: SymbolKind::Unknown,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}
