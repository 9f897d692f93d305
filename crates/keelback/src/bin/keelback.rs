//! The `keelback` command.

fn main() -> std::process::ExitCode {
    keelback::keelback()
}
