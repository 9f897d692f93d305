//! Runs programs on Python and in each mode, and narrows a disagreement down to one small program.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::program::{IMPORT, Program, SUPPORT};

const TIME_LIMIT: &str = "600s";
const EAGER_JIT: (&str, &str) = ("KEELBACK_JIT", "threshold=3,trace_eagerness=2");

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    Interpreter,
    O0,
    O2,
    Llvm,
    Jit,
}

impl Mode {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Mode::Interpreter | Mode::O0 => &["-O0"],
            Mode::O2 => &["-O2"],
            Mode::Llvm => &["-O2", "--backend=llvm"],
            Mode::Jit => &["-Ojit"],
        }
    }

    /// The `KEELBACK_STRESS` of each run.
    fn stresses(self) -> &'static [&'static str] {
        match self {
            Mode::Jit => &["verify", "gc=13", "deopt=7"],
            _ => &["", "gc=13"],
        }
    }
}

pub struct Runner {
    pub keelback: PathBuf,
    pub python: PathBuf,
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
            let (first, second) = programs.split_at(programs.len() / 2);
            for half in [first, second] {
                if let Some(fault) = self.find_fault(half, &[mode])? {
                    return Ok(Some(fault));
                }
            }
            let (count, seed) = (programs.len(), programs[0].seed);
            let Symptom { kind, detail } = symptom;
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
        write_target(folder, programs)?;
        let expected = self.keelback(folder, "python", &[]).output()?;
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
            let flags = [mode.flags(), &["--interpret"]].concat();
            return Ok(symptom(&self.keelback(folder, "run", &flags).output()?, expected));
        }
        if let Some(symptom) = symptom(&self.keelback(folder, "build", mode.flags()).output()?, b"")
        {
            return Ok(Some(symptom));
        }
        for stress in mode.stresses() {
            let mut command = limited(folder, &folder.join("target"));
            let output = command.envs([EAGER_JIT, ("KEELBACK_STRESS", stress)]).output()?;
            if let Some(Symptom { kind, detail }) = symptom(&output, expected) {
                let (name, value) = EAGER_JIT;
                let detail = format!("with {name}={value} KEELBACK_STRESS={stress}\n{detail}");
                return Ok(Some(Symptom { kind, detail }));
            }
        }
        Ok(None)
    }

    fn keelback(&self, folder: &Path, subcommand: &str, flags: &[&str]) -> Command {
        let mut command = limited(folder, &self.keelback);
        command.arg(subcommand).arg("--python").arg(&self.python).args(flags).arg("target.py");
        command
    }
}

fn limited(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg(TIME_LIMIT).arg(program).current_dir(folder).stdin(Stdio::null());
    command
}

fn write_target(folder: &Path, programs: &[Program]) -> io::Result<()> {
    fs::write(folder.join("support.py"), SUPPORT)?;
    let (mut imports, mut calls) = (IMPORT.to_owned(), String::new());
    for program in programs {
        let name = format!("program_{}", program.seed);
        fs::write(folder.join(format!("{name}.py")), IMPORT.to_owned() + &program.text())?;
        imports += &format!("import {name}\n");
        calls += &format!("    world.start(len(argv))\n    {name}.run()\n");
    }
    let main = format!(
        "def main(argv):\n{calls}    return 0\nif __name__ == '__main__':\n    main([0])\n"
    );
    fs::write(folder.join("target.py"), imports + &main)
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
    Some(Symptom { kind, detail })
}
