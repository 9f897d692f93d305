//! One LLVM module: some functions, and the declarations that they use.

use std::collections::{BTreeMap, BTreeSet};

use keelback_abi::state::STATE_SYMBOL;

use super::function;
use super::metadata::Metadata;
use crate::data;
use crate::explicit::Program;
use crate::lir::FuncId;

/// For a function. Tracebacks need its frame.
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
"#;

pub struct Unit<'a> {
    pub program: &'a Program<'a>,
    pub text: String,
    /// The declaration of each function that is called.
    pub callees: BTreeMap<String, String>,
    pub metadata: Metadata<'a>,
}

pub fn write(program: &Program, functions: &[FuncId]) -> String {
    let (callees, metadata) = (BTreeMap::new(), Metadata::new(program.module));
    let mut unit = Unit { program, text: PREAMBLE.into(), callees, metadata };
    for name in [STATE_SYMBOL, data::SYMBOL] {
        unit.text += &format!("@{name} = external dso_local global i8, align 8\n");
    }
    functions.iter().for_each(|&id| function::write(&mut unit, id));
    let defined: BTreeSet<_> = functions.iter().map(|&id| program.symbol(id)).collect();
    let undefined = unit.callees.iter().filter(|(name, _)| !defined.contains(*name));
    for line in undefined.map(|(_, line)| line) {
        unit.text.extend([line, "\n"]);
    }
    unit.text + &unit.metadata.text
}
