//! The virtual clocks. They move together, and only when told to.

use std::sync::atomic::Ordering;

use super::file_times::FileTimes;
use super::page::Page;
use super::{MILLISECOND, Nanos, SECOND};

/// The clock ids that tell the date, one bit each: realtime, its coarse and alarm forms, and TAI.
pub const WALL_CLOCK_IDS: u32 = 1 << 0 | 1 << 5 | 1 << 8 | 1 << 11;

pub fn is_wall(id: i32) -> bool {
    (0..32).contains(&id) && WALL_CLOCK_IDS >> id & 1 == 1
}

pub struct Clock {
    pub page: Page,
    pub files: FileTimes,
    wall_start: Nanos,
    monotonic_start: Nanos,
    elapsed: Nanos,
    /// How far the date was set back.
    rewound: Nanos,
}

impl Clock {
    pub fn new(page: Page, wall_start: Nanos, seed: u64) -> Self {
        // Java seeds its generators from the monotonic clock, so the seed has to show in it.
        let monotonic_start = 1000 * SECOND + (seed % 1_000_003) as Nanos * MILLISECOND;
        let mut clock =
            Self { page, files: FileTimes::new(wall_start), wall_start, monotonic_start, elapsed: 0, rewound: 0 };
        clock.publish();
        clock
    }

    /// Deadlines are kept on this scale, which starts at zero.
    pub fn elapsed(&self) -> Nanos {
        self.elapsed
    }

    pub fn wall(&self) -> Nanos {
        self.wall_start.saturating_add(self.elapsed - self.rewound)
    }

    pub fn read(&self, id: i32) -> Nanos {
        if is_wall(id) { self.wall() } else { self.monotonic_start.saturating_add(self.elapsed) }
    }

    pub fn set(&mut self, elapsed: Nanos) {
        if elapsed != self.elapsed {
            self.rewound = self.rewound.min(elapsed);
            self.elapsed = elapsed;
            self.files.clock_moved_to(self.wall());
            self.publish();
        }
    }

    /// Sets the date back to the start. The monotonic clock carries on.
    pub fn rewind_date(&mut self) {
        if std::mem::replace(&mut self.rewound, self.elapsed) != self.elapsed {
            self.files.clock_moved_to(self.wall());
            self.publish();
        }
    }

    /// How often programs have read a clock since it last moved.
    pub fn reads(&self) -> i64 {
        self.page.clocks().reads.load(Ordering::Relaxed)
    }

    fn publish(&mut self) {
        self.page.set_clocks(self.wall(), self.read(libc::CLOCK_MONOTONIC));
    }
}

/// One thread's reads of the clock with nothing else in between. Past a threshold that is a busy wait, and the clock
/// is moved in growing, round steps. Counting reads, not real time, makes every run end on the same step.
#[derive(Default)]
pub struct Spin {
    reads: i64,
    moved: Nanos,
    /// The thread has just woken from a wait, and may be asking for a time *after* its deadline.
    just_woken: bool,
}

const BUSY_WAIT_READS: i64 = 1 << 20;
const NUDGE: Nanos = 1000;

impl Spin {
    pub fn after_waking() -> Self {
        Self { just_woken: true, ..Self::default() }
    }

    /// Counts more reads, and returns how far the clock should move.
    pub fn count(&mut self, reads: i64) -> Nanos {
        self.reads += reads;
        if self.just_woken && self.reads >= 4 * super::page::READS_PER_REPORT {
            self.just_woken = false;
            return NUDGE;
        }
        if self.reads < BUSY_WAIT_READS {
            return 0;
        }
        self.reads -= super::page::READS_PER_REPORT;
        let step = MILLISECOND * 10_i64.pow((self.moved / MILLISECOND).max(10).ilog10() - 1);
        self.moved += step;
        step
    }
}
