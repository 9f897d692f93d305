//! The file of workloads.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    directory: PathBuf,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    iterations: Option<IterationsEntry>,
    workload: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IterationsEntry {
    pattern: String,
    unit: Unit,
    #[serde(default)]
    warmup: usize,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    S,
    Ms,
    Us,
    Ns,
}

pub struct Workload {
    pub name: String,
    pub directory: PathBuf,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub iterations: Option<Iterations>,
}

/// How to read the time of each iteration from a program's output.
#[derive(Clone)]
pub struct Iterations {
    pattern: Regex,
    unit: Unit,
    warmup: usize,
}

impl Iterations {
    /// Those after the warm-up.
    pub fn milliseconds(&self, output: &str) -> Result<Vec<f64>> {
        let scale = match self.unit {
            Unit::S => 1e3,
            Unit::Ms => 1.0,
            Unit::Us => 1e-3,
            Unit::Ns => 1e-6,
        };
        let numbers = self.pattern.captures_iter(output).filter_map(|found| found.get(1));
        let times =
            numbers.skip(self.warmup).map(|number| Ok(number.as_str().parse::<f64>()? * scale));
        let times = times.collect::<Result<Vec<_>>>()?;
        if times.is_empty() {
            return Err(format!("`{}` matches no iteration after the warm-up", self.pattern).into());
        }
        Ok(times)
    }
}

pub fn read(path: &Path, only: &[String]) -> Result<Vec<Workload>> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let parsed =
        fs::read_to_string(path).map_err(Into::into).and_then(|text| parse(&text, &folder));
    let mut workloads = parsed.map_err(|error| format!("{}: {error}", path.display()))?;
    if let Some(name) = only.iter().find(|name| workloads.iter().all(|it| it.name != **name)) {
        return Err(format!("{} has no workload `{name}`", path.display()).into());
    }
    workloads.retain(|workload| only.is_empty() || only.contains(&workload.name));
    Ok(workloads)
}

pub fn parse(text: &str, folder: &Path) -> Result<Vec<Workload>> {
    let file: File = toml::from_str(text)?;
    let iterations = match file.iterations {
        Some(IterationsEntry { pattern, unit, warmup }) => {
            Some(Iterations { pattern: Regex::new(&pattern)?, unit, warmup })
        }
        None => None,
    };
    let workloads = file.workload.into_iter().map(|entry| Workload {
        name: entry.name,
        directory: folder.join(&file.directory),
        args: file.args.iter().cloned().chain(entry.args).collect(),
        env: file.env.clone().into_iter().chain(entry.env).collect(),
        iterations: iterations.clone(),
    });
    Ok(workloads.collect())
}
