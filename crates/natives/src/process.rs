//! The process: its arguments, output, log, clocks and raw memory.

use std::io::Write;
use std::time::Duration;

use keelback_runtime::{log, stdout};

use crate::system::status;

pub fn argument_count() -> i64 {
    keelback_runtime::arguments().len() as i64
}

pub fn argument(index: i64) -> Vec<u8> {
    keelback_runtime::arguments()[index as usize].to_vec()
}

pub fn stdout_write(bytes: &[u8]) -> i64 {
    status(stdout::write(bytes).map(|()| 0))
}

pub fn stdout_flush() -> i64 {
    status(stdout::flush().map(|()| 0))
}

pub fn stderr_write(bytes: &[u8]) -> i64 {
    status(stdout::flush().and_then(|()| std::io::stderr().write_all(bytes)).map(|()| 0))
}

pub fn explain_exception(message: &[u8]) {
    keelback_runtime::explain_exception(message);
}

fn nanoseconds(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes to nothing but `time`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

pub fn clock_wall() -> i64 {
    nanoseconds(libc::CLOCK_REALTIME)
}

pub fn clock_monotonic() -> i64 {
    nanoseconds(libc::CLOCK_MONOTONIC)
}

pub fn clock_process() -> i64 {
    nanoseconds(libc::CLOCK_PROCESS_CPUTIME_ID)
}

pub fn sleep(seconds: f64) {
    stdout_flush();
    std::thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
}

pub fn log_start(name: &[u8]) {
    log::start(&String::from_utf8_lossy(name));
}

pub fn log_stop(name: &[u8]) {
    log::stop(&String::from_utf8_lossy(name));
}

pub fn log_print(line: &[u8]) {
    log::print(String::from_utf8_lossy(line));
}

pub fn log_is_printing() -> bool {
    log::is_printing()
}

pub fn log_wants(name: &[u8]) -> bool {
    log::enabled(&String::from_utf8_lossy(name))
}

/// Zero if there is no memory.
pub fn raw_malloc(size: i64, zeroed: bool) -> i64 {
    let size = (size as usize).max(1);
    // SAFETY: both take any size.
    let block = unsafe { if zeroed { libc::calloc(size, 1) } else { libc::malloc(size) } };
    block.expose_provenance() as i64
}

/// # Safety
/// The address is zero, or that of a block from `malloc` which is not used again.
pub unsafe fn raw_free(address: i64) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(std::ptr::with_exposed_provenance_mut(address as usize)) }
}

/// # Safety
/// There is a zero byte at or after the address, or else `limit` bytes to read.
pub unsafe fn raw_string_length(address: i64, limit: i64) -> i64 {
    let start = std::ptr::with_exposed_provenance(address as usize);
    // SAFETY: the caller's promise.
    unsafe { libc::strnlen(start, limit.max(0) as usize) as i64 }
}

/// # Safety
/// There are `count` bytes to read at the address, which is outside the heap.
pub unsafe fn raw_to_bytes(address: i64, count: i64) -> Vec<u8> {
    if count <= 0 {
        return Vec::new();
    }
    let start = std::ptr::with_exposed_provenance::<u8>(address as usize);
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(start, count as usize) }.to_vec()
}

/// # Safety
/// There is room for the bytes at the address, which is outside the heap.
pub unsafe fn bytes_to_raw(bytes: &[u8], address: i64) {
    let target = std::ptr::with_exposed_provenance_mut(address as usize);
    // SAFETY: the caller's promise.
    unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), target, bytes.len()) }
}
