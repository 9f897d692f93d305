//! The LLVM back end: text, in units that clang compiles in parallel.
//!
//! Pointers are spelt with their types, which LLVM reads both before and after version 15.

mod function;
mod metadata;
mod unit;

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::explicit::Program;
use crate::lir::FuncId;
use crate::{Error, ObjectFile};

/// In IR instructions. It does not depend on the machine, so that the output does not either.
const UNIT_SIZE: usize = 10_000;
const CLANG_FLAGS: &[&str] = &["-x", "ir", "-c", "-O2", "-w", "-", "-o", "-"];
/// The loops of an interpreter are short, and lose more to these than they gain.
const LOOP_FLAGS: &[&str] = &["-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"];

/// The whole program as one unit.
pub fn text(program: &Program) -> String {
    unit::write(program, &program.module.functions.keys().collect::<Vec<_>>())
}

pub fn compile(program: &Program) -> Result<Vec<ObjectFile>, Error> {
    let (mut units, mut room) = (Vec::<Vec<FuncId>>::new(), 0usize);
    for (id, function) in &program.module.functions {
        if room == 0 {
            units.push(Vec::new());
            room = UNIT_SIZE;
        }
        units.last_mut().into_iter().for_each(|unit| unit.push(id));
        room = room.saturating_sub(function.blocks.len() + function.insts().count());
    }
    let addressing = if program.options.position_independent { "-fPIC" } else { "-fno-pic" };
    let compile = |functions: &Vec<FuncId>| run_clang(&unit::write(program, functions), addressing);
    units.par_iter().with_max_len(1).map(compile).collect()
}

fn run_clang(text: &str, addressing: &str) -> Result<ObjectFile, Error> {
    let mut command = Command::new("clang");
    command.args(CLANG_FLAGS).args(LOOP_FLAGS).arg(addressing);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut clang = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::MissingClang,
        _ => Error::Clang(error.to_string()),
    })?;
    // Clang reads all before it writes anything. If it stops early, its own report says why.
    let _ = clang.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
    let output = clang.wait_with_output().map_err(|error| Error::Clang(error.to_string()))?;
    if !output.status.success() {
        let report = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Clang(format!("{}\n{}", output.status, report.trim_end())));
    }
    Ok(output.stdout)
}
