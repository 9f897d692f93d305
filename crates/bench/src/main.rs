//! Runs executables on the workloads of a file, interleaved, and compares their medians.
//!
//! It knows nothing of keelback: an executable is any command. `docs/benchmarks.md` describes it.

mod measure;
mod table;
mod workload;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::measure::{Clock, Sample};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Compares the speed and memory of executables on a set of workloads
#[derive(Parser)]
struct Options {
    /// A TOML file of workloads
    workloads: PathBuf,
    #[arg(required = true)]
    executables: Vec<PathBuf>,
    /// The executable to compare with [default: the first]
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// How often each executable runs each workload
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Run only these workloads
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// How to time a workload that has no pattern
    #[arg(long, value_enum, default_value_t = Clock::Cpu)]
    clock: Clock,
}

fn main() -> ExitCode {
    match compare(Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Whether every run succeeded.
fn compare(options: Options) -> Result<bool> {
    let workloads = workload::read(&options.workloads, &options.only)?;
    let executables: Vec<&PathBuf> = options.peer.iter().chain(&options.executables).collect();
    let names =
        executables.iter().map(|path| path.file_name().unwrap_or_default().display().to_string());
    let mut table = table::Table::new(names.collect(), workloads.iter().map(|it| it.name.as_str()));
    println!("{}", table.header());
    let mut all_ran = true;
    for workload in &workloads {
        let mut samples: Vec<Result<Vec<Sample>>> =
            executables.iter().map(|_| Ok(Vec::new())).collect();
        for round in 0..options.runs as usize {
            // Each round starts with another executable, so that drift favours none.
            for turn in 0..executables.len() {
                let index = (round + turn) % executables.len();
                if let Ok(earlier) = &mut samples[index] {
                    match measure::run(executables[index], workload, options.clock) {
                        Ok(sample) => earlier.push(sample),
                        Err(error) => samples[index] = Err(error),
                    }
                }
            }
        }
        for (executable, samples) in executables.iter().zip(&samples) {
            if let Err(error) = samples {
                eprintln!("{} failed on {}: {error}", executable.display(), workload.name);
                all_ran = false;
            }
        }
        let medians = samples.iter().map(|samples| samples.as_deref().ok().map(Sample::median));
        println!("{}", table.row(&workload.name, medians.collect()));
    }
    println!("{}", table.summary());
    Ok(all_ran)
}
