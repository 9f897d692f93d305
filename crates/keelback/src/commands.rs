//! What each subcommand does.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::CommandFactory;
use clap::error::ErrorKind;
use keelback_diagnostics::{Diagnostic, Sources};
use keelback_trace::text::operation_names;

use crate::cli::*;
use crate::console::Console;
use crate::pipeline::Pipeline;
use crate::tracing::cannot_run;
use crate::{Failed, output, tracing};

pub fn execute(command: Command) -> Result<(), Failed> {
    match command {
        Command::Build { target, output } => build(&target, &output),
        Command::Run { target, interpret: false, trace } => run(&target, trace),
        Command::Run { target, interpret: true, .. } => interpret(&target),
        Command::Check { target, output } => {
            pipeline_for(&target, &output).analyse(&target.args).map(std::mem::forget)
        }
        Command::Graph { target, graph: options, output } => graph(&target, &options, &output),
        Command::Python { host, module, command } => Err(python(&host, module, command)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "keelback", &mut script);
            print(&Console::plain(), &script)
        }
        Command::Trace { log, out, json } => trace(&log, out.as_deref(), json),
    }
}

/// It returns only if Python cannot be started.
fn python(host: &HostOptions, module: Vec<OsString>, script: Vec<OsString>) -> Failed {
    let command = match script.first() {
        None => [vec!["-m".into()], module].concat(),
        Some(path) if let Err(error) = File::open(path) => {
            let message = format!("cannot read {}: {error}", path.display());
            return Console::plain().fail(Diagnostic::error("missing-target", message));
        }
        Some(_) => script,
    };
    Console::plain().fail(keelback_host::run_script(&host.python, &command))
}

fn pipeline_for<'a>(target: &'a TargetOptions, options: &OutputOptions) -> Pipeline<'a> {
    let mut pipeline = Pipeline::new(target);
    if options.emit == Emit::Extension {
        let file = options.out.as_ref().unwrap_or(&target.path);
        let name = file.file_prefix().unwrap_or_default().to_string_lossy();
        if !keelback_link::is_module_name(&name) {
            bad_usage(format!(
                "`{name}` cannot be a module's name: give an ASCII identifier with -o"
            ));
        }
        pipeline.extension = Some(name.into());
    }
    pipeline
}

fn build(target: &TargetOptions, options: &OutputOptions) -> Result<(), Failed> {
    let start = Instant::now();
    let pipeline = pipeline_for(target, options);
    let mut program = pipeline.analyse(&target.args)?;
    let path = options.out.clone().unwrap_or_else(|| {
        let name = program.exe_name.as_ref().map_or(stem(target), Path::new);
        name.with_added_extension(match options.emit {
            Emit::Exe => "",
            Emit::LlvmIr => "ll",
            Emit::Extension => "abi3.so",
        })
    });
    refuse_to_replace(&target.path, "target", &path);
    pipeline.optimize(&mut program.module, None);
    let code = pipeline.generate(&program.module, options.emit)?;
    // Freeing a large module takes longer than ending the process does.
    std::mem::forget(program.module);
    let fail = |error| pipeline.console.fail(error);
    output::replace(&path, |made| pipeline.write(&code, made)).map_err(fail)?;
    if let Some((name, stubs)) = pipeline.extension.as_ref().zip(program.stubs) {
        output::write(&path.with_file_name(format!("{name}.pyi")), &stubs).map_err(fail)?;
    }
    let seconds = start.elapsed().as_secs_f64();
    pipeline.console.progress(&format!("Built {} in {seconds:.2} s\n", path.display()));
    Ok(())
}

fn run(target: &TargetOptions, report: Option<Option<PathBuf>>) -> Result<(), Failed> {
    if report.is_some() && target.level != Level::Jit {
        bad_usage("--trace explains what the JIT did: add -Ojit".into());
    }
    if let Some(Some(page)) = &report {
        refuse_to_replace(&target.path, "target", page);
    }
    let pipeline = Pipeline::new(target);
    let mut module = pipeline.analyse(&[])?.module;
    pipeline.optimize(&mut module, None);
    let code = pipeline.generate(&module, Emit::Exe)?;
    let write = |made: &Path| pipeline.write(&code, made);
    let open = |made: &Path| File::open(made).map_err(cannot_run);
    let fail = |error| pipeline.console.fail(error);
    let executable = output::in_scratch(&std::env::temp_dir(), write, open).map_err(fail)?;
    // The file is already deleted, and the program takes over this process with its signals and
    // exit status.
    let mut command =
        std::process::Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd()));
    command.arg0(stem(target)).args(&target.args);
    let Some(page) = report else { return Err(fail(cannot_run(command.exec()))) };
    let (profile, status) = tracing::run(&mut command).map_err(fail)?;
    match page {
        Some(page) => tracing::write_page(&profile, &target.path, &page).map_err(fail)?,
        None => _ = write!(io::stderr(), "\n{}", keelback_report::summary(&profile)),
    }
    std::process::exit(status)
}

