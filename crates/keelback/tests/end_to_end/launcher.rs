//! The `rpython` launcher, and what a target may define for it.

use std::path::Path;

use crate::commands::GREETER;
use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    outputs_are_named_as_the_original_names_them,
    flags_are_accepted_or_refused_by_name,
    help_includes_the_targets_own,
    early_goals_only_check,
    a_target_reads_and_extends_the_configuration,
    a_target_chooses_its_jit_and_policy,
    a_python_can_start_the_launcher,
];

const RPYTHON: &str = env!("CARGO_BIN_EXE_rpython");

fn rpython(sandbox: &Sandbox, line: &str) -> Outcome {
    let mut command = sandbox.command(RPYTHON);
    Outcome::of(command.arg("--python").arg(&sandbox.python).args(line.split(' ')))
}

fn outputs_are_named_as_the_original_names_them(python: &Path) {
    let named =
        "def target(driver, args):\n    driver.exe_name = 'vm-%(backend)s'\n    return main, None";
    let sandbox = Sandbox::with(python, GREETER);
    sandbox.write("named.py", format!("{GREETER}{named}"));
    for line in ["-O0 program", "--opt=0 named.py", "-O 0 --output=given-%(backend)s named"] {
        rpython(&sandbox, line).exits(0);
    }
    assert_eq!(sandbox.files(), ["given-c", "named.py", "program-c", "program.py", "vm-c"]);
    sandbox.run("program-c").exits(0);
}

fn flags_are_accepted_or_refused_by_name(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let harmless = "-Osize --opt mem --batch --gc=boehm --make-jobs=4 --lldebug --lto --no-log \
        --shared --no-shared --thread --cc=cc --no-profopt --gcrootfinder shadowstack --annot";
    rpython(&sandbox, &format!("{harmless} program.py")).exits(0);
    for flag in ["--sandbox", "--revdb", "--source", "--no-such-flag"] {
        rpython(&sandbox, &format!("{flag} program.py")).exits(2).says(flag);
    }
    rpython(&sandbox, "--platform=arm program.py").exits(2).says("--platform");
    rpython(&sandbox, "--make-jobs=many program.py").exits(2).says("--make-jobs");
    rpython(&sandbox, "absent").exits(1).says("cannot read absent");
    let sandboxed = "def handle_config(config, _):\n    config.translation.sandbox = True\n";
    sandbox.write("program.py", format!("{GREETER}{sandboxed}"));
    rpython(&sandbox, "program.py").exits(1).says("translation.sandbox");
}

fn help_includes_the_targets_own(python: &Path) {
    let help = "def print_help(config):\n    print('collects with ' + config.translation.gc)";
    let sandbox = Sandbox::with(python, format!("{GREETER}{help}"));
    let outcome = rpython(&sandbox, "--help program").exits(0);
    let printed = String::from_utf8_lossy(&outcome.stdout);
    assert!(printed.contains("--output") && printed.ends_with("collects with incminimark\n"));
    assert_eq!(sandbox.files(), ["program.py"]);
}

fn early_goals_only_check(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    rpython(&sandbox, "--rtype program.py").exits(0);
    assert_eq!(sandbox.files(), ["program.py"]);
    sandbox.write("program.py", "def main(argv):\n    return argv + 1\n");
    rpython(&sandbox, "--annotate program.py").exits(1).says("program.py:2");
}

fn a_target_reads_and_extends_the_configuration(python: &Path) {
    let source = "
import sys
from rpython.config.config import BoolOption, IntOption, OptionDescription, to_optparse

take_options = True

def get_additional_config_options():
    return OptionDescription('vm', 'The machine', [
        BoolOption('cache', 'Caches', default=True, cmdline='--cache'),
        BoolOption('fast', 'Hurries', default=False, cmdline='--fast', requires=[('vm.size', 64)]),
        IntOption('size', 'Its size', default=1),
        IntOption('level', 'Its level', default=0),
    ])

def handle_config(config, launcher):
    config.vm.suggest(level=int(launcher.opt), size=2)

def target(driver, args):
    config = driver.config
    rest = to_optparse(config, useoptions=['vm.*']).parse_args(args)[1]
    said = ' '.join(rest + [config.translation.gc, str('--gc=minimark' in sys.argv)])
    def main(argv):
        vm = config.vm
        print('%s %d %d %d %d' % (said, vm.cache, vm.size, vm.level, config.translation.jit))
        return 0
    return main
";
    let sandbox = Sandbox::with(python, source);
    rpython(&sandbox, "-O3 --gc=minimark program.py --no-cache --fast extra").exits(0);
    sandbox.run("program-c").exits(0).prints("extra minimark True 0 64 3 0\n");
}

fn a_target_chooses_its_jit_and_policy(python: &Path) {
    let source = "
from rpython.jit.codewriter.policy import StopAtXPolicy
from rpython.rlib.jit import JitDriver, we_are_jitted

driver = JitDriver(greens=[], reds='auto')

def hidden(): return we_are_jitted()
def shown(): return we_are_jitted()

def main(argv):
    turn = inside = outside = 0
    while turn < 20000:
        driver.jit_merge_point()
        inside |= shown()
        outside |= hidden()
        turn += 1
    print('%d %d' % (inside, outside))
    return 0

def jitpolicy(driver):
    return StopAtXPolicy(hidden)

def target(driver, args):
    driver.config.translation.jit = True
    return main, None
";
    let sandbox = Sandbox::with(python, source);
    rpython(&sandbox, "program.py").exits(0);
    sandbox.run("program-c").exits(0).prints("1 0\n");
}

fn a_python_can_start_the_launcher(python: &Path) {
    let sandbox = Sandbox::with(python, GREETER);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../python/rpython/bin/rpython");
    let mut command = sandbox.command(python);
    command.env("KEELBACK_RPYTHON", RPYTHON).args([script, "-O0", "program.py"]);
    Outcome::of(&mut command).exits(0);
    sandbox.run("program-c").exits(0);
}
