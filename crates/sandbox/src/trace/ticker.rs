//! A periodic signal that breaks the tracer out of its wait, at no cost to the stops in between.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static TICKED: AtomicBool = AtomicBool::new(false);

extern "C" fn on_tick(_: i32) {
    TICKED.store(true, Ordering::Relaxed);
}

pub struct Ticker {
    interval: Duration,
}

impl Ticker {
    pub fn new() -> io::Result<Self> {
        // SAFETY: all zeroes is an action with no flags and an empty mask, and the handler only stores to an atomic.
        let result = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_tick as extern "C" fn(i32) as usize;
            let none: libc::sigset_t = std::mem::zeroed();
            libc::sigaction(libc::SIGALRM, &action, std::ptr::null_mut())
                | libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut())
        };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(Self { interval: Duration::ZERO }) }
    }

    pub fn has_ticked(&self) -> bool {
        TICKED.swap(false, Ordering::Relaxed)
    }

    /// The interval is under a second.
    pub fn set(&mut self, interval: Duration) {
        if std::mem::replace(&mut self.interval, interval) != interval {
            let period = libc::timeval { tv_sec: 0, tv_usec: interval.subsec_micros().into() };
            let timer = libc::itimerval { it_interval: period, it_value: period };
            // SAFETY: the kernel only reads the structure.
            unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
        }
    }
}
