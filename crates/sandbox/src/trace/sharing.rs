//! Keeps a thread and the tracer on one processor while it makes many calls. They never run at once, and waking
//! another processor for each stop costs more than twice as much as switching on one.
//!
//! The thread gets all its processors back before it could notice: when it asks for them, or starts another thread. It
//! also does at every tick, so that the scheduler can move apart two runs that chose the same processor.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::tracee::Tracee;

/// Fewer stops than this in a row are not worth the move.
const BURST: u32 = 16;

pub struct Sharing {
    /// The processors of the run, until the program chooses its own.
    all: Option<CpuSet>,
    with: Option<Tracee>,
    /// Who stopped last, and how often in a row.
    stops: (Tracee, u32),
}

impl Sharing {
    pub fn new() -> Self {
        Self { all: sched_getaffinity(None).ok(), with: None, stops: (Tracee(0), 0) }
    }

    pub fn is_on(&self) -> bool {
        self.with.is_some()
    }

    pub fn count_stop(&mut self, tracee: Tracee) {
        self.stops = (tracee, if self.stops.0 == tracee { self.stops.1.saturating_add(1) } else { 1 });
        if self.stops.1 == BURST && self.all.is_some() && self.with.is_none() {
            let mut one = CpuSet::new();
            one.set(sched_getcpu());
            confine_both(tracee, &one);
            self.with = Some(tracee);
        }
    }

    pub fn end(&mut self) {
        self.stops.1 = 0;
        if let Some((tracee, all)) = self.with.take().zip(self.all.as_ref()) {
            confine_both(tracee, all);
        }
    }

    pub fn end_for_good(&mut self) {
        self.end();
        self.all = None;
    }
}

/// A failure means that the thread is gone, or costs only speed.
fn confine_both(tracee: Tracee, processors: &CpuSet) {
    for thread in [Pid::from_raw(tracee.0), None] {
        sched_setaffinity(thread, processors).ok();
    }
}
