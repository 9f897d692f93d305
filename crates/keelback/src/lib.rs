//! The `keelback` and `rpython` commands. They order the stages and show what those report, and
//! hold no logic of the compiler's.

mod cli;
mod commands;
mod console;
mod launcher;
mod output;
mod pipeline;
mod tracing;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The stages recurse over the user's syntax and calls. Only the pages that they touch cost memory.
const STACK_SIZE: usize = 256 << 20;

/// The reason has been printed.
struct Failed;

pub fn keelback() -> ExitCode {
    execute(cli::Cli::parse().command)
}

pub fn rpython() -> ExitCode {
    execute(launcher::parse())
}

fn execute(command: cli::Command) -> ExitCode {
    output::survive_file_size_limit();
    let compiler = std::thread::Builder::new().stack_size(STACK_SIZE);
    match compiler.spawn(|| commands::execute(command)).map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Ok(Err(Failed))) => ExitCode::FAILURE,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => {
            eprintln!("error: cannot start the compiler's thread: {error}");
            ExitCode::FAILURE
        }
    }
}
