//! Native code from the IR.
//!
//! `explicit` turns each function into the low-level form of `lir`, in which exceptions, roots,
//! allocation, write barriers and stack checks are ordinary loads, stores, calls and branches. A
//! back end only spells that form its own way. `data` lays out all that is not code.
//!
//! The output depends on nothing but the module and the options. Nothing here knows Python, and
//! nothing is optimised but what this crate itself adds.

mod cranelift;
mod data;
mod dwarf;
mod elf;
mod explicit;
mod lir;
mod llvm;
mod scopes;

use keelback_ir::Module;

use crate::explicit::Program;

#[derive(Clone, Debug)]
pub struct Options {
    pub backend: Backend,
    /// Whether to run the `write-barriers` pass.
    pub elide_write_barriers: bool,
    /// Whether the code is for a shared library.
    pub position_independent: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            backend: Backend::Cranelift,
            elide_write_barriers: true,
            position_independent: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Cranelift,
    /// Needs `clang` on the path.
    Llvm,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the module has no entry point")]
    NoEntry,
    #[error("the program's {0} would take more than 2 GiB")]
    TooLarge(&'static str),
    #[error("Cranelift cannot compile `{function}`: {message}")]
    Cranelift { function: String, message: String },
    #[error("cannot find `clang`, which the LLVM back end needs: install it, or use Cranelift")]
    MissingClang,
    #[error("`clang` could not compile the program: {0}")]
    Clang(String),
}

/// The contents of a relocatable ELF file.
pub type ObjectFile = Vec<u8>;

/// Compiles a well-formed module to the object files that make an executable with the runtime.
pub fn compile(module: &Module, options: &Options) -> Result<Vec<ObjectFile>, Error> {
    let program = Program::new(module, options)?;
    match options.backend {
        Backend::Cranelift => Ok(vec![elf::write(&program, Some(cranelift::compile(&program)?))]),
        Backend::Llvm => {
            let (code, data) =
                rayon::join(|| llvm::compile(&program), || elf::write(&program, None));
            Ok(code?.into_iter().chain([data]).collect())
        }
    }
}

/// The program's code as one LLVM module. Its data is an external symbol there.
pub fn llvm_text(module: &Module, options: &Options) -> Result<String, Error> {
    Ok(llvm::text(&Program::new(module, options)?))
}

/// The text of every function in the low-level form that both back ends start from.
pub fn low_level_text(module: &Module, options: &Options) -> Result<String, Error> {
    let program = Program::new(module, options)?;
    Ok(module.functions.keys().map(|id| program.lower(id).to_string()).collect())
}
