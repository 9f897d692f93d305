//! The programs in `tests/cases`, in each mode of building and running.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use keelback_opt::PASSES;
use keelback_testkit::{Tool, trial};
use libtest_mimic::Trial;

use crate::sandbox::{Outcome, Sandbox};

const STRESS: [(&str, &str); 1] = [("KEELBACK_STRESS", "gc=101")];
const JIT_STRESS: [(&str, &str); 4] = [
    ("KEELBACK_STRESS", "gc=101"),
    ("KEELBACK_STRESS", "deopt=7"),
    ("KEELBACK_JIT", "threshold=3,trace_eagerness=2"),
    ("KEELBACK_JIT", "off"),
];

#[derive(Clone)]
struct Case {
    folder: &'static str,
    path: PathBuf,
    source: String,
}

pub fn trials(pythons: &[Tool], clang: &Tool) -> Vec<Trial> {
    let mut trials = Vec::new();
    for (number, case) in all_cases().into_iter().enumerate() {
        for python in pythons.iter().filter(|python| case.suits(python)) {
            let stem = case.path.file_stem().unwrap().display();
            let name = format!("{}::{stem}::{}", case.folder, python.name);
            if case.marks("# error").next().is_some() {
                let case = case.clone();
                trials.push(trial(name, [python], move |[python]| {
                    case.is_refused(&python);
                    Ok(())
                }));
                continue;
            }
            for flags in case.modes(number) {
                let case = case.clone();
                let tool = if flags.contains("llvm") { clang } else { python };
                trials.push(trial(
                    format!("{name}::{flags}"),
                    [python, tool],
                    move |[python, _]| {
                        case.builds_and_runs(&python, &flags);
                        Ok(())
                    },
                ));
            }
        }
    }
    trials
}

fn all_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for folder in ["both", "py2", "py3", "jit", "library", "c", "reject", "stop", "regress"] {
        let entries =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(folder));
        let paths: BTreeSet<_> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
        for path in paths.into_iter().filter(|path| path.extension().is_some_and(|it| it == "py")) {
            let source = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            cases.push(Case { folder, path, source });
        }
    }
    cases
}

impl Case {
    /// The number of each line that has this comment, and the rest of the comment.
    fn marks<'a>(&'a self, mark: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = (1..).zip(self.source.lines());
        lines.filter_map(move |(number, line)| Some((number, line.split_once(mark)?.1.trim())))
    }

    fn suits(&self, python: &Tool) -> bool {
        if self.source.contains("needs Python 3.10") && !python.has_match {
            return false;
        }
        match self.marks("# dialect:").next() {
            Some((_, dialect)) => python.is_python_2 == (dialect == "2"),
            None => self.folder != if python.is_python_2 { "py3" } else { "py2" },
        }
    }

    /// The flags of each build. Unless asked for all, each case leaves out one pass, in rotation.
    fn modes(&self, number: usize) -> Vec<String> {
        let has_jit = self.folder == "jit" || self.source.contains("JitDriver");
        let level = if has_jit { "-Ojit" } else { "-O2" };
        let mut modes = vec![level.to_owned(), format!("{level} --backend=llvm")];
        if env::var_os("KEELBACK_TEST_EVERY_PASS").is_some() {
            let without =
                |pass| modes.iter().map(move |mode| format!("{mode} --disable-pass={pass}"));
            modes.extend(PASSES.iter().flat_map(without).collect::<Vec<_>>());
        } else {
            modes.push(format!("{level} --disable-pass={}", PASSES[number % PASSES.len()]));
        }
        modes.push("-O0".to_owned());
        modes
    }

    fn builds_and_runs(&self, python: &Path, flags: &str) {
        let sandbox = Sandbox::new(python);
        let mut build = sandbox.keelback_command(&["build", "-o", "case"]);
        Outcome::of(build.args(flags.split(' ')).arg(&self.path)).exits(0);
        let expected = fs::read(self.path.with_extension("out")).unwrap_or_else(|_| {
            // What such a case prints depends on the version of Python.
            Outcome::of(sandbox.command(python).arg(&self.path)).exits(0).stdout
        });
        let has_jit = flags.contains("-Ojit");
        let settings = if has_jit { &JIT_STRESS[..] } else { &STRESS[..] };
        for setting in [None].into_iter().chain(settings.iter().copied().map(Some)) {
            let outcome = Outcome::of(sandbox.built("case", &[]).envs(setting));
            let context = format!("with {setting:?}: {}", outcome.stderr);
            self.check_run(&outcome, &expected, &context);
            if has_jit && setting != Some(("KEELBACK_JIT", "off")) {
                assert!(sandbox.compiled_loops() > 0, "no loop was compiled with {setting:?}");
            }
        }
    }

    fn check_run(&self, outcome: &Outcome, expected: &[u8], context: &str) {
        match self.marks("# stops:").next() {
            None => assert_eq!(outcome.status, Some(0), "{context}"),
            Some((line, exception)) => {
                assert!(matches!(outcome.status, Some(1..124)), "{:?} {context}", outcome.status);
                assert!(outcome.stderr.contains(exception), "no {exception} {context}");
                assert!(
                    self.lines_named(&outcome.stderr).contains(&line),
                    "no line {line} {context}"
                );
            }
        }
        let (found, wanted) = (outcome.printed(), String::from_utf8_lossy(expected));
        let difference = found.lines().zip(wanted.lines()).find(|(found, wanted)| found != wanted);
        assert!(outcome.stdout == expected, "wrong output {difference:?} {context}");
    }

    /// Lines marked `# error` are alternatives. `# error 1`, `# error 2`... must each be reported.
    fn is_refused(&self, python: &Path) {
        let outcome =
            Outcome::of(Sandbox::new(python).keelback_command(&["check"]).arg(&self.path));
        let said = outcome.exits(1).stderr;
        let named = self.lines_named(&said);
        let mut errors: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for (line, error) in self.marks("# error") {
            errors.entry(error).or_default().insert(line);
        }
        assert!(named.len() <= 6 * errors.len(), "names too many lines to be of use:\n{said}");
        for lines in errors.values() {
            assert!(!lines.is_disjoint(&named), "names none of the lines {lines:?}:\n{said}");
        }
    }

    /// As `FILE:LINE`, or as in a Python traceback.
    fn lines_named(&self, text: &str) -> BTreeSet<usize> {
        let rests = text.split(self.path.file_name().unwrap().to_str().unwrap()).skip(1);
        let rests =
            rests.filter_map(|rest| rest.strip_prefix(':').or(rest.strip_prefix("\", line ")));
        rests.filter_map(leading_number).collect()
    }
}

fn leading_number(text: &str) -> Option<usize> {
    text.trim_start().split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}
