//! Timers that go off while a program does something else. The kernel's stay unarmed, and the tracer sends the signal
//! or readies the descriptor when the virtual clock gets there.

use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;

use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};
use rustix::time::{Itimerspec, TimerfdTimerFlags, Timespec};

use super::call::{AlarmCall, TimerId, Unit};
use super::idle::Deadline;
use super::waits::{read_time, write_time};
use super::{Caller, Fault, Next, Tracer};
use crate::world::{Nanos, SECOND};

/// One process's timers.
#[derive(Default)]
pub struct Alarms {
    armed: Vec<Alarm>,
    posix: HashMap<i32, PosixTimer>,
}

#[derive(Clone, Copy)]
struct Alarm {
    id: TimerId,
    deadline: Deadline,
    interval: Nanos,
}

#[derive(Clone, Copy)]
struct PosixTimer {
    clock: i32,
    /// The rest is as in `sigevent`.
    value: i64,
    signal: i32,
    notify: i32,
    thread: i32,
}

impl Alarms {
    pub fn next(&self) -> Option<(Deadline, TimerId)> {
        self.armed.iter().min_by_key(|alarm| alarm.deadline.at).map(|alarm| (alarm.deadline, alarm.id))
    }

    pub fn on_exec(&mut self) {
        self.posix.clear();
        self.armed.retain(|alarm| !matches!(alarm.id, TimerId::Posix(_)));
    }

    fn disarm(&mut self, id: TimerId) -> Option<Alarm> {
        Some(self.armed.remove(self.armed.iter().position(|alarm| alarm.id == id)?))
    }

