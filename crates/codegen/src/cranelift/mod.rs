//! The Cranelift back end. The code runs on any x86-64 processor.

mod exits;
mod ranges;
mod translate;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, FinalizedRelocTarget};
use rayon::prelude::*;

use crate::Error;
use crate::elf::MachineCode;
use crate::explicit::Program;
use crate::lir::{FuncId, PosId, PrimaryMap, Symbol};

pub fn compile(program: &Program) -> Result<PrimaryMap<FuncId, MachineCode>, Error> {
    let isa = target();
    let ids: Vec<FuncId> = program.module.functions.keys().collect();
    let compile = |context: &mut Context, &id: &FuncId| {
        compile_function(program, id, &*isa, context).map_err(|message| Error::Cranelift {
            function: program.module.functions[id].name.clone(),
            message,
        })
    };
    let code: Vec<_> = ids.par_iter().map_init(Context::new, compile).collect();
    let code: PrimaryMap<_, _> = code.into_iter().collect::<Result<_, _>>()?;
    let size: usize = code.values().map(|function| function.bytes.len()).sum();
    i32::try_from(size).map_err(|_| Error::TooLarge("code"))?;
    Ok(code)
}

fn target() -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let verify = if cfg!(test) { "true" } else { "false" };
    // Cranelift's own optimiser would keep the addresses of symbols in registers across calls.
    for (name, value) in [
        ("opt_level", "none"),
        ("enable_verifier", verify),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let builder = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("the host is x86-64");
    builder.finish(settings::Flags::new(flags)).expect("the settings agree")
}

fn compile_function(
    program: &Program,
    id: FuncId,
    isa: &dyn TargetIsa,
    context: &mut Context,
) -> Result<MachineCode, String> {
    context.clear();
    let symbols = translate::translate(&program.lower(id), &mut context.func);
    let compiled = context.compile(isa, &mut ControlPlane::default());
    Ok(machine_code(compiled.map_err(|error| format!("{:?}", error.inner))?, &symbols))
}

fn machine_code(compiled: &CompiledCode, symbols: &[Symbol]) -> MachineCode {
    let buffer = &compiled.buffer;
    let references = buffer.relocs().iter().map(|reloc| match reloc.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
            (reloc.offset as usize, symbols[name.as_u32() as usize], reloc.addend)
        }
        ref other => unreachable!("nothing that is translated refers to {other:?}"),
    });
    let locations = buffer.get_srclocs_sorted();
    let calls = buffer.call_sites().map(|call| {
        let location = &locations[locations.partition_point(|it| it.end < call.ret_addr)];
        (call.ret_addr as usize, PosId::from_u32(location.loc.bits()))
    });
    let (references, calls) = (references.collect(), calls.collect());
    let lines = locations.iter().filter(|it| !it.loc.is_default());
    let lines = lines.map(|it| (it.start as usize, PosId::from_u32(it.loc.bits())));
    MachineCode { bytes: buffer.data().into(), references, calls, lines: lines.collect() }
}
