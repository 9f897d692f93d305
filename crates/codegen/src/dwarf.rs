//! Line tables and inlined frames for machine code, as one unit of DWARF.

use std::ops::Range;

use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString,
    RelocateWriter, Relocation, Sections, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use keelback_ir::{Function, Module, PosId};
use rustc_hash::FxHashMap;

use crate::scopes::{LANGUAGE, LIBRARY_FILE, Scope};

/// Its only symbol is the start of the code.
#[derive(Clone)]
pub struct Section {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

pub struct DebugInfo<'a> {
    module: &'a Module,
    dwarf: DwarfUnit,
    files: FxHashMap<&'a str, FileId>,
    /// The function that is being added: its entry, and those inlined in it with their code.
    scopes: FxHashMap<Scope<'a>, usize>,
    entries: Vec<Entry>,
}

struct Entry {
    id: UnitEntryId,
    parent: Option<usize>,
    code: Vec<Range<u64>>,
}

fn code_at(offset: usize) -> Address {
    Address::Symbol { symbol: 0, addend: offset as i64 }
}

/// DWARF's strings end at a zero, and none may be empty.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { "?".into() } else { name.replace('\0', "?").into() }
}

impl<'a> DebugInfo<'a> {
    pub fn new(module: &'a Module) -> DebugInfo<'a> {
        let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
        let mut dwarf = DwarfUnit::new(encoding);
        let [folder, file] = [".", LIBRARY_FILE].map(|name| LineString::String(text(name)));
        dwarf.unit.line_program =
            LineProgram::new(encoding, LineEncoding::default(), folder, None, file, None);
        let (files, scopes, entries) = Default::default();
        DebugInfo { module, dwarf, files, scopes, entries }
    }

    /// `lines` has the offset from the function's start at which each position's code begins.
    pub fn add(&mut self, function: &'a Function, code: Range<usize>, lines: &[(usize, PosId)]) {
        let (scope, line) = Scope::outermost(self.module, function);
        let (file, root) = (self.file(scope.file), self.dwarf.unit.root());
        let id = self.add_entry(root, gimli::DW_TAG_subprogram, scope);
        let entry = self.dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_at(code.start)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(code.len() as u64));
        self.scopes = FxHashMap::from_iter([(scope, 0)]);
        self.entries = vec![Entry { id, parent: None, code: Vec::new() }];

        self.dwarf.unit.line_program.begin_sequence(Some(code_at(code.start)));
        self.add_row(0, file, line);
        // Code with no source of its own counts as part of the line before it.
        let module = self.module;
        let lines = lines.iter().filter(|(_, pos)| module.positions[*pos].line != 0);
        let mut lines = lines.map(|&(start, pos)| (start, &module.positions[pos])).peekable();
        let mut previous = None;
        while let Some((start, position)) = lines.next() {
            let (scope, end) =
                (Scope::of(position), lines.peek().map_or(code.len(), |next| next.0));
            if previous.replace((scope, position.line)) != Some((scope, position.line)) {
                let file = self.file(scope.file);
                self.add_row(start, file, position.line);
            }
            let innermost = self.scope(scope);
            self.cover(innermost, (code.start + start) as u64..(code.start + end) as u64);
        }
        self.dwarf.unit.line_program.end_sequence(code.len() as u64);

        for Entry { id, code, .. } in self.entries.drain(..).skip(1) {
            let pair = |it: Range<u64>| write::Range::OffsetPair { begin: it.start, end: it.end };
            let list =
                self.dwarf.unit.ranges.add(write::RangeList(code.into_iter().map(pair).collect()));
            self.dwarf
                .unit
                .get_mut(id)
                .set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
        }
    }

    fn add_row(&mut self, offset: usize, file: FileId, line: u32) {
        let row = self.dwarf.unit.line_program.row();
        (row.address_offset, row.file, row.line) = (offset as u64, file, line.into());
        self.dwarf.unit.line_program.generate_row();
    }

    fn file(&mut self, name: &'a str) -> FileId {
        let lines = &mut self.dwarf.unit.line_program;
        let add =
            || lines.add_file(LineString::String(text(name)), lines.default_directory(), None);
        *self.files.entry(name).or_insert_with(add)
    }

    fn add_entry(&mut self, parent: UnitEntryId, tag: gimli::DwTag, scope: Scope) -> UnitEntryId {
        let id = self.dwarf.unit.add(parent, tag);
        self.dwarf
            .unit
            .get_mut(id)
            .set(gimli::DW_AT_name, AttributeValue::String(text(scope.name)));
        id
    }

    fn scope(&mut self, scope: Scope<'a>) -> usize {
        if let Some(&index) = self.scopes.get(&scope) {
            return index;
        }
        let call = scope.call.map(|call| &self.module.positions[call]);
        let parent = call.map_or(0, |call| self.scope(Scope::of(call)));
        let id = self.add_entry(self.entries[parent].id, gimli::DW_TAG_inlined_subroutine, scope);
        let file = self.file(call.map_or(LIBRARY_FILE, |call| &call.file));
        let entry = self.dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
        entry.set(
            gimli::DW_AT_call_line,
            AttributeValue::Udata(call.map_or(0, |it| it.line.into())),
        );
        self.entries.push(Entry { id, parent: Some(parent), code: Vec::new() });
        self.scopes.insert(scope, self.entries.len() - 1);
        self.entries.len() - 1
    }

    /// Adds code to a scope and to those around it.
    fn cover(&mut self, innermost: usize, code: Range<u64>) {
        let mut next = Some(innermost).filter(|_| !code.is_empty());
        while let Some(entry) = next.map(|index| &mut self.entries[index]) {
            match entry.code.last_mut() {
                Some(last) if last.end == code.start => last.end = code.end,
                _ => entry.code.push(code.clone()),
            }
            next = entry.parent;
        }
    }

    pub fn finish(mut self, code_size: usize) -> Sections<Section> {
        let root = self.dwarf.unit.get_mut(self.dwarf.unit.root());
        root.set(gimli::DW_AT_name, AttributeValue::String(text(LIBRARY_FILE)));
        root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DwLang(LANGUAGE)));
        root.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_at(0)));
        root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(code_size as u64));
        let empty = Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() };
        let mut sections = Sections::new(empty);
        self.dwarf.write(&mut sections).expect("the unit has only what DWARF can express");
        sections
    }
}
