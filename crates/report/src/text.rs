//! The summary and the advice, for a terminal.

use std::fmt::{self, Display};

use crate::advice::advise;
use crate::numbers::{count, percent};
use crate::profile::Profile;

const MAX_LOOPS: usize = 8;
const MAX_ADVICE: usize = 20;

/// Text of the guest's or the author's, made harmless to a terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn summary(profile: &Profile) -> impl Display {
    fmt::from_fn(|out| {
        for (name, figure) in profile.figures() {
            writeln!(out, "{name:<26}{figure:>12}")?;
        }
        if let Some(reasons) = profile.reasons_for_aborts() {
            writeln!(out, "\n{}", plain(&reasons))?;
        }
        if let Some(caveat) = profile.caveat() {
            writeln!(out, "\n{caveat}")?;
        }
        let (trees, work) = (profile.trees(), profile.work());
        if !trees.is_empty() {
            writeln!(out, "\nLoops, by their share of the compiled operations that ran")?;
        }
        for tree in trees.iter().take(MAX_LOOPS) {
            let (unit, share) = (&profile.units[tree.root], percent(tree.work, work));
            let (title, location) = (unit.title(), plain(&unit.location));
            writeln!(out, "{share:6.1}%  {title}: {location} (bridges: {})", tree.bridges)?;
        }
        let (advice, files) = (advise(profile), profile.read_files());
        let heading = if advice.is_empty() { "No advice." } else { "Advice, the costliest first" };
        writeln!(out, "\n{heading}")?;
        for (rank, advice) in (1..).zip(advice.iter().take(MAX_ADVICE)) {
            writeln!(out, "{rank:2}. {} (times: {})", plain(&advice.problem), count(advice.times))?;
            if let Some(source) = &advice.source {
                let line = source.quote(&files).map(|line| format!(": {}", plain(line)));
                let (file, line) = (plain(&source.file), line.unwrap_or_default());
                writeln!(out, "    {file}:{}{line}", source.line)?;
            }
            writeln!(out, "    help: {}", plain(&advice.remedy))?;
        }
        if advice.len() > MAX_ADVICE {
            writeln!(out, "The page that `-o` writes has {} more.", advice.len() - MAX_ADVICE)?;
        }
        Ok(())
    })
}
