//! Names compiled code for `perf`, which looks for `/tmp/perf-PID.map`.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;

use keelback_runtime::warn;

pub struct PerfMap(File);

impl PerfMap {
    pub fn if_wanted() -> Option<PerfMap> {
        std::env::var_os("KEELBACK_PERF_MAP")?;
        let path = format!("/tmp/perf-{}.map", std::process::id());
        // A dead process may have left one. Making it anew follows no link that was put there.
        let _ = std::fs::remove_file(&path);
        let file = File::options().write(true).create_new(true).mode(0o600).open(&path);
        file.map(PerfMap).map_err(|error| warn(format_args!("cannot write {path}: {error}"))).ok()
    }

    pub fn add(&self, code: Range<usize>, name: &str) {
        let name = name.replace(char::is_control, " ");
        let line = format!("{:x} {:x} {name}\n", code.start, code.len());
        // A name missing from a profile is no reason to stop the program.
        let _ = (&self.0).write_all(line.as_bytes());
    }
}
