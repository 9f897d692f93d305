//! The lines of the interpreter's source, if its files are still where the log says.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::profile::Source;

/// A log names what files it likes, so only small Python sources are read.
const MAX_FILE_SIZE: u64 = 16 << 20;

#[derive(Default)]
pub struct Files(RefCell<FxHashMap<Rc<str>, Vec<Rc<str>>>>);

impl Files {
    /// Without its indentation.
    pub fn line(&self, source: &Source) -> Option<Rc<str>> {
        let mut files = self.0.borrow_mut();
        let lines = files
            .entry(source.file.clone())
            .or_insert_with(|| read(&source.file).unwrap_or_default());
        lines.get((source.line as usize).checked_sub(1)?).cloned()
    }
}

fn read(path: &str) -> Option<Vec<Rc<str>>> {
    let size = std::fs::metadata(path).ok().filter(|file| file.is_file())?.len();
    let bytes =
        (path.ends_with(".py") && size <= MAX_FILE_SIZE).then(|| std::fs::read(path))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).lines().map(|line| line.trim().into()).collect())
}
