//! The frozen world: the state behind the answers that the tracer gives. Nothing here stops or resumes a process.

pub mod clock;
pub mod file_times;
pub mod listing;
pub mod page;
pub mod pids;
pub mod random;

use std::time::Duration;

pub const HOST_NAME: &str = "unmoved";

/// How long before the clock's start the project's files were written, so that a new file is newer, as it is outside.
pub const PROJECT_FILE_AGE: Duration = Duration::from_secs(1);

/// Nanoseconds: a length, or a reading of one of the clocks.
pub type Nanos = i64;

pub const SECOND: Nanos = 1_000_000_000;
pub const MILLISECOND: Nanos = 1_000_000;

pub fn nanos(seconds: i64, nanoseconds: i64) -> Nanos {
    seconds.saturating_mul(SECOND).saturating_add(nanoseconds)
}

/// Seconds and nanoseconds, laid out as a `timespec`.
pub fn timespec(time: Nanos) -> [i64; 2] {
    [time.div_euclid(SECOND), time.rem_euclid(SECOND)]
}

pub fn real_time(clock: rustix::time::ClockId) -> Nanos {
    let now = rustix::time::clock_gettime(clock);
    nanos(now.tv_sec, now.tv_nsec)
}
