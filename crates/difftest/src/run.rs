//! Runs programs on Python and in each mode, and narrows a disagreement down to one small program.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::Host;
use crate::program::{IMPORT, Program, SUPPORT};

const MAIN: &str = include_str!("python/main.py");
const BUILD_TIME_LIMIT: &str = "900s";
const RUN_TIME_LIMIT: &str = "60s";
/// The line that comes before the output of each program.
const SEPARATOR: &str = "=== next program\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    Interpreter,
    O0,
    O2,
    Llvm,
    /// As `llvm`, but clang does not optimise, which takes a quarter of the time
    QuickLlvm,
    Jit,
}

impl Mode {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Mode::Interpreter | Mode::O0 => &["-O0"],
            Mode::O2 => &["-O2"],
            Mode::Llvm | Mode::QuickLlvm => &["-O2", "--backend=llvm"],
            Mode::Jit => &["-Ojit"],
        }
    }

    /// The `KEELBACK_JIT` and `KEELBACK_STRESS` of each run.
    fn settings(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Mode::Jit => &[
                ("threshold=3,trace_eagerness=2", "verify"),
                ("threshold=5,trace_eagerness=1,function_threshold=2", "gc=13"),
                ("threshold=2,trace_eagerness=3", "deopt=7"),
            ],
            _ => &[("", ""), ("", "gc=13")],
        }
    }
}

pub struct Runner {
    pub keelback: PathBuf,
    pub python: PathBuf,
    pub host: Host,
}

pub struct Fault {
    pub program: Program,
    pub mode: Mode,
    symptom: Symptom,
}

struct Symptom {
    /// What must stay the same while the program shrinks.
    kind: String,
    detail: String,
    /// The place of the program that went wrong, if the output shows it.
    suspect: Option<usize>,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Fault { program, mode, symptom } = self;
        write!(formatter, "seed {} in {mode:?}: {}\n{}", program.seed, symptom.kind, symptom.detail)
    }
}

impl Runner {
    /// The first program that some mode gets wrong, if there is one.
    pub fn find_fault(&self, programs: &[Program], modes: &[Mode]) -> io::Result<Option<Fault>> {
        let Some((mode, symptom)) = self.compare(programs, modes)? else { return Ok(None) };
        if programs.len() > 1 {
            let named = |it: &Program| symptom.detail.contains(&format!("program_{}.py", it.seed));
            let place = symptom.suspect.or_else(|| programs.iter().position(named));
            let suspect = place.and_then(|place| programs.get(place..=place));
            let (first, second) = programs.split_at(programs.len() / 2);
            for some in suspect.into_iter().chain([first, second]) {
                if let Some(fault) = self.find_fault(some, &[mode])? {
                    return Ok(Some(fault));
                }
            }
            let (count, seed) = (programs.len(), programs[0].seed);
            let Symptom { kind, detail, .. } = symptom;
            let message = format!("only together do the {count} from seed {seed} fail in {mode:?}");
            return Err(io::Error::other(format!("{message}: {kind}\n{detail}")));
        }
        Ok(Some(Fault { program: programs[0].clone(), mode, symptom }))
    }

    pub fn shrink(&self, fault: Fault) -> Fault {
        let Fault { program, mode, mut symptom } = fault;
        let program = program.shrink(|simpler| {
            match self.compare(std::slice::from_ref(simpler), &[mode]) {
                Ok(Some((_, found))) if found.kind == symptom.kind => symptom = found,
                _ => return false,
            }
            true
        });
        Fault { program, mode, symptom }
    }

