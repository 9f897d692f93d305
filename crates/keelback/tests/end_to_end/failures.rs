//! What happens when the user, the program or the machine gets something wrong.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::commands::GREETER;
use crate::sandbox::{KEELBACK, Outcome, Sandbox};

crate::tests![
    bad_usage_has_status_2,
    missing_things_are_named,
    import_errors_show_the_programs_line,
    errors_come_as_json,
    errors_in_generated_source_show_it,
    a_failed_build_keeps_the_previous_output,
    an_interrupted_link_leaves_nothing_behind,
    a_full_disk_leaves_nothing_behind,
    a_killed_host_leaves_no_folder,
    an_import_may_read_input_and_fork,
    the_host_ends_with_the_compiler,
    the_host_may_die_during_inference,
];

const ILL_TYPED: &str = "def main(argv):\n    return len(len(argv))\n";

fn bad_usage_has_status_2(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let cases: [(&[&str], &str); 5] = [
        (&["build"], "TARGET.py"),
        (&["build", "-O3", "program.py"], "'3'"),
        (&["build", "--disable-pass", "nonsense", "program.py"], "join-blocks"),
        (&["graph", "--after", "nonsense", "program.py"], "join-blocks"),
        (&["build", "-o", "./program.py", "program.py"], "the target itself"),
    ];
    for (args, message) in cases {
        sandbox.keelback(args).exits(2).says(message);
    }
    assert_eq!(sandbox.read("program.py"), GREETER.as_bytes());
}

fn missing_things_are_named(python: &Path) {
    let mut sandbox = Sandbox::with(python, GREETER);
    sandbox.keelback(&["build", "absent.py"]).exits(1).says("absent.py");
    sandbox.keelback(&["python", "absent.py"]).exits(1).says("absent.py");
    sandbox.keelback(&["build", "-o", "nowhere/out", "program.py"]).exits(1).says("nowhere");
    let mut command = sandbox.bare_command(KEELBACK);
    command.args(["build", "program.py", "--python"]).arg(python).env("PATH", "").env_remove("CC");
    Outcome::of(&mut command).exits(1).says("`cc`");
    sandbox.python = "no-such-python".into();
    sandbox.keelback(&["check", "program.py"]).exits(1).says("`no-such-python`");
    sandbox.python = "true".into();
    sandbox.keelback(&["check", "program.py"]).exits(1).says("did not start as a Python");
}

fn import_errors_show_the_programs_line(python: &Path) {
    let cases = [
        ("\nx = (1 2)\n", "x = (1 2)"),
        ("\nraise ValueError('too soon')\n", "ValueError: too soon"),
        ("import sys\nsys.exit(0)\n", "exit(0)"),
    ];
    for (source, message) in cases {
        let outcome = Sandbox::with(python, source).keelback(&["build", "program.py"]);
        outcome.exits(1).says("program.py:2").says(message);
    }
}

fn errors_come_as_json(python: &Path) {
    let sandbox = Sandbox::with(python, format!("print('noise')\n{ILL_TYPED}"));
    let outcome = sandbox.keelback(&["check", "--message-format", "json", "program.py"]).exits(1);
    let error: serde_json::Value = serde_json::from_slice(&outcome.stdout).unwrap();
    assert_eq!((&error["file"], &error["line"]), (&"program.py".into(), &3.into()));
    assert_eq!(error["severity"], "error");
}

fn errors_in_generated_source_show_it(python: &Path) {
    let sandbox = Sandbox::with(python, format!("\nexec({ILL_TYPED:?})"));
    let outcome = sandbox.keelback(&["check", "program.py"]).exits(1);
    outcome.says("<exec at program.py:2>:2").says("return len(len(argv))");
}