    /// The interval and the time left.
    fn setting(&self, id: TimerId, now: Nanos) -> [Nanos; 2] {
        let alarm = self.armed.iter().find(|alarm| alarm.id == id);
        alarm.map_or([0, 0], |alarm| [alarm.interval, (alarm.deadline.at - now).max(1000)])
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_alarm_call(&mut self, caller: Caller, call: AlarmCall) -> Result<Next, Fault> {
        let (tracee, now) = (caller.tracee, self.clock.elapsed());
        let alarms = &mut self.process(caller.pid).alarms;
        let unit = |id| if id == TimerId::Real { Unit::Microseconds } else { Unit::Nanoseconds };
        let tell = |alarms: &Alarms, id, address: u64| match (address, alarms.setting(id, now)) {
            (0, _) => Ok(()),
            (_, [interval, left]) => {
                write_time(tracee, address, unit(id), interval).and(write_time(tracee, address + 16, unit(id), left))
            }
        };
        match call {
            AlarmCall::Seconds(seconds) => {
                let [_, left] = alarms.setting(TimerId::Real, now);
                self.arm(caller.pid, TimerId::Real, (seconds > 0).then_some(seconds * SECOND), 0);
                Ok(Next::Answer((left + SECOND - 1) / SECOND))
            }
            AlarmCall::Get { timer, buffer } => Ok(tell(alarms, timer, buffer).map(|()| Next::Answer(0))?),
            AlarmCall::Set { timer, absolute, new, old } => {
                let clock = match timer {
                    TimerId::Real => libc::CLOCK_MONOTONIC,
                    TimerId::Posix(id) => alarms.posix.get(&id).ok_or(rustix::io::Errno::INVAL)?.clock,
                    TimerId::Descriptor(fd) => tracee.descriptor_info(fd)?.number("clockid", 10) as i32,
                };
                let (interval, value) =
                    (read_time(tracee, new, unit(timer))?, read_time(tracee, new + 16, unit(timer))?);
                tell(alarms, timer, old)?;
                if let TimerId::Descriptor(fd) = timer {
                    // Setting a timer also forgets the times that it has gone off.
                    set_descriptor(caller.pid, fd, 0)?;
                }
                let length = if absolute { value.saturating_sub(self.clock.read(clock)) } else { value };
                self.arm(caller.pid, timer, (value > 0).then_some(length), interval);
                Ok(Next::Answer(0))
            }
            AlarmCall::Delete(id) => {
                alarms.posix.remove(&id);
                alarms.disarm(TimerId::Posix(id));
                Ok(Next::Run)
            }
            AlarmCall::Create { clock, event, id } => Ok(Next::then(move |tracer, caller, result| {
                if result == 0 {
                    let id = i32::from_ne_bytes(*tracee.read(id, 4)?.first_chunk().expect("four bytes were read"));
                    let [value, how, thread] =
                        if event == 0 { [id.into(), libc::SIGALRM.into(), 0] } else { tracee.read_words(event)? };
                    let timer = PosixTimer {
                        clock,
                        value,
                        signal: how as i32,
                        notify: (how >> 32) as i32,
                        thread: thread as i32,
                    };
                    tracer.process(caller.pid).alarms.posix.insert(id, timer);
                }
                Ok(None)
            })),
        }
    }

    fn arm(&mut self, pid: i32, id: TimerId, length: Option<Nanos>, interval: Nanos) {
        let now = self.clock.elapsed();
        let alarms = &mut self.process(pid).alarms;
        alarms.disarm(id);
        let Some(length) = length else { return };
        alarms.armed.push(Alarm { id, deadline: Deadline::new(now, length.max(0)), interval });
        self.schedule.look_soon();
        if length <= 0 {
            self.ring(pid, id);
        }
    }

    pub(super) fn ring(&mut self, pid: i32, id: TimerId) {
        let now = self.clock.elapsed();
        let alarms = &mut self.process(pid).alarms;
        let Some(alarm) = alarms.disarm(id) else { return };
        let rung = match id {
            TimerId::Real => {
                signal(pid, PosixTimer { clock: 0, value: 0, signal: libc::SIGALRM, notify: 0, thread: 0 }, 0)
            }
            TimerId::Posix(id) => signal(pid, alarms.posix[&id], id),
            TimerId::Descriptor(fd) => set_descriptor(pid, fd, 1),
        };
        // It fails if the descriptor was closed or the process is dying, and then the timer is gone too.
        if rung.is_ok() && alarm.interval > 0 {
            alarms.armed.push(Alarm { deadline: Deadline::new(now, alarm.interval), ..alarm });
        }
    }
}

/// Sends the signal as the kernel's timer would, since glibc's timer threads look at where it came from.
fn signal(pid: i32, timer: PosixTimer, id: i32) -> io::Result<()> {
    let mut info = [0_i64; size_of::<libc::siginfo_t>() / 8];
    info[..4].copy_from_slice(&[timer.signal.into(), i64::from(libc::SI_TIMER as u32), id.into(), timer.value]);
    // SAFETY: the array has the size and layout of a `siginfo_t`, and the kernel only reads it.
    let result = unsafe {
        match timer.notify {
            libc::SIGEV_NONE => 0,
            libc::SIGEV_THREAD_ID => libc::syscall(libc::SYS_rt_tgsigqueueinfo, pid, timer.thread, timer.signal, &info),
            _ => libc::syscall(libc::SYS_rt_sigqueueinfo, pid, timer.signal, &info),
        }
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Sets a process's real timer to an absolute time: 0 disarms it, and 1 is long past.
fn set_descriptor(pid: i32, fd: i32, nanoseconds: i64) -> io::Result<()> {
    let time = |tv_nsec| Timespec { tv_sec: 0, tv_nsec };
    let setting = Itimerspec { it_interval: time(0), it_value: time(nanoseconds) };
    Ok(rustix::time::timerfd_settime(borrow(pid, fd)?, TimerfdTimerFlags::ABSTIME, &setting).map(drop)?)
}

fn borrow(pid: i32, fd: i32) -> io::Result<OwnedFd> {
    let process = rustix::process::pidfd_open(Pid::from_raw(pid).ok_or(rustix::io::Errno::SRCH)?, PidfdFlags::empty())?;
    Ok(rustix::process::pidfd_getfd(process, fd, PidfdGetfdFlags::empty())?)
}
