//! One LLVM module: some functions, and the declarations and metadata that they use.

use std::collections::{BTreeMap, BTreeSet};

use keelback_abi::state::STATE_SYMBOL;
use rustc_hash::FxHashMap;

use super::function;
use crate::data;
use crate::explicit::Program;
use crate::lir::{FuncId, Region};

pub const LIKELY: &str = "!prof !0";
pub const UNLIKELY: &str = "!prof !1";
pub const LENGTH_RANGE: &str = "!range !2";
/// For a function. Tracebacks need its frame, and the shadow stack's bound needs its frame's size.
pub const FUNCTION_ATTRIBUTES: &str = "#0";
/// For the mark after a call, which no load or store need wait for.
pub const SITE_ATTRIBUTES: &str = "#1";

const PREAMBLE: &str = r#"target triple = "x86_64-unknown-linux-gnu"

declare i8* @llvm.frameaddress.p0i8(i32)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare i64 @llvm.x86.sse2.cvttsd2si64(<2 x double>)
declare { i64, i1 } @llvm.sadd.with.overflow.i64(i64, i64)
declare { i64, i1 } @llvm.ssub.with.overflow.i64(i64, i64)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64)

attributes #0 = { noinline nounwind "frame-pointer"="all" "no-builtins" "tune-cpu"="generic" }
attributes #1 = { inaccessiblememonly nounwind }

!0 = !{!"branch_weights", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{i64 0, i64 1152921504606846976}
!3 = !{}
!4 = !{!"keelback"}
"#;
const FIRST_FREE_NODE: usize = 5;

pub struct Unit<'a> {
    pub program: &'a Program<'a>,
    pub text: String,
    /// The declaration of each function that is called.
    pub callees: BTreeMap<String, String>,
    regions: FxHashMap<Region, usize>,
    metadata: Vec<String>,
}

pub fn write(program: &Program, functions: &[FuncId]) -> String {
    let (callees, regions, metadata) = Default::default();
    let mut unit = Unit { program, text: PREAMBLE.into(), callees, regions, metadata };
    for name in [STATE_SYMBOL, data::SYMBOL] {
        unit.text += &format!("@{name} = external dso_local global i8, align 8\n");
    }
    functions.iter().for_each(|&id| function::write(&mut unit, &program.lower(id)));
    let defined: BTreeSet<_> = functions.iter().map(|&id| program.symbol(id)).collect();
    let undefined = unit.callees.iter().filter(|(name, _)| !defined.contains(*name));
    for line in undefined.map(|(_, line)| line).chain(&unit.metadata) {
        unit.text.extend([line, "\n"]);
    }
    unit.text
}

impl Unit<'_> {
    /// What tells LLVM which accesses cannot overlap.
    pub fn alias_metadata(&mut self, region: Region) -> String {
        if region == Region::Raw {
            return String::new();
        }
        let tag = *self.regions.entry(region).or_insert_with(|| {
            let (node, tag) = (FIRST_FREE_NODE + self.metadata.len(), self.metadata.len() + 1);
            let tag = FIRST_FREE_NODE + tag;
            self.metadata.push(format!("!{node} = !{{!\"{region:?}\", !4, i64 0}}"));
            self.metadata.push(format!("!{tag} = !{{!{node}, !{node}, i64 0}}"));
            tag
        });
        let invariant = if region == Region::Table { ", !invariant.load !3" } else { "" };
        format!(", !tbaa !{tag}{invariant}")
    }
}
