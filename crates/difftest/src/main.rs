use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;
use keelback_difftest::{Mode, Runner, generate};

/// Checks that random programs print the same on Python and in every build mode
#[derive(Parser)]
struct Options {
    /// The command to test
    keelback: PathBuf,
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// How many programs share an executable
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "o0,o2,jit,interpreter,llvm")]
    modes: Vec<Mode>,
    /// Where to write a program that fails
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    out: PathBuf,
    /// Leave a program that fails as it was generated
    #[arg(long)]
    no_shrink: bool,
}

fn main() -> io::Result<ExitCode> {
    let options = Options::parse();
    let version = Command::new(&options.python).args(["-c", "print(1 / 2)"]).output()?;
    let is_python_3 = version.stdout.starts_with(b"0.5");
    let runner = Runner { keelback: options.keelback.canonicalize()?, python: options.python };
    let end = options.seed + options.count;
    let mut status = ExitCode::SUCCESS;
    for first in (options.seed..end).step_by(options.batch as usize) {
        let seeds = first..end.min(first + options.batch);
        let programs: Vec<_> = seeds.clone().map(|seed| generate(seed, is_python_3)).collect();
        match runner.find_fault(&programs, &options.modes) {
            Ok(None) => {
                println!("seeds {seeds:?} agree");
                continue;
            }
            Ok(Some(fault)) => {
                let fault = if options.no_shrink { fault } else { runner.shrink(fault) };
                let path = options.out.join(format!("seed_{}.py", fault.program.seed));
                std::fs::write(&path, fault.program.standalone())?;
                println!("{}: {fault}", path.display());
            }
            Err(error) => println!("seeds {seeds:?}: {error}"),
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}
