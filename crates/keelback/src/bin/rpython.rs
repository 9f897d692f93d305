//! The `rpython` command.

fn main() -> std::process::ExitCode {
    keelback::rpython()
}
