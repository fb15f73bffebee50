//! The tracer: one thread that every call that matters waits on, which is what puts them all in one order.
//!
//! This file is the loop. Each family of calls has a module that extends [`Tracer`] with its handlers.

mod alarms;
mod arch;
mod call;
mod changes;
mod channel;
mod exec;
mod filter;
mod idle;
mod mapped;
mod moving;
mod network;
mod opens;
mod place;
mod policy;
mod processes;
mod randomness;
mod recorder;
mod sharing;
mod start;
mod stats;
mod ticker;
mod tracee;
mod waits;
mod writes;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub use recorder::Recorder;

use self::arch::Registers;
use self::call::Call;
use self::filter::Filters;
use self::processes::{Process, Thread};
use self::tracee::{Stop, Tracee};
use crate::failure::Step;
use crate::world::clock::{Clock, Spin};
use crate::world::page::Page;
use crate::world::random::Randomness;
use crate::{Act, Ending, Exit, Failure, FileChange, Spec};

const SYSTEM: [&str; 3] = ["/usr/", "/lib/", "/etc/"];

pub struct Tracer<'a, 'r> {
    spec: &'a Spec,
    recorder: &'r mut Recorder<'a>,
    filters: Filters,
    threads: BTreeMap<Tracee, Thread>,
    processes: BTreeMap<i32, Process>,
    births: processes::Births,
    programs: exec::Programs,
    output: writes::Output,
    channel: channel::Channel,
    mappings: Vec<mapped::Mapping>,
    network: network::Network,
    clock: Clock,
    schedule: idle::Schedule,
    sharing: sharing::Sharing,
    randomness: Randomness,
    opened: BTreeSet<PathBuf>,
    /// Device and inode of files that were moved by copying. A write through an old descriptor would be lost.
    moved: HashSet<(u64, u64)>,
    /// The tree lies in one of the system's folders, or a file in one has changed.
    system_is_involved: bool,
    command: start::Command,
}

/// A call that is stopped, with the registers that it was made with.
#[derive(Clone, Copy)]
struct Caller {
    tracee: Tracee,
    pid: i32,
    registers: Registers,
}

/// Runs when a call has returned, with its result. What it gives back replaces the thread's registers.
type AtExit = Box<dyn FnOnce(&mut Tracer, Caller, i64) -> Result<Option<Registers>, Fault>>;

/// What becomes of a call at its entry.
enum Next {
    Run,
    /// Do not make it, and return this.
    Answer(i64),
    RunThen(AtExit),
    /// Leave the thread stopped; the handler resumes it later.
    Hold,
}

impl Next {
    fn then(at_exit: impl FnOnce(&mut Tracer, Caller, i64) -> Result<Option<Registers>, Fault> + 'static) -> Self {
        Self::RunThen(Box::new(at_exit))
    }

    fn error(number: i32) -> Self {
        Self::Answer(-i64::from(number))
    }
}

enum Fault {
    /// Looking at the thread or its files failed.
    Io(io::Error),
    Fatal(Failure),
}

impl<E: Into<io::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Io(error.into())
    }
}

impl Failure {
    fn fatal<T>(self) -> Result<T, Fault> {
        Err(Fault::Fatal(self))
    }
}

impl<'a, 'r> Tracer<'a, 'r> {
    pub fn new(spec: &'a Spec, recorder: &'r mut Recorder<'a>) -> Result<Self, Failure> {
        let filters = Filters::compile();
        let page = Page::new(&arch::clock_code(), &filters.in_memory()).step("freeze the clock")?;
        Ok(Self {
            spec,
            recorder,
            filters,
            threads: BTreeMap::new(),
            processes: BTreeMap::new(),
            births: processes::Births::new().step("choose process ids")?,
            programs: exec::Programs::default(),
            output: writes::Output::new().step("make pipes")?,
            channel: channel::Channel::new(spec).step("find the probes' channel")?,
            mappings: Vec::new(),
            network: network::Network::default(),
            clock: Clock::new(page, spec.clock.as_nanos() as i64, spec.seed),
            schedule: idle::Schedule::new().step("start its timer")?,
            randomness: Randomness::new(!spec.seed),
            sharing: sharing::Sharing::new(),
            opened: BTreeSet::new(),
            moved: HashSet::new(),
            system_is_involved: SYSTEM.iter().any(|folder| Path::new(&spec.tree).starts_with(folder)),
            command: start::Command::none(),
        })
    }

