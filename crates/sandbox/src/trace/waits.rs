//! Reads of the clock, and calls that wait with a timeout.
//!
//! The timeout is taken off the call, so it blocks until what it waits for happens, or until the tracer moves the clock
//! to its deadline and interrupts it. Waits that a runtime makes for its own housekeeping keep a real timeout, and
//! never move the clock.

use std::io;
use std::time::{Duration, Instant};

use rustix::time::ClockId;

use super::arch::Registers;
use super::call::{Timeout, Unit, Wait, WaitKind};
use super::exec::Runtime;
use super::idle::Deadline;
use super::processes::Thread;
use super::tracee::Tracee;
use super::{Caller, Fault, Next, Tracer};
use crate::Act;
use crate::world::clock::{self, Spin};
use crate::world::page::{Page, READS_PER_REPORT};
use crate::world::{MILLISECOND, Nanos, SECOND, nanos, real_time, timespec};

/// Results that the kernel turns into a repeat of the call, or into `EINTR` if a signal handler runs.
const RESTART_UNLESS_HANDLED: i64 = -514;
const INTERRUPTIONS: [i64; 4] = [-libc::EINTR as i64, -512, RESTART_UNLESS_HANDLED, -516];

/// Longer than this is how programs say "for ever".
const FOR_EVER: Nanos = 20 * 365 * 86_400 * SECOND;
/// A thread that wants CPython's lock asks its holder for it after this long.
const PYTHON_SWITCH_INTERVAL: Nanos = 5 * MILLISECOND;
/// Go's scheduler waits this long at a time for its threads to pause.
const GO_PREEMPTION_RETRY: Nanos = 100_000;
/// A runtime that waits less than this may have work on its hands.
pub const LONGEST_NAP: Nanos = 20 * MILLISECOND;
/// A call costs so much more than a read from the page that fewer of them make a busy wait.
const READS_PER_CALL: i64 = 32;
const JVM_THREADS: [&str; 11] = [
    "VM ",
    "C1 ",
    "C2 ",
    "G1 ",
    "GC ",
    "ZDirector",
    "Shenandoah",
    "Sweeper",
    "Monitor Defl",
    "Service Thr",
    "Common-Clean",
];

pub struct Waiting {
    pub deadline: Deadline,
    pub is_sleep: bool,
    /// The tracer has interrupted the call because its time is up.
    pub expired: bool,
}

/// A wait that a signal broke into. If the kernel makes the call again, it keeps its deadline.
pub struct Interrupted {
    instruction: u64,
    deadline: Deadline,
}

impl Unit {
    pub(super) fn size(self) -> u64 {
        if self == Unit::Seconds { 8 } else { 16 }
    }
}

pub fn read_time(tracee: Tracee, address: u64, unit: Unit) -> io::Result<Nanos> {
    if unit == Unit::Seconds {
        return Ok(nanos(tracee.read_words::<1>(address)?[0], 0));
    }
    let [seconds, fraction] = tracee.read_words(address)?;
    Ok(nanos(seconds, if unit == Unit::Microseconds { fraction.saturating_mul(1000) } else { fraction }))
}

pub fn write_time(tracee: Tracee, address: u64, unit: Unit, time: Nanos) -> io::Result<()> {
    let [seconds, fraction] = timespec(time);
    match unit {
        Unit::Seconds => tracee.write_words(address, &[seconds]),
        Unit::Microseconds => tracee.write_words(address, &[seconds, fraction / 1000]),
        Unit::Nanoseconds => tracee.write_words(address, &[seconds, fraction]),
    }
}

