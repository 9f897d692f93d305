//! The `keelback` command. It orders the stages and shows what they report, and holds no logic of
//! the compiler's.

mod cli;
mod commands;
mod console;
mod output;
mod pipeline;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The stages recurse over the user's syntax and calls. Only the pages that they touch cost memory.
const STACK_SIZE: usize = 256 << 20;

/// The reason has been printed.
struct Failed;

fn main() -> ExitCode {
    let command = cli::Cli::parse().command;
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