/// A sandbox with a built `program`, and a `cc` in `tools` that runs the script.
fn built_with_linker(python: &Path, script: &str) -> (Sandbox, Vec<u8>) {
    let sandbox = Sandbox::with(python, GREETER);
    sandbox.keelback(&["build", "-O0", "program.py"]).exits(0);
    sandbox.write("tools/cc", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path("tools/cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let previous = sandbox.read("program");
    (sandbox, previous)
}

fn build_with_tools(sandbox: &Sandbox) -> std::process::Command {
    let mut command = sandbox.bare_command(KEELBACK);
    command.args(["build", "program.py", "--python"]).arg(&sandbox.python).env_remove("CC");
    command.env("PATH", sandbox.path("tools")).env("TMPDIR", sandbox.path(""));
    command
}

fn a_failed_build_keeps_the_previous_output(python: &Path) {
    let (sandbox, previous) = built_with_linker(python, "echo 'No space left' >&2; exit 1");
    Outcome::of(&mut build_with_tools(&sandbox)).exits(1).says("No space left");
    sandbox.write("program.py", ILL_TYPED);
    sandbox.keelback(&["build", "program.py"]).exits(1).says("program.py:2");
    sandbox.write("program.py", "import os\nos.kill(os.getpid(), 9)");
    sandbox.keelback(&["build", "program.py"]).exits(1).says("the host Python stopped");
    assert!(sandbox.read("program") == previous);
    assert_eq!(sandbox.files(), ["program", "program.py", "tools"]);
}

fn an_interrupted_link_leaves_nothing_behind(python: &Path) {
    let (sandbox, previous) = built_with_linker(python, "kill -TERM $PPID $$");
    assert_eq!(build_with_tools(&sandbox).status().unwrap().signal(), Some(libc::SIGTERM));
    assert!(sandbox.read("program") == previous);
    assert_eq!(sandbox.files(), ["program", "program.py", "tools"]);
}

fn a_full_disk_leaves_nothing_behind(python: &Path) {
    let (sandbox, previous) = built_with_linker(python, "");
    let script = "ulimit -f 100; exec \"$0\" build --python \"$1\" program.py";
    let outcome = Outcome::of(sandbox.command("sh").args(["-c", script, KEELBACK]).arg(python));
    outcome.exits(1).says("cannot write");
    assert!(sandbox.read("program") == previous);
    assert_eq!(sandbox.files(), ["program", "program.py", "tools"]);
}

fn a_killed_host_leaves_no_folder(python: &Path) {
    let source = "
import os
from rpython.tool.udir import udir
udir.join('file').write('text')
os.kill(os.getpid(), 9)
";
    let sandbox = Sandbox::with(python, source);
    let mut command = sandbox.keelback_command(&["build", "program.py"]);
    Outcome::of(command.env("TMPDIR", sandbox.path(""))).exits(1).says("the host Python stopped");
    wait_until("the folder is gone", || sandbox.files() == ["program.py"]);
}

fn an_import_may_read_input_and_fork(python: &Path) {
    let source = "
import os, sys
LENGTH = len(sys.stdin.read())
if os.fork() == 0: sys.exit(0)
os.wait()
def main(argv): return 7 + LENGTH
";
    Sandbox::with(python, source).keelback(&["run", "-O0", "program.py"]).exits(7);
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "it is never so that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn the_host_may_die_during_inference(python: &Path) {
    let source = "
import os
class Fatal(object):
    def _freeze_(self): os.kill(os.getpid(), 9)
FATAL = Fatal()
def main(argv): return len(str(FATAL.size))
";
    let outcome = Sandbox::with(python, source).keelback(&["build", "program.py"]);
    outcome.exits(1).says("the host Python stopped");
}

fn the_host_ends_with_the_compiler(python: &Path) {
    let source = "
import os, time
with open('pid', 'w') as file: file.write(str(os.getpid()))
os.kill(os.getppid(), 9)
time.sleep(60)
";
    let sandbox = Sandbox::with(python, source);
    let mut command = sandbox.bare_command(KEELBACK);
    command.args(["check", "program.py", "--python"]).arg(python).status().unwrap();
    let status = format!("/proc/{}/status", String::from_utf8(sandbox.read("pid")).unwrap());
    let is_running = || fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"));
    wait_until("the host has ended", || !is_running());
}
