//! The source files that a module's positions name.

use std::collections::BTreeMap;
use std::sync::Arc;

use keelback_ir::{Module, PosId};

#[derive(Clone, Debug, PartialEq)]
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
}

/// The file without its folders, and the line.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.rsplit('/').next().unwrap_or_default(), self.line)
    }
}

pub struct Sources(BTreeMap<Arc<str>, Vec<String>>);

impl Sources {
    pub fn of(module: &Module, read: impl Fn(&str) -> Option<String>) -> Sources {
        let mut files = BTreeMap::new();
        for position in module.positions.values().filter(|position| position.line != 0) {
            let lines =
                || read(&position.file).unwrap_or_default().lines().map(String::from).collect();
            files.entry(position.file.clone()).or_insert_with(lines);
        }
        Sources(files)
    }

    pub fn lines(&self, file: &str) -> &[String] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// Empty if the file could not be read.
    pub fn quote(&self, place: &Place) -> &str {
        self.lines(&place.file).get(place.line as usize - 1).map_or("", |line| line.trim())
    }
}
