//! The order of the stages.

use std::ffi::OsString;
use std::path::Path;

use keelback_codegen::ObjectFile;
use keelback_diagnostics::{Diagnostic, Severity};
use keelback_host::Python;
use keelback_ir::Module;
use keelback_opt::Pass;

use crate::Failed;
use crate::cli::{Backend, Emit, Level, TargetOptions};
use crate::console::Console;

pub struct Pipeline<'a> {
    options: &'a TargetOptions,
    pub console: Console,
    /// The name of the module, if the target is to become an extension module.
    pub extension: Option<String>,
}

pub struct Program {
    pub module: Module,
    pub exe_name: Option<String>,
    pub stubs: Option<String>,
}

pub enum Code {
    Objects { objects: Vec<ObjectFile>, options: keelback_link::Options },
    LlvmText(String),
}

impl Pipeline<'_> {
    pub fn new(options: &TargetOptions) -> Pipeline<'_> {
        Pipeline {
            options,
            console: Console::new(options.message_format, options.timings),
            extension: None,
        }
    }

    /// Every stage that can find fault with the program. The host lives as long as they do, to
    /// supply the source that their diagnostics show.
    pub fn analyse(&self, args: &[OsString]) -> Result<Program, Failed> {
        let Pipeline { options, console, .. } = self;
        let host = console.stage("starting Python", || match options.attach {
            true => Python::attach(),
            false => Python::start(&options.host.python),
        });
        let mut host = host.map_err(|error| console.fail(error))?;
        if let Some(launch) = &options.launch {
            host.launch(launch);
        }
        let target = console.stage("importing", || match self.extension {
            Some(_) => host.load_extension(&options.path, self.has_jit()),
            None => host.load(&options.path, args, self.has_jit()),
        });
        let (program, diagnostics) = target
            .and_then(|target| {
                let (module, diagnostics) =
                    host.while_alive(|it| self.front_end(it, target.jit))?;
                let (exe_name, stubs) = (target.exe_name, target.stubs);
                Ok((module.map(|module| Program { module, exe_name, stubs }), diagnostics))
            })
            .unwrap_or_else(|error| (None, vec![error]));
        console.report(&diagnostics, |file| host.source(file))?;
        program.ok_or(Failed)
    }

    /// Gives no module if there is an error.
    fn front_end(&self, host: &mut Python, jit: bool) -> (Option<Module>, Vec<Diagnostic>) {
        let program =
            match self.console.stage("inferring types", || keelback_infer::infer(host, jit)) {
                Ok(program) => program,
                Err(errors) => return (None, errors),
            };
        let keelback_lower::Output { mut module, mut diagnostics, hint_warnings } =
            self.console.stage("lowering", || keelback_lower::lower(&program, host));
        // Freeing it takes longer than ending the process does.
        std::mem::forget(program);
        if jit {
            diagnostics.extend(hint_warnings);
            diagnostics.extend(host.unreached_drivers());
            self.transform("simplifying", &mut module, keelback_opt::simplify);
            let found = self.transform("making jitcodes", &mut module, keelback_jitgen::generate);
            diagnostics.extend(found);
        }
        let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
        ((!has_error).then_some(module), diagnostics)
    }

    pub fn optimize(&self, module: &mut Module, stop_after: Option<Pass>) {
        let level = match self.options.level {
            Level::None => keelback_opt::Level::O0,
            Level::Full | Level::Jit => keelback_opt::Level::O2,
        };
        let disabled = self.options.disable_pass.clone();
        let options = keelback_opt::Options { level, disabled, stop_after };
        self.transform("optimising", module, |module| keelback_opt::optimize(module, &options));
    }

    pub fn generate(&self, module: &Module, emit: Emit) -> Result<Code, Failed> {
        let backend = match self.options.backend {
            Backend::Cranelift => keelback_codegen::Backend::Cranelift,
            Backend::Llvm => keelback_codegen::Backend::Llvm,
        };
        let elide_write_barriers = !self.options.disable_pass.contains(&Pass::WriteBarriers);
        let options = keelback_codegen::Options {
            backend,
            elide_write_barriers,
            position_independent: self.extension.is_some(),
        };
        let linkable = |objects: Vec<ObjectFile>| {
            let options = keelback_link::Options {
                jit: module.jit.is_some(),
                arguments: module.c.linker_arguments.clone(),
                extension: self.extension.clone(),
            };
            let objects = objects.into_iter().chain(module.c.objects.iter().cloned()).collect();
            Code::Objects { objects, options }
        };
        let code = self.console.stage("generating code", || match emit {
            Emit::LlvmIr => keelback_codegen::llvm_text(module, &options).map(Code::LlvmText),
            _ => keelback_codegen::compile(module, &options).map(linkable),
        });
        code.map_err(|error| self.console.fail(Diagnostic::error("codegen", error.to_string())))
    }

    pub fn write(&self, code: &Code, path: &Path) -> Result<(), Diagnostic> {
        match code {
            Code::Objects { objects, options } => {
                let link = || keelback_link::link(objects, path, options);
                let linked = self.console.stage("linking", link);
                linked.map_err(|error| Diagnostic::error("link", error.to_string()))
            }
            Code::LlvmText(text) => std::fs::write(path, text).map_err(|error| {
                Diagnostic::error("output", format!("cannot write the output: {error}"))
            }),
        }
    }

    fn has_jit(&self) -> bool {
        self.options.level == Level::Jit
    }

    /// Runs a stage that changes the module. A debug build verifies what it leaves.
    fn transform<T>(
        &self,
        name: &str,
        module: &mut Module,
        stage: impl FnOnce(&mut Module) -> T,
    ) -> T {
        let result = self.console.stage(name, || stage(module));
        verify(module, name);
        result
    }
}

fn verify(module: &Module, stage: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = keelback_ir::verify(module)
    {
        panic!("the IR is malformed after {stage}: {error}");
    }
}
