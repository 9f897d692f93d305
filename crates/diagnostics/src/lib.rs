//! A diagnostic is data; rendering it is a separate step.
//!
//! This crate reads no file: whoever renders a diagnostic supplies the text of its sources.

mod json;
mod render;
mod sources;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use sources::Sources;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct Location {
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
    /// In UTF-8 bytes, from 0.
    pub column: u32,
    /// The bytes covered on this line, or 0 where the host does not say.
    pub width: u32,
}

impl Location {
    pub fn shares_line_with(&self, other: &Location) -> bool {
        (&self.file, self.line) == (&other.file, other.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable, in kebab case.
    pub code: &'static str,
    pub message: String,
    pub location: Option<Location>,
    /// Other places that explain it.
    pub labels: Vec<(Location, String)>,
    pub help: Option<String>,
}

/// A help that names the candidate which is nearest to a misspelt name, if any is near.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let scored =
        candidates.into_iter().map(|other| (strsim::damerau_levenshtein(name, other), other));
    let (_, nearest) =
        scored.filter(|&(distance, _)| (1..=name.len().div_ceil(3)).contains(&distance)).min()?;
    Some(format!("did you mean `{nearest}`?"))
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            code,
            message: message.into(),
            location: None,
            labels: Vec::new(),
            help: None,
        }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, message) }
    }

    pub fn at(self, location: Location) -> Diagnostic {
        Diagnostic { location: Some(location), ..self }
    }

    pub fn label(mut self, location: Location, text: impl Into<String>) -> Diagnostic {
        self.labels.push((location, text.into()));
        self
    }

    pub fn help(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(text.into()), ..self }
    }
}
