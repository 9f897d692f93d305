//! The metadata of one LLVM module: what cannot alias, and where code came from.

use std::fmt::Write;

use keelback_ir::{Function, Module};
use rustc_hash::FxHashMap;

use crate::lir::{PosId, Region};
use crate::scopes::{LANGUAGE, LIBRARY_FILE, Scope};

pub const LIKELY: &str = "!prof !0";
pub const UNLIKELY: &str = "!prof !1";
pub const LENGTH_RANGE: &str = "!range !2";

const FIXED_NODES: &str = r#"
!llvm.module.flags = !{!5, !6}
!llvm.dbg.cu = !{!9}
!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{i64 0, i64 1152921504606846976}
!3 = !{}
!4 = !{!"keelback"}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 2, !"Dwarf Version", i32 4}
!7 = !DISubroutineType(types: !3)
"#;
const FIXED_NODE_COUNT: usize = 8;

/// The number of a node.
type Node = usize;

pub struct Metadata<'a> {
    module: &'a Module,
    pub text: String,
    count: usize,
    regions: FxHashMap<Region, Node>,
    files: FxHashMap<&'a str, Node>,
    /// The subprograms of inlined code, by file and name.
    inlined: FxHashMap<(&'a str, &'a str), Node>,
    /// The function that is being written, and its locations.
    outermost: Option<(Scope<'a>, Node)>,
    locations: FxHashMap<PosId, Node>,
}

fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

impl<'a> Metadata<'a> {
    pub fn new(module: &'a Module) -> Metadata<'a> {
        let (regions, files, inlined, outermost, locations) = Default::default();
        let (text, count) = (FIXED_NODES.into(), FIXED_NODE_COUNT);
        let mut metadata =
            Metadata { module, text, count, regions, files, inlined, outermost, locations };
        let file = metadata.file(LIBRARY_FILE);
        metadata.add(format!(
            "distinct !DICompileUnit(language: {LANGUAGE}, file: !{file}, emissionKind: FullDebug)"
        ));
        metadata
    }

    fn add(&mut self, node: String) -> Node {
        let _ = writeln!(self.text, "!{} = {node}", self.count);
        self.count += 1;
        self.count - 1
    }

    /// What tells LLVM which accesses cannot overlap.
    pub fn aliasing(&mut self, region: Region) -> String {
        if region == Region::Raw {
            return String::new();
        }
        let tag = self.regions.get(&region).copied().unwrap_or_else(|| {
            let node = self.add(format!("!{{!\"{region:?}\", !4, i64 0}}"));
            self.add(format!("!{{!{node}, !{node}, i64 0}}"))
        });
        self.regions.insert(region, tag);
        let invariant = if region == Region::Table { ", !invariant.load !3" } else { "" };
        format!(", !tbaa !{tag}{invariant}")
    }

    fn file(&mut self, name: &'a str) -> Node {
        let file = self.files.get(name).copied().unwrap_or_else(|| {
            self.add(format!("!DIFile(filename: {}, directory: \"\")", quoted(name)))
        });
        *self.files.entry(name).or_insert(file)
    }

    fn subprogram(&mut self, scope: Scope<'a>, line: u32) -> Node {
        let (name, file) = (quoted(scope.name), self.file(scope.file));
        self.add(format!(
            "distinct !DISubprogram(name: {name}, file: !{file}, line: {line}, scopeLine: {line}, \
             type: !7, spFlags: DISPFlagDefinition, unit: !9)"
        ))
    }

    /// Gives the function's subprogram.
    pub fn start_function(&mut self, function: &'a Function) -> Node {
        let (scope, line) = Scope::outermost(self.module, function);
        let subprogram = self.subprogram(scope, line);
        let start = self.add(format!("!DILocation(line: {line}, scope: !{subprogram})"));
        self.outermost = Some((scope, subprogram));
        self.locations = FxHashMap::from_iter([(PosId::UNKNOWN, start)]);
        subprogram
    }

    /// Code with no source of its own counts as the function's first line.
    pub fn location(&mut self, pos: PosId) -> Node {
        if let Some(&location) = self.locations.get(&pos) {
            return location;
        }
        let position = &self.module.positions[pos];
        let (scope, line) = (Scope::of(position), position.line);
        let location = match self.outermost {
            _ if line == 0 => self.location(scope.call.unwrap_or(PosId::UNKNOWN)),
            Some((outermost, subprogram)) if scope == outermost => {
                self.add(format!("distinct !DILocation(line: {line}, scope: !{subprogram})"))
            }
            _ => {
                let call = self.location(scope.call.unwrap_or(PosId::UNKNOWN));
                let known = self.inlined.get(&(scope.file, scope.name)).copied();
                let subprogram = known.unwrap_or_else(|| self.subprogram(scope, 0));
                self.inlined.insert((scope.file, scope.name), subprogram);
                let place = format!("line: {line}, scope: !{subprogram}, inlinedAt: !{call}");
                self.add(format!("distinct !DILocation({place})"))
            }
        };
        *self.locations.entry(pos).or_insert(location)
    }
}
