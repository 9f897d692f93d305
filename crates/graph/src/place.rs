//! A line of the user's source.

use std::sync::Arc;

use keelback_diagnostics::Sources;
use keelback_ir::{Module, PosId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
}

impl Place {
    /// The innermost place in the user's own source.
    pub fn of(module: &Module, pos: PosId) -> Option<Place> {
        let chain = std::iter::successors(Some(pos), |&pos| module.positions[pos].inlined_at);
        let position =
            chain.map(|pos| &module.positions[pos]).find(|position| position.line != 0)?;
        Some(Place { file: position.file.clone(), line: position.line })
    }

    /// Empty if the file could not be read.
    pub fn quote<'a>(&self, sources: &'a Sources) -> &'a str {
        sources.line(&self.file, self.line).unwrap_or_default().trim()
    }
}

/// The file without its folders, and the line.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.rsplit('/').next().unwrap_or_default(), self.line)
    }
}
