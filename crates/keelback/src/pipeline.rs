//! The order of the stages.

use std::ffi::OsString;
use std::path::Path;

use keelback_diagnostics::Diagnostic;
use keelback_host::Python;
use keelback_ir::Module;

use crate::Failed;
use crate::cli::{Backend, Emit, Level, TargetOptions};
use crate::commands::not_available;
use crate::console::Console;

pub struct Pipeline<'a> {
    options: &'a TargetOptions,
    pub console: Console,
}

pub struct Program {
    pub module: Module,
    pub exe_name: Option<String>,
}

impl Pipeline<'_> {
    pub fn new(options: &TargetOptions) -> Pipeline<'_> {
        Pipeline { options, console: Console::new(options.message_format, options.timings) }
    }

    pub fn check(&self) -> Result<(), Failed> {
        self.analysed(&self.options.args).map(drop)
    }

    pub fn optimized(
        &self,
        args: &[OsString],
        _last_pass: Option<&str>,
    ) -> Result<Program, Failed> {
        if !self.options.disable_pass.is_empty() {
            not_available("`--disable-pass`");
        }
        self.analysed(args)
    }

    /// Every stage that can find fault with the program. The host lives as long as they do, to
    /// supply the source that their diagnostics show.
    fn analysed(&self, args: &[OsString]) -> Result<Program, Failed> {
        let Pipeline { options, console } = self;
        let host = console.stage("starting Python", || Python::start(&options.host.python));
        let mut host = host.map_err(|error| console.fail(error))?;
        let jit = options.level == Level::Jit;
        let (program, mut diagnostics) = match console
            .stage("importing", || host.load(&options.path, args, jit))
        {
            Ok(target) => {
                let (module, diagnostics) = self.front_end(&mut host);
                (module.map(|module| Program { module, exe_name: target.exe_name }), diagnostics)
            }
            Err(error) => (None, vec![error]),
        };
        if let Some(failure) = host.failure() {
            diagnostics = vec![failure];
        }
        console.report(&diagnostics, |file| host.source(file))?;
        program.ok_or(Failed)
    }

    fn front_end(&self, _host: &mut Python) -> (Option<Module>, Vec<Diagnostic>) {
        not_available("type inference")
    }

    /// Generates the code, and gives what writes it to a file.
    pub fn back_end(
        &self,
        _program: Program,
        _emit: Emit,
    ) -> Result<fn(&Path) -> Result<(), Diagnostic>, Failed> {
        match self.options.backend {
            Backend::Cranelift => not_available("`--backend cranelift`"),
            Backend::Llvm => not_available("`--backend llvm`"),
        }
    }
}