impl Thread {
    /// After a handler, the program's next wait is a new one.
    pub(super) fn on_signal(&mut self, tracee: Tracee, signal: i32) -> io::Result<()> {
        if self.interrupted.is_some() && tracee.status()?.number("SigCgt", 16) >> (signal - 1) & 1 == 1 {
            self.interrupted = None;
        }
        Ok(())
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_read_clock(&mut self, caller: Caller, id: i32, buffer: u64, unit: Unit) -> Result<Next, Fault> {
        let from_page = Page::holds(caller.registers.instruction());
        self.count_clock_reads(caller, if from_page { READS_PER_REPORT } else { READS_PER_CALL });
        let now = self.clock.read(id);
        write_time(caller.tracee, buffer, unit, now)?;
        Ok(Next::Answer(if unit == Unit::Seconds { now / SECOND } else { 0 }))
    }

    /// Computing takes no time, so nothing has been used.
    pub(super) fn on_read_usage(&mut self, caller: Caller, buffer: u64, ticks: bool) -> Result<Next, Fault> {
        self.count_clock_reads(caller, READS_PER_CALL);
        let size = if ticks { size_of::<libc::tms>() } else { size_of::<libc::rusage>() };
        caller.tracee.write_words(buffer, &vec![0; size / 8])?;
        Ok(Next::Answer(if ticks { self.clock.read(libc::CLOCK_MONOTONIC) / (10 * MILLISECOND) } else { 0 }))
    }

    fn count_clock_reads(&mut self, caller: Caller, reads: i64) {
        let thread = self.thread(caller.tracee);
        let step = if thread.does_chores { 0 } else { thread.spin.count(reads) };
        if step > 0 {
            self.advance_by(step);
        }
    }

    pub(super) fn on_wait(&mut self, caller: Caller, wait: Wait) -> Result<Next, Fault> {
        let argument = caller.registers.arguments()[wait.argument];
        let length = match wait.timeout {
            Timeout::Milliseconds => i64::from(argument as i32) * MILLISECOND,
            Timeout::Length(unit) => read_time(caller.tracee, argument, unit)?,
            Timeout::Until(id) => {
                read_time(caller.tracee, argument, Unit::Nanoseconds)?.saturating_sub(self.clock.read(id))
            }
        };
        let resumed = self
            .thread(caller.tracee)
            .interrupted
            .take()
            .filter(|wait| wait.instruction == caller.registers.instruction());
        let is_new = resumed.is_none();
        let deadline = resumed.map_or_else(|| Deadline::new(self.clock.elapsed(), length), |wait| wait.deadline);

        let is_chore = self.is_chore(caller, wait, length)?;
        if is_chore {
            let thread = self.thread(caller.tracee);
            thread.does_chores = true;
            thread.last_nap = (length <= LONGEST_NAP).then(Instant::now);
        } else if length <= 0 {
            self.count_clock_reads(caller, READS_PER_CALL);
        }
        let only_real = is_chore || length <= 0 || wait.kind == WaitKind::PriorityLock;
        if only_real && !matches!(wait.timeout, Timeout::Until(_)) {
            return Ok(Next::Run);
        }
        // CPython's lock has to change hands while the clock stands still. A program's own wait of the same length
        // must still move the clock, so such a wait ends by whichever comes first.
        let also_real = wait.kind == WaitKind::Futex && length == PYTHON_SWITCH_INTERVAL;
        let registers =
            if only_real || also_real { self.with_real_timeout(caller, wait, length) } else { endless(caller, wait) };
        registers.store(caller.tracee.0)?;
        if !only_real && length < FOR_EVER {
            let is_sleep = matches!(wait.kind, WaitKind::Sleep { .. } | WaitKind::Select);
            self.thread(caller.tracee).waiting = Some(Waiting { deadline, is_sleep, expired: false });
            self.schedule.look_soon();
            if is_new && matches!(wait.kind, WaitKind::Sleep { .. }) && self.process(caller.pid).is_projects_own {
                self.report(caller, Act::Slept(Duration::from_nanos(length as u64)))?;
            }
        }
        Ok(Next::then(move |tracer, caller, result| tracer.after_wait(caller, wait, deadline, result).map(Some)))
    }

    fn is_chore(&mut self, caller: Caller, wait: Wait, length: Nanos) -> io::Result<bool> {
        let process = self.process(caller.pid);
        Ok(match process.runtime {
            _ if process.launcher.as_ref().is_some_and(|launch| launch.has_handed_over.get()) => true,
            Runtime::Go => {
                matches!(wait.kind, WaitKind::Sleep { plain: true, .. }) && length <= LONGEST_NAP
                    || wait.kind == WaitKind::Futex && length == GO_PREEMPTION_RETRY
            }
            // The thread that runs V8's delayed tasks, such as shrinking the heap.
            Runtime::Node => self.thread(caller.tracee).is_first_helper,
            Runtime::Java => {
                let name = std::fs::read(caller.tracee.proc("comm"))?;
                JVM_THREADS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
            }
            _ => false,
        })
    }

    fn with_real_timeout(&mut self, caller: Caller, wait: Wait, length: Nanos) -> Registers {
        let Timeout::Until(id) = wait.timeout else { return caller.registers };
        let now = real_time(if clock::is_wall(id) { ClockId::Realtime } else { ClockId::Monotonic });
        let deadline = if length > 0 { now.saturating_add(length) } else { 0 };
        caller.registers.with_argument(wait.argument, self.clock.page.lend_timespec(deadline))
    }

    /// Gives the thread its registers back, with the result that the call would have had with its timeout.
    fn after_wait(&mut self, caller: Caller, wait: Wait, deadline: Deadline, result: i64) -> Result<Registers, Fault> {
        let (tracee, arguments) = (caller.tracee, caller.registers.arguments());
        let remaining = (deadline.at - self.clock.elapsed()).max(0);
        let thread = self.thread(tracee);
        let expired = thread.waiting.take().is_some_and(|waiting| waiting.expired);
        if let (WaitKind::Select, Timeout::Length(unit)) = (wait.kind, wait.timeout) {
            write_time(tracee, arguments[wait.argument], unit, remaining)?;
        }
        if !INTERRUPTIONS.contains(&result) {
            return Ok(caller.registers.returning(result));
        }
        if !expired {
            if let WaitKind::Sleep { remaining: address, .. } = wait.kind {
                write_time(tracee, address, Unit::Nanoseconds, remaining)?;
            }
            if result == -i64::from(libc::EINTR) {
                return Ok(caller.registers.returning(result));
            }
            thread.interrupted = Some(Interrupted { instruction: caller.registers.instruction(), deadline });
            return Ok(caller.registers.returning(RESTART_UNLESS_HANDLED));
        }
        thread.spin = Spin::after_waking();
        Ok(caller.registers.returning(match wait.kind {
            WaitKind::Sleep { .. } => 0,
            WaitKind::Futex | WaitKind::PriorityLock => -i64::from(libc::ETIMEDOUT),
            WaitKind::Returning(result) => result,
            WaitKind::Select => {
                let none_ready = vec![0; (arguments[0] as u32).div_ceil(64) as usize];
                arguments[1..4].iter().try_for_each(|set| tracee.write_words(*set, &none_ready))?;
                0
            }
        }))
    }
}

fn endless(caller: Caller, wait: Wait) -> Registers {
    match (wait.kind, wait.timeout) {
        (WaitKind::Sleep { .. }, _) => caller.registers.calling(libc::SYS_ppoll, &[0; 4]),
        (_, Timeout::Milliseconds) => caller.registers.with_argument(wait.argument, u64::MAX),
        _ => caller.registers.with_argument(wait.argument, 0),
    }
}
