//! Standard output, buffered: by lines on a terminal and by blocks elsewhere. It is flushed at
//! exit and before a failure is reported.

use std::cell::UnsafeCell;
use std::io::{self, ErrorKind, IsTerminal};

const CAPACITY: usize = 32 << 10;

struct Buffer {
    bytes: [u8; CAPACITY],
    used: usize,
    /// `None` until the first write.
    by_lines: Option<bool>,
}

struct OneThread(UnsafeCell<Buffer>);

// SAFETY: only the program's thread writes to standard output.
unsafe impl Sync for OneThread {}

static BUFFER: OneThread =
    OneThread(UnsafeCell::new(Buffer { bytes: [0; CAPACITY], used: 0, by_lines: None }));

fn with_buffer<T>(action: impl FnOnce(&mut Buffer) -> T) -> T {
    // SAFETY: there is one thread, and no action calls this again.
    action(unsafe { &mut *BUFFER.0.get() })
}

/// An error may be that of earlier bytes, which are then lost.
#[inline]
pub fn write(bytes: &[u8]) -> io::Result<()> {
    with_buffer(|buffer| {
        if bytes.len() > CAPACITY - buffer.used {
            buffer.flush()?;
            if bytes.len() > CAPACITY {
                return write_all(bytes);
            }
        }
        buffer.bytes[buffer.used..][..bytes.len()].copy_from_slice(bytes);
        buffer.used += bytes.len();
        let by_lines = *buffer.by_lines.get_or_insert_with(|| io::stdout().is_terminal());
        if by_lines && bytes.contains(&b'\n') { buffer.flush() } else { Ok(()) }
    })
}

#[inline]
pub fn flush() -> io::Result<()> {
    with_buffer(Buffer::flush)
}

impl Buffer {
    fn flush(&mut self) -> io::Result<()> {
        write_all(&self.bytes[..std::mem::take(&mut self.used)])
    }
}

/// Rust's own `Stdout` would buffer again, and takes a closed descriptor for success.
fn write_all(mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and length are those of a slice.
        let count = unsafe { libc::write(libc::STDOUT_FILENO, bytes.as_ptr().cast(), bytes.len()) };
        match usize::try_from(count).map_err(|_| io::Error::last_os_error()) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
