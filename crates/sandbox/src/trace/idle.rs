//! Decides when the clock moves: when every thread is blocked, so that nothing could race with the wait that is skipped.
//!
//! Computing thus takes no time, and a sleep takes next to no real time. A program that would hang under that rule,
//! because it computes until a timer goes off, gets its timers in real time after a while, and the run says so.

use std::io;
use std::time::{Duration, Instant};

use super::call::TimerId;
use super::ticker::Ticker;
use super::tracee::{self, Tracee};
use super::waits::LONGEST_NAP;
use super::{Fault, Tracer};
use crate::Failure;
use crate::world::{MILLISECOND, Nanos, SECOND};

const FIRST_LOOK: Duration = Duration::from_micros(100);
const RAREST_LOOK: Duration = Duration::from_micros(3200);
const WATCHDOG: Duration = Duration::from_millis(50);
/// Longer than TCP holds back an acknowledgement or a small segment.
const TCP_DELAY: Duration = Duration::from_millis(250);
const STUCK_AFTER: Duration = Duration::from_secs(5);
/// The share of the time limit after which a timer goes off although something is still running.
const PATIENCE_DIVISOR: u32 = 6;
/// How far what the command left in the background is followed.
const AFTERMATH: Nanos = 600 * SECOND;
const AFTERMATH_TIMERS: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Deadline {
    pub at: Nanos,
    length: Nanos,
    set: Instant,
}

impl Deadline {
    pub fn new(now: Nanos, length: Nanos) -> Self {
        Self { at: now.saturating_add(length), length, set: Instant::now() }
    }

    fn real_length(&self) -> Duration {
        Duration::from_nanos(self.length.max(0) as u64)
    }
}

#[derive(Clone, Copy)]
enum Timer {
    Wait(Tracee),
    Alarm(i32, TimerId),
}

pub struct Schedule {
    pub ticker: Ticker,
    /// How soon to look whether all is idle, if there is any timer to look for.
    look: Option<Duration>,
    /// The activity that was last seen with all threads blocked, and since when.
    idle: Option<(u64, Instant)>,
    /// Timers go off in real time until all is idle again.
    impatient: bool,
    pub forced: bool,
    stall: Stall,
}

/// The run as the last tick found it.
#[derive(Clone, Copy)]
struct Stall {
    progress: u64,
    elapsed: Nanos,
    clock_reads: i64,
    /// Since when `progress` and `elapsed` have stood still.
    since: Instant,
}

impl Schedule {
    pub fn new() -> io::Result<Self> {
        let stall = Stall { progress: 0, elapsed: 0, clock_reads: 0, since: Instant::now() };
        Ok(Self { ticker: Ticker::new()?, look: None, idle: None, impatient: false, forced: false, stall })
    }

    pub fn look_soon(&mut self) {
        self.look = Some(FIRST_LOOK);
    }
}

impl Tracer<'_, '_> {
    pub(super) fn pace(&mut self) {
        let aftermath = self.command.exit.map(|_| FIRST_LOOK * 4);
        self.schedule.ticker.set(self.schedule.look.or(aftermath).unwrap_or(WATCHDOG));
    }

    pub(super) fn tick(&mut self) -> Result<(), Fault> {
        self.rescue_slow_busy_wait();
        let next = self.next_timer();
        self.schedule.look = next.map(|_| (self.schedule.look.unwrap_or(FIRST_LOOK) * 2).min(RAREST_LOOK));
        if next.is_none() && self.command.exit.is_none() {
            let is_stuck = !self.network.has_timeouts
                && self.is_idle(None)
                && self.schedule.idle.is_some_and(|(_, since)| since.elapsed() > STUCK_AFTER);
            return if is_stuck { Failure::Stuck.fatal() } else { Ok(()) };
        }
        if self.is_idle(next.map(|(deadline, _)| deadline)) {
            self.schedule.impatient = false;
            match next.filter(|(deadline, _)| self.is_followed(*deadline)) {
                Some((deadline, timer)) => self.fire(deadline, timer),
                None => self.command.at_rest = true,
            }
        } else if let Some((deadline, timer)) = next {
            let patience =
                if self.schedule.impatient { Duration::ZERO } else { self.spec.limits.time / PATIENCE_DIVISOR };
            // A program that prints and writes is getting on without the timer, unless that is all it ever does.
            let is_stalled = self.schedule.stall.since.elapsed() >= patience || deadline.set.elapsed() >= patience * 5;
            if is_stalled && deadline.set.elapsed() >= patience.max(deadline.real_length()) {
                self.schedule.impatient = true;
                self.schedule.forced |= !self.command.is_setup;
                self.fire(deadline, timer);
            }
        }
        Ok(())
    }

    fn is_followed(&mut self, deadline: Deadline) -> bool {
        let command = &mut self.command;
        if command.exit.is_none() {
            return true;
        }
        command.timers_since_end += 1;
        !command.is_setup && deadline.at - command.ended_at <= AFTERMATH && command.timers_since_end <= AFTERMATH_TIMERS
    }

