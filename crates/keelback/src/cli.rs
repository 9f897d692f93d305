//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use keelback_opt::{PASSES, Pass};

/// Compiles RPython programs to native executables, with a garbage collector and a tracing JIT
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write an executable
    Build {
        #[command(flatten)]
        target: TargetOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Build, then run
    #[command(mut_arg("args", |arg| arg.value_name("PROGRAM_ARGS").help("Passed to the program")))]
    Run {
        #[command(flatten)]
        target: TargetOptions,
        /// Run the IR in the slow reference interpreter, to tell a back end's fault from another's
        #[arg(long, hide_short_help = true)]
        interpret: bool,
        /// Then explain what the JIT did: on standard error, or as a page with --trace=REPORT.html
        #[arg(
            long,
            value_name = "REPORT.html",
            require_equals = true,
            conflicts_with = "interpret"
        )]
        trace: Option<Option<PathBuf>>,
    },
    /// Report the program's errors, and build nothing
    Check {
        #[command(flatten)]
        target: TargetOptions,
        // Taken so that any `build` command can be turned into a check.
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Run a script untranslated, with `rpython` importable
    Python {
        #[command(flatten)]
        host: HostOptions,
        /// Run a module such as pytest, with the arguments that follow
        #[arg(short, value_name = "MODULE", num_args = 1.., allow_hyphen_values = true)]
        module: Vec<OsString>,
        /// The script, then its arguments
        #[arg(
            value_name = "SCRIPT.py",
            required_unless_present = "module",
            trailing_var_arg = true
        )]
        command: Vec<OsString>,
    },
    /// Print the program's flow graphs
    Graph {
        #[command(flatten)]
        target: TargetOptions,
        #[command(flatten)]
        graph: GraphOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Print a script that completes keelback's arguments in a shell
    Completions { shell: clap_complete::Shell },
    /// Explain what the JIT did, with advice on hints
    Trace {
        /// What an executable wrote under PYPYLOG=jit:LOG
        log: PathBuf,
        /// Write a page with every trace, in place of the summary
        #[arg(short = 'o', long = "output", value_name = "REPORT.html")]
        out: Option<PathBuf>,
        /// Print every trace and the advice as JSON, in place of the summary
        #[arg(long, conflicts_with = "out")]
        json: bool,
    },
}

#[derive(Args)]
pub struct HostOptions {
    /// The Python that imports the program. Its version chooses the dialect
    #[arg(long, value_name = "PATH", default_value = "python3")]
    pub python: OsString,
}

#[derive(Args)]
pub struct TargetOptions {
    /// A module that defines `target(driver, args)`, `main(argv)` or `entry_point(argv)`
    #[arg(value_name = "TARGET.py")]
    pub path: PathBuf,
    /// Passed to `target(driver, args)`
    #[arg(value_name = "TARGET_ARGS", last = true)]
    pub args: Vec<OsString>,
    /// How much to optimise
    #[arg(short = 'O', value_enum, default_value = "2")]
    pub level: Level,
    /// What generates the machine code
    #[arg(long, value_enum, default_value = "cranelift")]
    pub backend: Backend,
    /// Leave out an optimisation pass (may be repeated)
    #[arg(long, value_name = "NAME", value_parser = pass_parser())]
    pub disable_pass: Vec<Pass>,
    #[command(flatten)]
    pub host: HostOptions,
    /// How to print errors and warnings
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Print how long each stage took
    #[arg(long)]
    pub timings: bool,
    /// Start no Python: `rpython.jit.testing` has an agent waiting on standard input
    #[arg(long, hide = true)]
    pub attach: bool,
    #[arg(skip)]
    pub launch: Option<keelback_host::Launch>,
}

#[derive(Args)]
pub struct OutputOptions {
    /// The file to write
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub out: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "exe")]
    pub emit: Emit,
}

#[derive(Args)]
pub struct GraphOptions {
    /// Print only this function
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Stop after this pass [default: the last]
    #[arg(long, value_name = "PASS", value_parser = pass_parser(), hide_possible_values = true)]
    pub after: Option<Pass>,
    /// How to show the graphs
    #[arg(long, value_enum, default_value = "text")]
    pub format: GraphFormat,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(PASSES).try_map(|name| Pass::named(&name).ok_or("no such pass"))
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Level {
    /// No optimisation
    #[value(name = "0")]
    None,
    /// Optimise the whole program
    #[value(name = "2")]
    Full,
    /// As 2, and add a tracing JIT
    Jit,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    /// The fast build
    Cranelift,
    /// The fastest code. Needs clang
    Llvm,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// An executable
    Exe,
    /// The text of LLVM's IR
    LlvmIr,
    /// An extension module for CPython
    Extension,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GraphFormat {
    Text,
    /// For Graphviz
    Dot,
    /// One page that needs nothing else
    Html,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// With source excerpts, on standard error
    Human,
    /// One object a line, on standard output
    Json,
}
