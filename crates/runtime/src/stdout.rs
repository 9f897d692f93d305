//! Standard output, buffered: by lines on a terminal and by blocks elsewhere. It is flushed at
//! exit and before a failure is reported.

use std::cell::UnsafeCell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use crate::OneThread;

const CAPACITY: usize = 32 << 10;

struct Buffer {
    bytes: [u8; CAPACITY],
    used: usize,
    /// `None` until the first write.
    by_lines: Option<bool>,
    sink: Option<fn(&[u8])>,
}

// SAFETY: only the program writes to standard output.
static BUFFER: OneThread<UnsafeCell<Buffer>> = unsafe {
    OneThread::new(UnsafeCell::new(Buffer {
        bytes: [0; CAPACITY],
        used: 0,
        by_lines: None,
        sink: None,
    }))
};

fn with_buffer<T>(action: impl FnOnce(&mut Buffer) -> T) -> T {
    // SAFETY: there is one thread, and no action calls this again.
    action(unsafe { &mut *BUFFER.get() })
}

/// An error may be that of earlier bytes, which are then lost.
#[inline]
pub fn write(bytes: &[u8]) -> io::Result<()> {
    with_buffer(|buffer| {
        if bytes.len() > CAPACITY - buffer.used {
            buffer.flush()?;
            if bytes.len() > CAPACITY {
                return send(buffer.sink, bytes);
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
    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.used) {
            0 => Ok(()),
            used => send(self.sink, &self.bytes[..used]),
        }
    }
}

/// From now on the output goes to this function, which must not write any itself.
pub fn redirect(sink: fn(&[u8])) {
    with_buffer(|buffer| buffer.sink = Some(sink));
}

fn send(sink: Option<fn(&[u8])>, bytes: &[u8]) -> io::Result<()> {
    let Some(sink) = sink else { return write_all(bytes) };
    sink(bytes);
    Ok(())
}

/// Rust's own `Stdout` would buffer again, and takes a closed descriptor for success.
fn write_all(bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the descriptor is only written to, and never closed here.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) }).write_all(bytes)
}
