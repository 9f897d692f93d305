//! System calls. Each leaves its error, or zero, for [`os_errno`].
//!
//! Buffered output is flushed before whatever could show that it was late: the use of a standard
//! descriptor, and starting, signalling or ending a process.
//!
//! A list of strings is one string, in which a zero byte ends each.

use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::io::{self, Result};
use std::mem::MaybeUninit;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use keelback_runtime::stdout;

static ERRNO: AtomicI32 = AtomicI32::new(0);

pub fn os_errno() -> i64 {
    ERRNO.load(Relaxed).into()
}

fn record<T>(result: Result<T>) -> Option<T> {
    let code = result.as_ref().err().map(|error| error.raw_os_error().unwrap_or(libc::EINVAL));
    ERRNO.store(code.unwrap_or(0), Relaxed);
    result.ok()
}

pub(crate) fn status(result: Result<i64>) -> i64 {
    record(result).unwrap_or(-1)
}

fn bytes(action: impl FnOnce() -> Result<Vec<u8>>) -> Vec<u8> {
    record(action()).unwrap_or_default()
}

/// Calls the C library, which gives -1 on failure.
macro_rules! call {
    ($name:ident($($arg:expr),*)) => {
        // SAFETY: each pointer that this module passes is to a C string, to a null-terminated array
        // of those, or to as much memory as the call is told of or its type implies.
        match i64::try_from(unsafe { libc::$name($($arg),*) }) {
            Ok(-1) | Err(_) => Err(io::Error::last_os_error()),
            Ok(result) => Ok(result),
        }
    };
}

/// A number that does not fit becomes one that is as invalid.
fn int(number: i64) -> c_int {
    number.try_into().unwrap_or(c_int::MIN)
}

/// A descriptor, ready for use.
fn descriptor(number: i64) -> Result<c_int> {
    if (0..=2).contains(&number) {
        stdout::flush()?;
    }
    Ok(int(number))
}

fn path(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

fn list(strings: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    strings.into_iter().flat_map(|string| string.into_iter().chain([0])).collect()
}

/// Defines natives that are one call of the C library. Strings become C strings.
macro_rules! simple_calls {
    ($($native:ident($($string:ident),*; $($number:ident),*) = $name:ident $arguments:tt;)*) => {$(
        pub fn $native($($string: &[u8],)* $($number: i64),*) -> i64 {
            let action = || {
                $(let $string = CString::new($string)?; let $string = $string.as_ptr();)*
                call!($name $arguments)
            };
            status(action())
        }
    )*};
}

simple_calls! {
    os_open(path; flags, mode) = open(path, int(flags), int(mode));
    os_close(; number) = close(descriptor(number)?);
    os_lseek(; number, offset, whence) = lseek(descriptor(number)?, offset, int(whence));
    os_ftruncate(; number, length) = ftruncate(descriptor(number)?, length);
    os_fsync(; number) = fsync(descriptor(number)?);
    os_dup(; number) = dup(descriptor(number)?);
    os_dup2(; number, other) = dup2(descriptor(number)?, descriptor(other)?);
    os_access(path; mode) = access(path, int(mode));
    os_chmod(path; mode) = chmod(path, mode as libc::mode_t);
    os_mkdir(path; mode) = mkdir(path, mode as libc::mode_t);
    os_rmdir(path;) = rmdir(path);
    os_chdir(path;) = chdir(path);
    os_unlink(path;) = unlink(path);
    os_rename(source, target;) = rename(source, target);
    os_link(source, target;) = link(source, target);
    os_symlink(source, target;) = symlink(source, target);
    os_umask(; mask) = umask(mask as libc::mode_t);
    os_setenv(name, value;) = setenv(name, value, 1);
    os_unsetenv(name;) = unsetenv(name);
    os_getpid(;) = getpid();
    os_getppid(;) = getppid();
    os_getuid(;) = getuid();
    os_geteuid(;) = geteuid();
    os_getgid(;) = getgid();
    os_getegid(;) = getegid();
    os_system(command;) = system(stdout::flush().map(|()| command)?);
    os_kill(; process, signal) = kill(stdout::flush().map(|()| int(process))?, int(signal));
}

pub fn os_isatty(number: i64) -> bool {
    call!(isatty(int(number))).is_ok_and(|answer| answer == 1)
}

/// The bytes that `fill` says it has written, of room for `count`.
fn filled(count: i64, fill: impl FnOnce(*mut u8, usize) -> Result<i64>) -> Result<Vec<u8>> {
    // The kernel transfers no more at once.
    let count = usize::try_from(count.min(i32::MAX.into())).map_err(io::Error::other)?;
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(count).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM))?;
    let length = fill(buffer.as_mut_ptr(), count)?;
    // SAFETY: that many have been written.
    unsafe { buffer.set_len(length as usize) };
    Ok(buffer)
}

