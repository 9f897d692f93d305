//! What each subcommand does when all goes well.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    build_names_its_output,
    run_passes_arguments_and_status,
    check_writes_nothing,
    python_runs_a_script_untranslated,
    graph_prints_a_function,
    what_an_import_prints_stays_out_of_the_output,
    builds_are_reproducible,
    completions_know_the_passes,
    parallel_builds_share_a_folder_and_a_cache,
];

pub const GREETER: &str = "
def greeting(name):
    return 'hello ' + name

def main(argv):
    for name in argv[1:]:
        print(greeting(name))
    return len(argv) - 1
";

fn build_names_its_output(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    assert_eq!(sandbox.keelback(&["build", "program.py"]).exits(0).prints("").stderr, "");
    sandbox.run("program").exits(0);
    let target = "
def target(driver, args):
    driver.exe_name = args[0] + ('-jit' if driver.config.translation.jit else '')
    return main, None
";
    sandbox.write("my-target.py", GREETER.to_owned() + target);
    sandbox.keelback(&["build", "-Ojit", "my-target.py", "--", "named"]).exits(0);
    sandbox.keelback(&["build", "-o", "chosen", "my-target.py", "--", "named"]).exits(0);
    assert_eq!(sandbox.files(), ["chosen", "my-target.py", "named-jit", "program", "program.py"]);
}

fn run_passes_arguments_and_status(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let mut command = sandbox.keelback_command(&["run", "program.py", "--", "a b", "--c"]);
    Outcome::of(command.env("TMPDIR", sandbox.path(""))).exits(2).prints("hello a b\nhello --c\n");
    assert_eq!(sandbox.files(), ["program.py"]);
}

fn check_writes_nothing(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let outcome = sandbox.keelback(&["check", "-Ojit", "-o", "out", "--timings", "program.py"]);
    outcome.exits(0).prints("").says("ms  importing");
    assert_eq!(sandbox.files(), ["program.py"]);
}

fn python_runs_a_script_untranslated(python: &Path) {
    let source = "
import sys, helper
from rpython.rlib.objectmodel import we_are_translated
print('%s %s %s' % (__name__, we_are_translated(), sys.argv))
sys.exit(helper.STATUS)
";
    let sandbox = Sandbox::with(python, source);
    sandbox.write("helper.py", "exec('STATUS = 5')");
    let outcome = sandbox.keelback(&["python", "program.py", "--python", "-h"]);
    outcome.exits(5).prints("__main__ False ['program.py', '--python', '-h']\n");
    assert_eq!(sandbox.files(), ["helper.py", "program.py"]);
    sandbox.keelback(&["python", "-m", "program", "-h"]).exits(5);
    sandbox.keelback(&["python", "-m", "absent"]).exits(1).says("No module named absent");
    sandbox.write("program.py", "\nraise KeyError(1)");
    sandbox.keelback(&["python", "program.py"]).exits(1).says("line 2").says("KeyError");
}

fn graph_prints_a_function(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let whole = sandbox.keelback(&["graph", "-O0", "program.py"]).exits(0).printed();
    let args = ["graph", "--function", "greeting", "--after", "join-blocks", "program.py"];
    let one = sandbox.keelback(&args).exits(0).printed();
    assert!(one.contains("greeting") && whole.contains("greeting") && one.len() < whole.len());
    sandbox.keelback(&["graph", "-O0", "-o", "graphs", "program.py"]).exits(0).prints("");
    assert_eq!(sandbox.read("graphs"), whole.as_bytes());
    sandbox.keelback(&["graph", "--function", "greet", "program.py"]).exits(1).says("`greet`");
}

fn what_an_import_prints_stays_out_of_the_output(python: &Path) {
    let sandbox = Sandbox::with(python, format!("print('importing')\n{GREETER}"));
    sandbox.keelback(&["run", "program.py", "--", "x"]).prints("hello x\n").says("importing");
}

fn completions_know_the_passes(python: &Path) {
    let outcome = Sandbox::new(python).keelback_alone(&["completions", "bash"]);
    assert!(outcome.exits(0).printed().contains("join-blocks"));
}

fn builds_are_reproducible(python: &Path) {
    let case = include_str!("../cases/jit/bytecode_interpreter.py");
    let builds = [Sandbox::with(python, case), Sandbox::with(python, case)].map(|sandbox| {
        sandbox.keelback(&["build", "-Ojit", "program.py"]).exits(0);
        sandbox.read("program")
    });
    assert!(builds[0] == builds[1], "two builds differ");
}

fn parallel_builds_share_a_folder_and_a_cache(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut command = sandbox.keelback_command(&["build", "program.py"]);
                Outcome::of(command.env("KEELBACK_CACHE", "cache")).exits(0);
            });
        }
    });
    sandbox.run("program").exits(0);
    assert_eq!(sandbox.files(), ["cache", "program", "program.py"]);
}