fn trace(log: &Path, page: Option<&Path>, is_json: bool) -> Result<(), Failed> {
    if let Some(page) = page {
        refuse_to_replace(log, "log", page);
    }
    let console = Console::plain();
    let profile = tracing::read(log).map_err(|error| console.fail(error))?;
    if let Some(page) = page {
        return tracing::write_page(&profile, log, page).map_err(|error| console.fail(error));
    }
    let text = match is_json {
        true => keelback_report::json(&profile, &Vec::from_iter(operation_names())),
        false => keelback_report::summary(&profile).to_string(),
    };
    print(&console, text.as_bytes())
}

fn interpret(target: &TargetOptions) -> Result<(), Failed> {
    if target.level == Level::Jit {
        bad_usage("the reference interpreter has no JIT: use -O0 or -O2".into());
    }
    let pipeline = Pipeline::new(target);
    let mut module = pipeline.analyse(&[])?.module;
    pipeline.optimize(&mut module, None);
    let argv = [stem(target).as_os_str()].into_iter().chain(target.args.iter().map(AsRef::as_ref));
    let arguments = argv.map(|argument| argument.as_encoded_bytes().to_vec()).collect();
    let options = keelback_interp::Options { arguments, ..Default::default() };
    let outcome = keelback_interp::run(&module, &options);
    print(&pipeline.console, &outcome.output)?;
    match outcome.end {
        keelback_interp::End::Exited(status) => std::process::exit(status as i32),
        end => Err(pipeline.console.fail(Diagnostic::error("run", format!("stopped: {end:?}")))),
    }
}

fn graph(
    target: &TargetOptions,
    options: &GraphOptions,
    output: &OutputOptions,
) -> Result<(), Failed> {
    if let Some(path) = &output.out {
        refuse_to_replace(&target.path, "target", path);
    }
    let pipeline = pipeline_for(target, output);
    let mut module = pipeline.analyse(&target.args)?.module;
    pipeline.optimize(&mut module, options.after);
    let functions = match &options.function {
        None => module.functions.keys().collect(),
        Some(name) => {
            let named = module.functions.iter().filter(|(_, it)| it.is_named(name));
            let found: Vec<_> = named.map(|(function, _)| function).collect();
            if found.is_empty() {
                let error =
                    Diagnostic::error("no-such-function", format!("no function is named `{name}`"))
                        .help("it may be unreached, or inlined everywhere: try -O0");
                return Err(pipeline.console.fail(error));
            }
            found
        }
    };
    let format = match options.format {
        GraphFormat::Text => keelback_graph::Format::Text,
        GraphFormat::Dot => keelback_graph::Format::Dot,
        GraphFormat::Html => keelback_graph::Format::Html,
    };
    let title = target.path.display().to_string();
    let text = keelback_graph::render(&module, &functions, format, &title, Sources::from_disk);
    match &output.out {
        Some(path) => output::write(path, &text).map_err(|error| pipeline.console.fail(error)),
        None => print(&pipeline.console, text.as_bytes()),
    }
}

fn print(console: &Console, text: &[u8]) -> Result<(), Failed> {
    match io::stdout().write_all(text).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(console.fail(output::cannot_write(Path::new("standard output"), error)))
        }
        _ => Ok(()),
    }
}

fn stem(target: &TargetOptions) -> &Path {
    Path::new(target.path.file_stem().unwrap_or_default())
}

fn refuse_to_replace(input: &Path, role: &str, output: &Path) {
    if output.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|it| it == path)) {
        bad_usage(format!("the output {} is the {role} itself: name another", output.display()));
    }
}

fn bad_usage(message: String) -> ! {
    Cli::command().error(ErrorKind::InvalidValue, message).exit()
}