    /// It is an error if Python itself fails.
    fn compare(&self, programs: &[Program], modes: &[Mode]) -> io::Result<Option<(Mode, Symptom)>> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        self.write_targets(folder, programs)?;
        let expected = self.keelback(folder, "python", &["handled.py", "0"]).output()?;
        if !expected.status.success() {
            let said = String::from_utf8_lossy(&expected.stderr);
            return Err(io::Error::other(format!("a program fails on Python:\n{said}")));
        }
        for &mode in modes {
            if let Some(symptom) = self.try_mode(folder, mode, &expected.stdout)? {
                return Ok(Some((mode, symptom)));
            }
        }
        Ok(None)
    }

    fn try_mode(&self, folder: &Path, mode: Mode, expected: &[u8]) -> io::Result<Option<Symptom>> {
        if mode == Mode::Interpreter {
            let flags = [mode.flags(), &["--interpret", "handled.py", "--", "0"]].concat();
            return Ok(symptom(&self.keelback(folder, "run", &flags).output()?, expected));
        }
        let mut build = self.keelback(folder, "build", mode.flags());
        if mode == Mode::QuickLlvm {
            // Clang's own way to change its arguments. The `#` keeps it quiet.
            build.env("CCC_OVERRIDE_OPTIONS", "#O0");
        }
        if let Some(symptom) = symptom(&build.arg("target.py").output()?, b"") {
            return Ok(Some(symptom));
        }
        for (jit, stress) in mode.settings() {
            let output = run_all(folder, [("KEELBACK_JIT", jit), ("KEELBACK_STRESS", stress)])?;
            if let Some(symptom) = symptom(&output, expected) {
                let said = symptom.detail;
                let detail = format!("with KEELBACK_JIT={jit} KEELBACK_STRESS={stress}\n{said}");
                return Ok(Some(Symptom { detail, ..symptom }));
            }
        }
        Ok(None)
    }

    fn keelback(&self, folder: &Path, subcommand: &str, arguments: &[&str]) -> Command {
        let mut command = limited(folder, BUILD_TIME_LIMIT, &self.keelback);
        command.arg(subcommand).arg("--python").arg(&self.python).args(arguments);
        command
    }

    /// Both targets run the programs from the one that their argument numbers. A failed check
    /// stops `target.py`, while `handled.py` prints its name and goes on.
    fn write_targets(&self, folder: &Path, programs: &[Program]) -> io::Result<()> {
        fs::write(folder.join("support.py"), SUPPORT)?;
        let (mut imports, mut functions) = (IMPORT.to_owned(), String::new());
        for program in programs {
            let name = format!("program_{}", program.seed);
            fs::write(folder.join(format!("{name}.py")), IMPORT.to_owned() + &program.text())?;
            imports += &format!("import {name}\n");
            functions += &format!("{name}.run, ");
        }
        let mut handled = "try:\n            run()".to_owned();
        for check in self.host.checks() {
            handled += &format!("\n        except {check}:\n            print('{check}')");
        }
        for (file, call) in [("target.py", "run()"), ("handled.py", &handled)] {
            let main = MAIN.replace("FUNCTIONS", &functions).replace("CALL", call);
            fs::write(folder.join(file), imports.clone() + &main)?;
        }
        Ok(())
    }
}

/// Runs the executable again after each program that stops it, and notes why as `handled.py` does.
fn run_all(folder: &Path, environment: [(&str, &str); 2]) -> io::Result<Output> {
    let mut printed = Vec::new();
    loop {
        let mut command = limited(folder, RUN_TIME_LIMIT, &folder.join("target"));
        let output = command.arg(programs_in(&printed).to_string()).envs(environment).output()?;
        printed.extend(&output.stdout);
        let report = String::from_utf8_lossy(&output.stderr);
        if output.status.code() != Some(1) || programs_in(&output.stdout) == 0 {
            return Ok(Output { stdout: printed, ..output });
        }
        let last_line = report.lines().last().unwrap_or_default();
        writeln!(printed, "{}", last_line.split(':').next().unwrap_or_default())?;
    }
}

fn programs_in(printed: &[u8]) -> usize {
    String::from_utf8_lossy(printed).matches(SEPARATOR).count()
}

fn limited(folder: &Path, time: &str, program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg(time).arg(program).current_dir(folder).stdin(Stdio::null());
    command.env("PYTHONIOENCODING", "utf-8");
    command
}

fn symptom(output: &Output, expected: &[u8]) -> Option<Symptom> {
    let detail = String::from_utf8_lossy(&output.stderr).into_owned();
    let kind = match output.status.success() {
        true if output.stdout == expected => return None,
        true => "wrong output".to_owned(),
        false => {
            let code =
                detail.lines().find_map(|line| line.strip_prefix("error[")?.split(']').next());
            format!("{} {}", output.status, code.unwrap_or_default())
        }
    };
    let agreed = output.stdout.iter().zip(expected).take_while(|(ours, its)| ours == its).count();
    Some(Symptom { kind, detail, suspect: programs_in(&expected[..agreed]).checked_sub(1) })
}
