//! Runs one executable once.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use crate::Result;
use crate::workload::Workload;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Clock {
    /// User and system time, with that of the children that it waited for
    Cpu,
    Wall,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub milliseconds: f64,
    pub peak_mebibytes: f64,
}

impl Sample {
    pub fn median(samples: &[Sample]) -> Sample {
        Sample {
            milliseconds: median(samples.iter().map(|it| it.milliseconds).collect()),
            peak_mebibytes: median(samples.iter().map(|it| it.peak_mebibytes).collect()),
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub fn run(executable: &Path, workload: &Workload, clock: Clock) -> Result<Sample> {
    // The path is the caller's, not relative to the workload's directory.
    let mut command = Command::new(executable.canonicalize().unwrap_or_else(|_| executable.into()));
    command.args(&workload.args).envs(&workload.env).current_dir(&workload.directory);
    let start = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let mut output = Vec::new();
    child.stdout.take().expect("it is piped").read_to_end(&mut output)?;
    let (status, usage) = wait(child)?;
    let elapsed = start.elapsed();
    let output = String::from_utf8_lossy(&output);
    if !status.success() {
        let last_line = output.trim_end().lines().last().unwrap_or("nothing");
        return Err(format!("{status}, after printing: {last_line}").into());
    }
    let milliseconds_of =
        |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    let milliseconds = match (&workload.iterations, clock) {
        (Some(iterations), _) => median(iterations.milliseconds(&output)?),
        (None, Clock::Cpu) => milliseconds_of(usage.ru_utime) + milliseconds_of(usage.ru_stime),
        (None, Clock::Wall) => elapsed.as_secs_f64() * 1e3,
    };
    Ok(Sample { milliseconds, peak_mebibytes: usage.ru_maxrss as f64 / 1024.0 })
}

fn wait(child: Child) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and both pointers are to locals that outlive the call.
    unsafe {
        let mut usage = std::mem::zeroed();
        match libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok((ExitStatus::from_raw(status), usage)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_script(script: &str) -> Result<Sample> {
        let text = format!(
            "args = ['-c']\nenv = {{ LAST = '3000' }}\n\
             iterations = {{ pattern = 't=(\\d+)', unit = 'us', warmup = 1 }}\n\
             [[workload]]\nname = 'script'\nargs = ['{script}']"
        );
        run(Path::new("sh"), &crate::workload::parse(&text, Path::new("."))?[0], Clock::Cpu)
    }

    #[test]
    fn iterations_are_read_after_the_warmup() {
        let sample = run_script("echo t=90000 t=1000 t=$LAST").unwrap();
        assert_eq!(sample.milliseconds, 2.0);
        assert!(sample.peak_mebibytes > 0.0);
    }

    #[test]
    fn a_run_without_a_time_fails() {
        assert!(run_script("echo t=1 t=2; exit 1").is_err());
        assert!(run_script("echo t=1").is_err());
    }
}
