//! The interpreter in `examples/`, built and untranslated.

use std::path::Path;

use crate::cases::compiled_loops;
use crate::sandbox::{Outcome, Sandbox};

crate::tests![pebble_runs_untranslated, pebble_runs_with_a_jit];

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/pebble");

fn check_programs(sandbox: &Sandbox, run: impl Fn(&str) -> Outcome) {
    let primes = "primes below 20000: 2262\nfibonacci(18): 2584\n";
    run(&format!("{FOLDER}/primes.pebble")).exits(0).prints(primes);
    let failures = [
        ("fn main() {\n print(1 / 0) }", "bad.pebble:2: division by zero"),
        ("fn main() {\n n = 2 while 1 { n = n * n } }", "bad.pebble:2: the result is too large"),
        ("fn main() {\n\n print(1 +", "bad.pebble:3: expected a value"),
        ("fn main() { main() }", "nested too deeply"),
    ];
    for (source, message) in failures {
        sandbox.write("bad.pebble", source);
        run("bad.pebble").exits(1).says(message);
    }
    run("absent.pebble").exits(1).says("absent.pebble: cannot read");
}

fn pebble_runs_untranslated(python: &Path) {
    let sandbox = Sandbox::new(python);
    let target = format!("{FOLDER}/pebble.py");
    check_programs(&sandbox, |program| sandbox.keelback(&["python", &target, program]));
}

fn pebble_runs_with_a_jit(python: &Path) {
    let sandbox = Sandbox::new(python);
    let built = sandbox.keelback(&["build", "-Ojit", &format!("{FOLDER}/pebble.py")]).exits(0);
    assert_eq!(built.stderr, "");
    let run = |program: &str| {
        let mut command = sandbox.command(sandbox.path("pebble"));
        Outcome::of(command.arg(program).env("PYPYLOG", "jit-summary:jit.log"))
    };
    check_programs(&sandbox, run);
    let printed = run(&format!("{FOLDER}/collatz.pebble")).exits(0).printed();
    assert_eq!(printed.matches("77031 takes 350 steps").count(), 2, "{printed}");
    assert!(compiled_loops(&sandbox) > 0);
}
