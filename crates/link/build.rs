//! Builds the runtime that this crate carries.
//!
//! Stable Cargo cannot depend on a static library, so a nested Cargo builds `keelback-bundle`. The
//! archive is then linked into single objects that hold only what a program can name, which spares
//! every later link the search through Rust's standard library.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use keelback_abi::heap::Helper;
use keelback_abi::natives::Native;
use keelback_abi::{extension, jit, state};

const LINKER_SCRIPT: &str = "prelink.ld";

fn main() {
    println!("cargo::rerun-if-changed={LINKER_SCRIPT}");
    let out = PathBuf::from(variable("OUT_DIR"));
    let archive = build_archive(&out);
    let helpers = Helper::ALL.iter().map(|helper| helper.symbol());
    let natives = Native::ALL.iter().map(|native| native.info().symbol);
    let mut symbols: Vec<_> = helpers.chain(natives).chain(["main", state::STATE_SYMBOL]).collect();
    prelink(&archive, &symbols, &out.join("runtime.o"));
    symbols.extend([jit::RUN_SYMBOL, jit::NOTIFY_SYMBOL, extension::INIT_SYMBOL]);
    prelink(&archive, &symbols, &out.join("runtime-whole.o"));
}

fn build_archive(out: &Path) -> PathBuf {
    let manifest_dir = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let workspace = manifest_dir.ancestors().nth(2).expect("the crate is in `crates`");
    // Beside the profile's `build` folder, so that `check`, `build` and `test` share the work.
    let target_dir = out.ancestors().nth(3).unwrap_or(out).join("keelback-runtime");
    let (triple, is_debug) = (variable("TARGET"), variable("PROFILE") == "debug");
    let remap = format!("--remap-path-prefix={}=", workspace.display());

    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(workspace);
    cargo.args(["rustc", "--release", "--locked", "--package", "keelback-bundle"]);
    cargo.args(["--crate-type", "staticlib", "--target", &triple]);
    cargo.arg("--target-dir").arg(&target_dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", &target_dir);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", ["-Cforce-frame-pointers=yes", &remap].join("\x1f"));
    cargo.env("CARGO_PROFILE_RELEASE_PANIC", "abort");
    cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", if is_debug { "16" } else { "1" });
    cargo.env("CARGO_PROFILE_RELEASE_LTO", if is_debug { "false" } else { "fat" });
    cargo.env("CARGO_INCREMENTAL", if is_debug { "1" } else { "0" });
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(&mut cargo);

    let archive = target_dir.join(triple).join("release/libkeelback_bundle.a");
    watch_sources(&archive.with_extension("d"), workspace);
    archive
}

/// Asks to run again when a file that Cargo lists for the archive changes, or its manifest.
fn watch_sources(dep_info: &Path, workspace: &Path) {
    let text = std::fs::read_to_string(dep_info).expect("Cargo lists the archive's sources");
    let (_, sources) = text.split_once(": ").expect("the list is a Make rule");
    let sources = sources.replace("\\ ", "\0");
    for source in sources.split_whitespace().map(|path| workspace.join(path.replace('\0', " "))) {
        let manifest = source.ancestors().map(|it| it.join("Cargo.toml")).find(|it| it.exists());
        for path in manifest.into_iter().chain([source]) {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    println!("cargo::rerun-if-changed={}", workspace.join("Cargo.lock").display());
}

fn prelink(archive: &Path, symbols: &[&str], output: &Path) {
    let mut cc = Command::new("cc");
    cc.args(["-r", "-nostdlib", "-Wl,--gc-sections,--strip-debug,--force-group-allocation"]);
    cc.args(["-T", LINKER_SCRIPT]);
    cc.args(symbols.iter().map(|symbol| format!("-Wl,--undefined={symbol}")));
    run(cc.arg(archive).arg("-o").arg(output));
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
}

fn run(command: &mut Command) {
    let program = command.get_program().display().to_string();
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(status.success(), "{program} failed to build the runtime");
}
