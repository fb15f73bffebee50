//! A thin layer over ptrace and `/proc`. Signals stay raw numbers, so that real-time ones pass through.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::arch::Registers;
use crate::Exit;

const POLLING: Duration = Duration::from_micros(60);
const PAGE: u64 = 4096;
const LONGEST_PATH: usize = 4096;

/// A thread under the tracer. Any method can fail because the thread was killed in the meantime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tracee(pub i32);

pub enum Stop {
    Ended(Exit),
    /// The filter has stopped a call before the kernel looked at it.
    CallEntry,
    CallExit,
    Cloned,
    Executed,
    /// A signal is about to be delivered.
    Signal(i32),
    /// The process was stopped by a signal, and stays so until it is continued.
    Suspended,
    /// A new thread's first stop, or one that the tracer asked for.
    Paused,
}

/// # Safety
/// `address` and `data` must be what `request` takes, and any memory that they name must be valid.
pub unsafe fn ptrace(request: libc::c_uint, tid: i32, address: u64, data: usize) -> io::Result<()> {
    // SAFETY: the caller's promise.
    if unsafe { libc::ptrace(request, tid, address, data) } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Waits for the next stop of any thread. A signal to the tracer makes it fail with `Interrupted`.
pub fn next_stop(poll: bool) -> io::Result<(Tracee, Stop)> {
    let mut status = 0;
    // SAFETY: the pointer is to a live integer.
    let mut wait = |flags| unsafe { libc::waitpid(-1, &mut status, libc::__WALL | flags) };
    // Stops come in bursts, and waking a sleeping processor costs more than the rest of a stop.
    let began = Instant::now();
    let mut tid = 0;
    while poll && tid == 0 && began.elapsed() < POLLING {
        tid = wait(libc::WNOHANG);
    }
    if tid == 0 {
        tid = wait(0);
    }
    if tid < 0 {
        return Err(io::Error::last_os_error());
    }
    let stop = match (status >> 16, libc::WSTOPSIG(status)) {
        _ if libc::WIFEXITED(status) => Stop::Ended(Exit::Status(libc::WEXITSTATUS(status))),
        _ if libc::WIFSIGNALED(status) => Stop::Ended(Exit::Signal(libc::WTERMSIG(status))),
        (libc::PTRACE_EVENT_SECCOMP, _) => Stop::CallEntry,
        (libc::PTRACE_EVENT_FORK | libc::PTRACE_EVENT_VFORK | libc::PTRACE_EVENT_CLONE, _) => Stop::Cloned,
        (libc::PTRACE_EVENT_EXEC, _) => Stop::Executed,
        (libc::PTRACE_EVENT_STOP, libc::SIGTRAP) => Stop::Paused,
        (libc::PTRACE_EVENT_STOP, _) => Stop::Suspended,
        (_, signal) if signal == libc::SIGTRAP | 0x80 => Stop::CallExit,
        (_, signal) => Stop::Signal(signal),
    };
    Ok((Tracee(tid), stop))
}

pub fn is_stop_pending() -> bool {
    // SAFETY: all zeroes is a valid `siginfo_t`; the kernel fills in the pid only if a stop is waiting.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL);
        info.si_pid() != 0
    }
}

impl Tracee {
    fn request(self, request: libc::c_uint, number: i32) -> io::Result<()> {
        // SAFETY: every caller passes a request whose data is a plain number.
        unsafe { ptrace(request, self.0, 0, number as usize) }
    }

    pub fn seize(self) -> io::Result<()> {
        let follow = libc::PTRACE_O_TRACEFORK | libc::PTRACE_O_TRACEVFORK | libc::PTRACE_O_TRACECLONE;
        let stops = libc::PTRACE_O_TRACEEXEC | libc::PTRACE_O_TRACESECCOMP | libc::PTRACE_O_TRACESYSGOOD;
        self.request(libc::PTRACE_SEIZE, follow | stops | libc::PTRACE_O_EXITKILL)
    }

    /// These three fail only for a thread that was killed, whose end is then the next that is heard of it.
    pub fn resume(self, until_call_exit: bool, signal: i32) {
        self.request(if until_call_exit { libc::PTRACE_SYSCALL } else { libc::PTRACE_CONT }, signal).ok();
    }