pub fn os_read(number: i64, count: i64) -> Vec<u8> {
    bytes(|| filled(count, |buffer, count| call!(read(descriptor(number)?, buffer.cast(), count))))
}

pub fn os_urandom(count: i64) -> Vec<u8> {
    bytes(|| filled(count, |buffer, count| call!(getrandom(buffer.cast(), count, 0))))
}

pub fn os_write(number: i64, data: &[u8]) -> i64 {
    status(descriptor(number).and_then(|fd| call!(write(fd, data.as_ptr().cast(), data.len()))))
}

/// The end to read from, above the end to write to.
pub fn os_pipe() -> i64 {
    let mut ends = [0; 2];
    status(call!(pipe(ends.as_mut_ptr())).map(|_| i64::from(ends[0]) << 32 | i64::from(ends[1])))
}

/// The words that the prelude's `StatResult` takes.
fn file_status(ask: impl FnOnce(*mut libc::stat) -> Result<i64>) -> Result<Vec<u8>> {
    let mut status = MaybeUninit::uninit();
    ask(status.as_mut_ptr())?;
    // SAFETY: the call has succeeded.
    let status = unsafe { status.assume_init() };
    macro_rules! words {
        ($($field:ident)*) => { [$((status.$field as i64).to_le_bytes()),*].concat() };
    }
    Ok(words!(st_mode st_ino st_dev st_nlink st_uid st_gid st_size st_atime st_mtime st_ctime
        st_atime_nsec st_mtime_nsec st_ctime_nsec st_rdev st_blksize st_blocks))
}

pub fn os_stat(path: &[u8]) -> Vec<u8> {
    bytes(|| file_status(|status| call!(stat(CString::new(path)?.as_ptr(), status))))
}

pub fn os_lstat(path: &[u8]) -> Vec<u8> {
    bytes(|| file_status(|status| call!(lstat(CString::new(path)?.as_ptr(), status))))
}

pub fn os_fstat(number: i64) -> Vec<u8> {
    bytes(|| file_status(|status| call!(fstat(descriptor(number)?, status))))
}

pub fn os_readlink(link: &[u8]) -> Vec<u8> {
    bytes(|| Ok(std::fs::read_link(path(link))?.into_os_string().into_vec()))
}

pub fn os_getcwd() -> Vec<u8> {
    bytes(|| Ok(std::env::current_dir()?.into_os_string().into_vec()))
}

pub fn os_listdir(folder: &[u8]) -> Vec<u8> {
    bytes(|| {
        let entries = std::fs::read_dir(path(folder))?.collect::<Result<Vec<_>>>()?;
        Ok(list(entries.iter().map(|entry| entry.file_name().into_vec())))
    })
}

pub fn os_getenv(name: &[u8]) -> Vec<u8> {
    bytes(|| Ok(std::env::var_os(path(name)).ok_or(io::ErrorKind::NotFound)?.into_vec()))
}

pub fn os_environ() -> Vec<u8> {
    list(std::env::vars_os().map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'=')))
}

pub fn os_strerror(code: i64) -> Vec<u8> {
    // SAFETY: it gives a C string, which is copied before the next call.
    unsafe { CStr::from_ptr(libc::strerror(int(code))) }.to_bytes().to_vec()
}

pub fn os_fork() -> i64 {
    status(stdout::flush().and_then(|()| call!(fork())))
}

pub fn os_execv(program: &[u8], arguments: &[u8]) -> i64 {
    let strings = arguments.split_inclusive(|&byte| byte == 0).filter(|text| text.ends_with(&[0]));
    let pointers: Vec<*const c_char> =
        strings.map(|text| text.as_ptr().cast()).chain([std::ptr::null()]).collect();
    let execute = |()| call!(execv(CString::new(program)?.as_ptr(), pointers.as_ptr()));
    status(stdout::flush().and_then(execute))
}

/// The child's id, above its status.
pub fn os_waitpid(process: i64, options: i64) -> i64 {
    let mut child_status = 0;
    let child = call!(waitpid(int(process), &mut child_status, int(options)));
    status(child.map(|child| child << 32 | i64::from(child_status.cast_unsigned())))
}

pub fn os_exit(code: i64) {
    record(stdout::flush());
    // SAFETY: it has no precondition.
    unsafe { libc::_exit(code as c_int) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_leave_their_error_or_zero() {
        assert_eq!((os_open(b"a\0b", 0, 0), os_errno()), (-1, libc::EINVAL.into()));
        assert_eq!((os_read(1 << 32, 1), os_errno()), (Vec::new(), libc::EBADF.into()));
        let ends = os_pipe();
        assert_eq!(os_write(ends & 0xFFFF_FFFF, b"sent"), 4);
        assert_eq!((os_read(ends >> 32, 100), os_errno()), (b"sent".to_vec(), 0));
    }
}
