//! A diagnostic as one line of JSON, for editors and scripts.

use serde::Serialize;

use crate::{Diagnostic, Location, Severity};

#[derive(Serialize)]
struct Message<'a> {
    severity: Severity,
    code: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    labels: Vec<Label<'a>>,
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    /// In UTF-8 bytes, from 1.
    column: u32,
    width: u32,
}

fn place(location: &Location) -> Place<'_> {
    let Location { file, line, column, width } = location;
    Place { file, line: *line, column: column + 1, width: *width }
}

impl Diagnostic {
    pub fn to_json(&self) -> String {
        let labels = self.labels.iter().map(|(at, message)| Label { message, place: place(at) });
        let message = Message {
            severity: self.severity,
            code: self.code,
            message: &self.message,
            place: self.location.as_ref().map(place),
            labels: labels.collect(),
            help: self.help.as_deref(),
        };
        serde_json::to_string(&message).expect("it holds only strings and numbers")
    }
}