    pub fn run(mut self) -> Result<Ending, Failure> {
        for setup in &self.spec.setup {
            match self.run_command(setup, true)? {
                Exit::Status(0) => self.recorder.forget_output(),
                exit => return Err(Failure::Setup(exit)),
            }
        }
        loop {
            let first_case = self.channel.next_case;
            self.record_command()?;
            let goes_on = (first_case + 1..self.spec.cases.end).contains(&self.channel.next_case);
            if !goes_on || self.channel.files_changed || !self.threads.is_empty() {
                break;
            }
        }
        let opened = self.opened.into_iter().map(PathBuf::into_os_string).collect();
        Ok(Ending { next_case: self.channel.next_case, opened, clock_forced: self.schedule.forced })
    }

    fn record_command(&mut self) -> Result<(), Failure> {
        // Nothing that was drawn or waited for until now may shift what the command sees.
        self.randomness = Randomness::new(self.spec.seed);
        self.births.pids.restart_at(0);
        if self.threads.is_empty() {
            self.clock.set(0);
        }
        let result = self.run_command(&self.spec.command, false);
        // A command that waits for a service is better told so than that it hung.
        if let Some(failure) = self.network.unanswered() {
            return Err(failure);
        }
        let in_case = std::mem::take(&mut self.channel.in_isolated_case);
        let exit = match result {
            Err(Failure::TimedOut(_) | Failure::Stuck) if in_case => Exit::TimedOut,
            Ok(exit) if !in_case && self.command.never_started(exit) => return Err(Failure::NotStarted),
            result => result?,
        };
        if self.command.at_rest {
            self.report_survivors().or_else(|fault| judge(fault, None))?;
        }
        self.recorder.send(self.command.pid, self.command.pid, Act::Ended(exit))
    }

