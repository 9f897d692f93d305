use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use keelback_difftest::{Host, Mode, Program, Runner, generate};
use keelback_testkit::Tool;

/// Checks that random programs print the same on Python and in every build mode
#[derive(Parser)]
struct Options {
    /// The command to test
    keelback: PathBuf,
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: String,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// How many programs share an executable
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "o0,o2,jit,interpreter,llvm")]
    modes: Vec<Mode>,
    /// Clang optimises one batch in this many. The others use `quick-llvm` for `llvm`
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    optimise_every: u64,
    /// Where to write a program that fails
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    out: PathBuf,
    /// Leave a program that fails as it was generated
    #[arg(long)]
    no_shrink: bool,
}

fn main() -> io::Result<ExitCode> {
    let options = Options::parse();
    let runner = runner(&options)?;
    let end = options.seed + options.count;
    let mut status = ExitCode::SUCCESS;
    for first in (options.seed..end).step_by(options.batch as usize) {
        let seeds = first..end.min(first + options.batch);
        let is_quick = !(first / options.batch).is_multiple_of(options.optimise_every);
        let in_batch = |&mode| if mode == Mode::Llvm && is_quick { Mode::QuickLlvm } else { mode };
        let modes: Vec<_> = options.modes.iter().map(in_batch).collect();
        let programs = seeds.clone().map(|seed| generate(seed, runner.host)).collect();
        match report_faults(&runner, programs, &modes, &options) {
            Ok(0) => {
                println!("seeds {seeds:?} agree in {modes:?}");
                continue;
            }
            Ok(count) => println!("seeds {seeds:?}: {count} fail"),
            Err(error) => println!("seeds {seeds:?}: {error}"),
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

fn runner(options: &Options) -> io::Result<Runner> {
    let Tool { path, is_python_2, has_match, .. } = Tool::python(&options.python);
    let python =
        path.ok_or_else(|| io::Error::other(format!("{} is not a Python", options.python)))?;
    let host = Host { is_python_3: !is_python_2, has_match };
    Ok(Runner { keelback: options.keelback.canonicalize()?, python, host })
}

/// Gives the number of programs that fail.
fn report_faults(
    runner: &Runner,
    mut programs: Vec<Program>,
    modes: &[Mode],
    options: &Options,
) -> io::Result<usize> {
    let count = programs.len();
    while !programs.is_empty()
        && let Some(fault) = runner.find_fault(&programs, modes)?
    {
        programs.retain(|it| it.seed != fault.program.seed);
        let fault = if options.no_shrink { fault } else { runner.shrink(fault) };
        let path = options.out.join(format!("seed_{}.py", fault.program.seed));
        std::fs::write(&path, fault.program.standalone())?;
        println!("{}: {fault}", path.display());
    }
    Ok(count - programs.len())
}
