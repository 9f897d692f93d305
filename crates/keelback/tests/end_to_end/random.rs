//! A few random programs in each mode. `keelback-difftest` runs any number.

use keelback_difftest::{Host, Mode, Runner, generate};
use keelback_testkit::{Tool, trial};
use libtest_mimic::Trial;

use crate::sandbox::KEELBACK;

const PROGRAMS: u64 = 12;

pub fn trials(pythons: &[Tool], clang: &Tool) -> Vec<Trial> {
    let modes = [Mode::Interpreter, Mode::O0, Mode::O2, Mode::Llvm, Mode::Jit];
    let mut trials = Vec::new();
    for python in pythons {
        let host = Host { is_python_3: !python.is_python_2, has_match: python.has_match };
        for (first, mode) in (0..).step_by(PROGRAMS as usize).zip(modes) {
            let seeds = first..first + PROGRAMS;
            let programs: Vec<_> = seeds.map(|seed| generate(seed, host)).collect();
            let tool = if mode == Mode::Llvm { clang } else { python };
            let name = format!("random::{mode:?}::{}", python.name);
            trials.push(trial(name, [python, tool], move |[python, _]| {
                let runner = Runner { keelback: KEELBACK.into(), python, host };
                runner.find_fault(&programs, &[mode])?.map_or(Ok(()), |fault| Err(fault.into()))
            }));
        }
    }
    trials
}
