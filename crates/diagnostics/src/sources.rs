//! The lines of source files, numbered as Python numbers them.

use std::collections::HashMap;
use std::sync::Arc;

pub struct Sources(HashMap<Arc<str>, Vec<String>>);

impl Sources {
    /// Reads each file once. One that `text` cannot give has no lines.
    pub fn read<'a>(
        files: impl IntoIterator<Item = &'a str>,
        mut text: impl FnMut(&str) -> Option<String>,
    ) -> Sources {
        let mut lines = HashMap::new();
        for file in files {
            if !lines.contains_key(file) {
                lines.insert(file.into(), split(&text(file).unwrap_or_default()));
            }
        }
        Sources(lines)
    }

    /// A log may name any file, so this reads only Python source of a likely size.
    pub fn from_disk(path: &str) -> Option<String> {
        const MAX_SIZE: u64 = 64 << 20;
        let file = std::fs::metadata(path).ok().filter(|_| path.ends_with(".py"))?;
        let bytes =
            (file.is_file() && file.len() <= MAX_SIZE).then(|| std::fs::read(path))?.ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    pub fn lines(&self, file: &str) -> &[String] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// The first is number 1.
    pub fn line(&self, file: &str, number: u32) -> Option<&str> {
        self.lines(file).get((number as usize).checked_sub(1)?).map(String::as_str)
    }
}

/// Python ends a line at a lone carriage return too.
fn split(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").split_terminator(['\n', '\r']).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once() {
        let sources = Sources::read(["a.py"], |_| Some("a\r\nb\rc\n\nd".into()));
        assert_eq!(sources.lines("a.py"), ["a", "b", "c", "", "d"]);
        assert_eq!([0, 5, 6].map(|line| sources.line("a.py", line)), [None, Some("d"), None]);
    }
}
