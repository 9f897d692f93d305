//! The interpreters in `examples/`, built and untranslated.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![pebble_runs_untranslated, pebble_runs_with_a_jit, lox_runs_both_ways];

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
    let run = |program: &str| Outcome::of(&mut sandbox.built("pebble", &[program]));
    check_programs(&sandbox, run);
    let printed = run(&format!("{FOLDER}/collatz.pebble")).exits(0).printed();
    assert_eq!(printed.matches("77031 takes 350 steps").count(), 2, "{printed}");
    assert!(sandbox.compiled_loops() > 0);
}

fn lox_runs_both_ways(python: &Path) {
    let (sandbox, target) = (Sandbox::new(python), format!("{FOLDER}/../lox/lox.py"));
    let trees = format!("{FOLDER}/../lox/trees.lox");
    assert_eq!(sandbox.keelback(&["build", "-Ojit", &target]).exits(0).stderr, "");
    let run = |program: &str| Outcome::of(&mut sandbox.built("lox", &[program]));
    run(&trees).exits(0).prints(&sandbox.keelback(&["python", &target, &trees]).exits(0).printed());
    assert!(sandbox.compiled_loops() > 0);
    let failures = [
        ("print 1 +;", 65, "[line 1] Error at ';': Expect expression."),
        ("var a = 1;\na();", 70, "Can only call functions and classes.\n[line 2]"),
        ("fun f() { f(); } f();", 70, "Stack overflow."),
    ];
    for (source, status, message) in failures {
        sandbox.write("bad.lox", source);
        run("bad.lox").exits(status).says(message);
    }
}