    pub fn leave_suspended(self) {
        self.request(libc::PTRACE_LISTEN, 0).ok();
    }

    pub fn interrupt(self) {
        self.request(libc::PTRACE_INTERRUPT, 0).ok();
    }

    /// The new thread after a clone; after an exec, the thread that made it.
    pub fn other_thread(self) -> io::Result<Self> {
        let mut tid = 0_u64;
        // SAFETY: the request writes one word.
        unsafe { ptrace(libc::PTRACE_GETEVENTMSG, self.0, 0, &raw mut tid as usize)? };
        Ok(Self(tid as i32))
    }

    pub fn registers(self) -> io::Result<Registers> {
        Registers::of(self.0)
    }

    /// Writes whole words, to read-only memory too.
    pub fn patch(self, address: u64, code: &[u8]) -> io::Result<()> {
        for (word, address) in code.as_chunks().0.iter().zip((address..).step_by(8)) {
            // SAFETY: the address is in the other process, and the data is the word itself.
            unsafe { ptrace(libc::PTRACE_POKEDATA, self.0, address, usize::from_ne_bytes(*word))? };
        }
        Ok(())
    }

    /// Up to `length` bytes: fewer where the mapping ends.
    pub fn read_some(self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::<u8>::with_capacity(length);
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: the local range is the vector's capacity, and its length becomes what the kernel filled.
        unsafe {
            let read = libc::process_vm_readv(self.0, &local, 1, &remote, 1, 0);
            bytes.set_len(usize::try_from(read).map_err(|_| io::Error::last_os_error())?);
        }
        Ok(bytes)
    }

    pub fn read(self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let bytes = self.read_some(address, length)?;
        if bytes.len() == length { Ok(bytes) } else { Err(io::Error::from_raw_os_error(libc::EFAULT)) }
    }

    pub fn read_words<const N: usize>(self, address: u64) -> io::Result<[i64; N]> {
        let bytes = self.read(address, N * 8)?;
        Ok(std::array::from_fn(|index| i64::from_ne_bytes(bytes.as_chunks().0[index])))
    }

    pub fn read_string(self, address: u64) -> io::Result<OsString> {
        // Most strings are short, and reading into the next page would pin it for nothing.
        for length in [(PAGE - address % PAGE).min(512) as usize, LONGEST_PATH] {
            let mut bytes = self.read_some(address, length)?;
            if let Some(end) = bytes.iter().position(|&byte| byte == 0) {
                bytes.truncate(end);
                return Ok(OsString::from_vec(bytes));
            }
        }
        Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG))
    }

    pub fn write(self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let local = libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: bytes.len() };
        // SAFETY: the kernel only reads the local range, which is the slice.
        let written = unsafe { libc::process_vm_writev(self.0, &local, 1, &remote, 1, 0) };
        if written < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// Does nothing at address zero, which is how calls say that a result is not wanted.
    pub fn write_words(self, address: u64, words: &[i64]) -> io::Result<()> {
        if address == 0 {
            return Ok(());
        }
        self.write(address, &words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())
    }

    pub fn proc(self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.0).into()
    }

    /// A link to whatever the descriptor has open.
    pub fn descriptor(self, fd: i32) -> PathBuf {
        self.proc(format_args!("fd/{fd}"))
    }

    pub fn status(self) -> io::Result<Fields> {
        Fields::read(self.proc("status"))
    }

    pub fn descriptor_info(self, fd: i32) -> io::Result<Fields> {
        Fields::read(self.proc(format_args!("fdinfo/{fd}")))
    }
}

/// A file of `/proc` whose lines are `name: value`.
pub struct Fields(String);

impl Fields {
    fn read(path: PathBuf) -> io::Result<Self> {
        // One read gets it all, where `fs::read` would make four calls.
        let mut bytes = [0; 4096];
        let length = io::Read::read(&mut std::fs::File::open(path)?, &mut bytes)?;
        Ok(Self(String::from_utf8_lossy(&bytes[..length]).into_owned()))
    }

    pub fn text(&self, name: &str) -> &str {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap_or_default().trim()
    }

    pub fn number(&self, name: &str, radix: u32) -> u64 {
        u64::from_str_radix(self.text(name), radix).unwrap_or_default()
    }
}