    /// Follows a command until it has ended, and what it left in the background has ended or come to rest.
    fn run_command(&mut self, arguments: &[String], is_setup: bool) -> Result<Exit, Failure> {
        self.start(arguments, is_setup)?;
        loop {
            if self.command.cut_short {
                return Ok(Exit::Status(0));
            }
            if self.schedule.ticker.has_ticked() {
                if Instant::now() > self.command.deadline {
                    return Err(Failure::TimedOut(self.spec.limits.time));
                }
                self.sharing.end();
                self.tick().or_else(|fault| judge(fault, None))?;
            }
            if let Some(exit) = self.command.exit.filter(|_| self.threads.is_empty() || self.command.at_rest) {
                return Ok(exit);
            }
            self.pace();
            match tracee::next_stop(!self.sharing.is_on()) {
                Ok((tracee, stop)) => self.on_stop(tracee, stop).or_else(|fault| judge(fault, Some(tracee)))?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error).step("follow the command"),
            }
        }
    }

    fn on_stop(&mut self, tracee: Tracee, stop: Stop) -> Result<(), Fault> {
        if let Stop::Ended(exit) = stop {
            return self.on_end(tracee, exit);
        }
        let Some(thread) = self.threads.get_mut(&tracee) else {
            self.births.stopped_early.insert(tracee);
            return Ok(());
        };
        thread.suspended = matches!(stop, Stop::Suspended);
        let mut signal = 0;
        match stop {
            Stop::CallEntry => return self.on_entry(tracee),
            Stop::CallExit => {
                if let Some((caller, at_exit)) = thread.at_exit.take() {
                    let result = tracee.registers()?.result();
                    if let Some(registers) = at_exit(self, caller, result)? {
                        registers.store(tracee.0)?;
                    }
                }
            }
            Stop::Cloned => self.on_cloned(tracee)?,
            Stop::Executed => self.on_exec(tracee)?,
            Stop::Signal(number) => {
                thread.on_signal(tracee, number)?;
                signal = number;
            }
            Stop::Suspended => {
                tracee.leave_suspended();
                return Ok(());
            }
            Stop::Paused | Stop::Ended(_) => {}
        }
        tracee.resume(self.thread(tracee).at_exit.is_some(), signal);
        Ok(())
    }

    fn on_entry(&mut self, tracee: Tracee) -> Result<(), Fault> {
        let caller = Caller { tracee, pid: self.thread(tracee).pid, registers: tracee.registers()? };
        self.sharing.count_stop(tracee);
        let next = match self.filters.decoders.get(&caller.registers.number()) {
            Some(decode) => self.on_call(caller, decode(caller.registers.arguments())),
            // A filter of the program's own asked for a tracer, and bare it would find none.
            None => Ok(Next::error(libc::ENOSYS)),
        };
        match next {
            // A bad pointer, a closed descriptor or a missing folder: the kernel will say the same to the program.
            Err(Fault::Io(_)) => self.proceed(caller, Next::Run),
            next => self.proceed(caller, next?),
        }
    }

    fn proceed(&mut self, caller: Caller, next: Next) -> Result<(), Fault> {
        match next {
            Next::Run => {}
            Next::Answer(result) => caller.registers.answered(result).store(caller.tracee.0)?,
            Next::RunThen(at_exit) => self.thread(caller.tracee).at_exit = Some((caller, at_exit)),
            Next::Hold => return Ok(()),
        }
        caller.tracee.resume(self.thread(caller.tracee).at_exit.is_some(), 0);
        Ok(())
    }

    fn on_call(&mut self, caller: Caller, call: Call) -> Result<Next, Fault> {
        match call {
            Call::Open { place, flags } => self.on_open(caller, place, flags),
            Call::Stat { place, buffer, extended } => self.on_stat(caller, place, buffer, extended),
            Call::List { fd, buffer, room } => self.on_list(caller, fd, buffer, room),
            Call::Change(change) => self.on_change(caller, change),
            Call::Write { fd, data, position } => self.on_write(caller, fd, data, position),
            Call::Map { fd } => self.on_map(caller, fd),
            Call::FlushMappings => self.report_mappings(true).map(|()| Next::Run),
            Call::Connect { fd, address } => self.on_connect(caller, fd, address),
            Call::Bind { fd, address } => self.on_bind(caller, fd, address),
            Call::SocketTimeout => {
                self.network.has_timeouts = true;
                Ok(Next::Run)
            }
            Call::Listen { fd } => self.on_listen(caller, fd),
            Call::Send { fd, data, address } => self.on_send(caller, fd, data, address),
            Call::SendMessages { fd, headers, each } => self.on_send_messages(caller, fd, headers, each),
            Call::Affinity { sets } => {
                if sets {
                    self.sharing.end_for_good()
                } else {
                    self.sharing.end()
                }
                Ok(Next::Run)
            }
            Call::Clone { flags } => self.on_clone(caller, flags),
            Call::CloneWithArguments { arguments } => {
                self.on_clone(caller, caller.tracee.read_words::<1>(arguments)?[0] as u64)
            }
            Call::Random { buffer, length } => self.on_random(caller, call::Data::Buffer { address: buffer, length }),
            Call::Read { fd, data } => self.on_read(caller, fd, data),
            Call::ReadClock { id, buffer, unit } => self.on_read_clock(caller, id, buffer, unit),
            Call::ReadUsage { buffer, ticks } => self.on_read_usage(caller, buffer, ticks),
            Call::Wait(wait) => self.on_wait(caller, wait),
            Call::Alarm(call) => self.on_alarm_call(caller, call),
            Call::Unsupported(why) if self.process(caller.pid).is_recorded() => {
                Failure::Unsupported(why.into()).fatal()
            }
            Call::Unsupported(_) => Ok(Next::Run),
        }
    }

    fn thread(&mut self, tracee: Tracee) -> &mut Thread {
        self.threads.get_mut(&tracee).expect("a thread is known before it runs")
    }

    fn process(&mut self, pid: i32) -> &mut Process {
        self.processes.get_mut(&pid).expect("a process outlives its threads")
    }

    fn report(&mut self, caller: Caller, act: Act) -> Result<(), Fault> {
        // A thread that has effects is at work, not waiting for the clock.
        self.thread(caller.tracee).spin = Spin::default();
        if !self.process(caller.pid).is_recorded() {
            return Ok(());
        }
        self.report_mappings(false)?;
        self.recorder.send(caller.pid, caller.tracee.0, act).map_err(Fault::Fatal)
    }

    fn report_file(&mut self, caller: Caller, path: &Path, change: FileChange) -> Result<(), Fault> {
        self.system_is_involved |= self.is_untouched_system_file(path);
        if self.is_observable(path) {
            if change != FileChange::Reopened && self.process(caller.pid).is_recorded() {
                self.channel.note_file_change();
            }
            self.report(caller, Act::File { path: path.into(), change })?;
        }
        Ok(())
    }

    /// Most looks are at the system's own files, which need neither dating nor noting.
    fn is_untouched_system_file(&self, path: &Path) -> bool {
        let path = path.as_os_str().as_encoded_bytes();
        !self.system_is_involved && SYSTEM.iter().any(|folder| path.starts_with(folder.as_bytes()))
    }

    fn is_observable(&self, path: &Path) -> bool {
        path.is_absolute() && !path.starts_with("/proc") && !self.recorder.is_cache(path)
    }
}

/// An error in looking at a thread is nothing if the thread was killed. Otherwise an effect may have gone unseen.
fn judge(fault: Fault, tracee: Option<Tracee>) -> Result<(), Failure> {
    match fault {
        Fault::Fatal(failure) => Err(failure),
        Fault::Io(_) if tracee.is_some_and(|tracee| tracee.registers().is_err()) => Ok(()),
        Fault::Io(error) => Err(error).step("see what the command did"),
    }
}