    /// The earliest, and among equals the oldest thread's, so that timers go off one by one in a fixed order.
    fn next_timer(&self) -> Option<(Deadline, Timer)> {
        let waits = self.threads.iter().filter_map(|(tracee, thread)| {
            thread
                .waiting
                .as_ref()
                .filter(|waiting| !waiting.expired)
                .map(|waiting| (waiting.deadline, Timer::Wait(*tracee)))
        });
        let alarms = self.processes.iter().filter_map(|(pid, process)| {
            process.alarms.next().map(|(deadline, id)| (deadline, Timer::Alarm(*pid, id)))
        });
        alarms.chain(waits).min_by_key(|(deadline, _)| deadline.at)
    }

    fn fire(&mut self, deadline: Deadline, timer: Timer) {
        if !matches!(timer, Timer::Wait(tracee) if self.polls_for_ended_child(tracee, deadline)) {
            self.clock.set(self.clock.elapsed().max(deadline.at));
        }
        self.schedule.idle = None;
        self.schedule.look_soon();
        match timer {
            Timer::Alarm(pid, id) => self.ring(pid, id),
            Timer::Wait(tracee) => {
                self.thread(tracee).waiting.as_mut().expect("the timer is this wait's").expired = true;
                tracee.interrupt();
            }
        }
    }

    /// A parent that polls for its child, as `subprocess.run(timeout=…)` does, takes a first short sleep only if it
    /// loses a race with the child's exit. That sleep must not count, or the race would show in the clock.
    fn polls_for_ended_child(&mut self, tracee: Tracee, deadline: Deadline) -> bool {
        let thread = self.thread(tracee);
        let (pid, is_sleep) = (thread.pid, thread.waiting.as_ref().is_some_and(|waiting| waiting.is_sleep));
        let mut ended = std::mem::take(&mut self.process(pid).ended_children).into_iter();
        is_sleep && deadline.length <= MILLISECOND + 1000 && ended.any(|child| Tracee(child).proc("").exists())
    }

    /// A busy wait moves the clock, and other threads' timers go off as it passes them.
    pub(super) fn advance_by(&mut self, step: Nanos) {
        let target = self.clock.elapsed().saturating_add(step);
        while let Some((deadline, timer)) = self.next_timer().filter(|(deadline, _)| deadline.at <= target) {
            self.fire(deadline, timer);
        }
        self.clock.set(target);
    }

    /// A loop that works or starts a program between its looks at the clock would take too long to be counted out.
    fn rescue_slow_busy_wait(&mut self) {
        let (last, progress) = (self.schedule.stall, self.recorder.progress());
        let stands_still = last.progress == progress && last.elapsed == self.clock.elapsed();
        let mut since = if stands_still { last.since } else { Instant::now() };
        let patience = self.spec.limits.time / 3;
        if self.clock.reads() != last.clock_reads && since.elapsed() > patience + WATCHDOG {
            self.advance_by(WATCHDOG.as_nanos() as Nanos * 10);
            self.schedule.forced |= !self.command.is_setup;
            since = Instant::now() - patience;
        }
        self.schedule.stall = Stall { progress, elapsed: self.clock.elapsed(), clock_reads: self.clock.reads(), since };
    }

    fn is_idle(&mut self, next: Option<Deadline>) -> bool {
        // Two equal looks prove that there was one instant at which all were blocked.
        let look = self.activity().filter(|first| self.activity() == Some(*first) && !tracee::is_stop_pending());
        let Some((_, of_program)) = look else { return false };
        let since =
            self.schedule.idle.filter(|(seen, _)| *seen == of_program).map_or_else(Instant::now, |(_, since)| since);
        self.schedule.idle = Some((of_program, since));

        // The kernel or a runtime may still have something under way that no thread shows.
        let nap = Duration::from_nanos(LONGEST_NAP as u64 + 5 * MILLISECOND as u64);
        let napping = self.threads.values().any(|thread| thread.last_nap.is_some_and(|began| began.elapsed() < nap));
        let settle = match (self.network.uses_tcp, napping) {
            (true, _) => TCP_DELAY,
            (_, true) => nap,
            _ => Duration::ZERO,
        };
        since.elapsed() >= next.map_or(settle, |deadline| settle.min(deadline.real_length()))
    }

    /// If every thread is blocked: how often all of them have been, and how often the program's own.
    fn activity(&self) -> Option<(u64, u64)> {
        let (mut all, mut of_program) = (0, 0);
        // Threads in a timed wait are the likeliest to be blocked, so they are asked last.
        let (waiting, others): (Vec<_>, Vec<_>) = self.threads.iter().partition(|(_, thread)| thread.waiting.is_some());
        for (tracee, thread) in others.into_iter().chain(waiting).filter(|(_, thread)| !thread.suspended) {
            let status = tracee.status().ok()?;
            if !status.text("State").starts_with(['S', 'Z']) {
                return None;
            }
            let switches = 1 + status.number("voluntary_ctxt_switches", 10);
            all += switches;
            of_program += if thread.does_chores { 0 } else { switches };
        }
        Some((all, of_program))
    }
}
