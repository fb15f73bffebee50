//! Threads and processes: what the tracer keeps of each, and their birth and death.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io;
use std::rc::Rc;
use std::time::Instant;

use super::alarms::Alarms;
use super::exec::Runtime;
use super::stats::OpenListing;
use super::tracee::Tracee;
use super::waits::{Interrupted, Waiting};
use super::{AtExit, Caller, Fault, Next, Tracer};
use crate::launcher::Launch;
use crate::world::clock::Spin;
use crate::world::file_times::TieBreak;
use crate::world::pids::Pids;
use crate::world::random::Randomness;
use crate::{Act, Exit, Failure, Handoff, Launcher};

const MOST_THREADS: usize = 4096;

#[derive(Default)]
pub struct Thread {
    pub pid: i32,
    pub at_exit: Option<(Caller, AtExit)>,
    pub suspended: bool,
    /// The first thread that its program started.
    pub is_first_helper: bool,
    pub waiting: Option<Waiting>,
    pub interrupted: Option<Interrupted>,
    pub spin: Spin,
    /// The start of a probe's message.
    pub said: Vec<u8>,
    /// It has waited on behalf of a runtime, so its waking says nothing about the program.
    pub does_chores: bool,
    /// When it last began such a wait that was short: the runtime may be about to hand out work.
    pub last_nap: Option<Instant>,
}

impl Thread {
    pub fn new(pid: i32) -> Self {
        Self { pid, ..Self::default() }
    }
}

pub struct Process {
    pub is_setup: bool,
    /// The launcher that it is, or is a helper of.
    pub launcher: Option<Rc<Launch>>,
    /// The program that it runs or was forked from. The command line's own shell has none.
    pub program: Option<OsString>,
    pub is_projects_own: bool,
    /// It runs a script through `env`, so its next program is only the interpreter.
    pub awaits_interpreter: bool,
    pub runtime: Runtime,
    pub tie_break: TieBreak,
    pub randomness: Randomness,
    pub has_started_threads: bool,
    pub reads_are_traced: bool,
    pub loader_is_traced: bool,
    pub listings: HashMap<i32, OpenListing>,
    pub alarms: Alarms,
    /// Children that have ended since it last slept.
    pub ended_children: Vec<i32>,
    parent: i32,
}

impl Process {
    pub fn first(is_setup: bool, randomness: Randomness) -> Self {
        Self {
            is_setup,
            launcher: None,
            program: None,
            is_projects_own: false,
            awaits_interpreter: false,
            runtime: Runtime::default(),
            tie_break: TieBreak::None,
            randomness,
            has_started_threads: false,
            reads_are_traced: false,
            loader_is_traced: false,
            listings: HashMap::new(),
            alarms: Alarms::default(),
            ended_children: Vec::new(),
            parent: 0,
        }
    }

    fn fork(&mut self, pid: i32) -> Self {
        Self {
            launcher: self.launcher.clone(),
            program: self.program.clone(),
            is_projects_own: self.is_projects_own,
            awaits_interpreter: self.awaits_interpreter && self.launcher.is_some(),
            runtime: self.runtime,
            tie_break: self.tie_break,
            reads_are_traced: self.reads_are_traced,
            loader_is_traced: self.loader_is_traced,
            parent: pid,
            ..Self::first(self.is_setup, self.randomness.branch(b"fork"))
        }
    }

    pub fn is_recorded(&self) -> bool {
        !self.is_setup && self.launcher.is_none()
    }

    fn forks_programs(&self) -> bool {
        let directly = |launcher: &Launcher| launcher.forks && !matches!(launcher.handoff, Handoff::Shell);
        !self.is_setup && self.launcher.as_ref().is_none_or(|launch| directly(&launch.launcher))
    }
}

/// Clones go one at a time, because the choice of the next id holds for whichever comes first.
pub struct Births {
    pub pids: Pids,
    under_way: Option<(Tracee, bool)>,
    queue: VecDeque<(Caller, u64)>,
    /// New threads that stopped before their parent had told of them.
    pub stopped_early: HashSet<Tracee>,
    ended_early: HashSet<Tracee>,
}

impl Births {
    pub fn new() -> io::Result<Self> {
        let (stopped_early, ended_early) = Default::default();
        Ok(Self { pids: Pids::new()?, under_way: None, queue: VecDeque::new(), stopped_early, ended_early })
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_clone(&mut self, caller: Caller, flags: u64) -> Result<Next, Fault> {
        self.sharing.end();
        if self.threads.len() >= MOST_THREADS {
            return Failure::Limit(format!("{MOST_THREADS} threads and processes at once")).fatal();
        }
        if flags & libc::CLONE_UNTRACED as u64 != 0 {
            return Failure::Unsupported("it starts a process that refuses to be traced".into()).fatal();
        }
        if self.births.under_way.is_some() {
            self.births.queue.push_back((caller, flags));
            return Ok(Next::Hold);
        }
        let is_thread = flags & libc::CLONE_THREAD as u64 != 0;
        let for_program = !is_thread && self.process(caller.pid).forks_programs();
        if self.process(caller.pid).launcher.is_some() && !self.command.started_a_program {
            // However many compilers it runs first.
            self.births.pids.restart_at(0);
        }
        self.births.pids.choose(for_program)?;
        self.births.under_way = Some((caller.tracee, is_thread));
        // Reached only if the call fails.
        Ok(Next::then(|tracer, _, _| tracer.admit_next_clone().map(|()| None)))
    }

    fn admit_next_clone(&mut self) -> Result<(), Fault> {
        self.births.under_way = None;
        while let Some((caller, flags)) = self.births.queue.pop_front() {
            if self.threads.contains_key(&caller.tracee) {
                let next = self.on_clone(caller, flags)?;
                return self.proceed(caller, next);
            }
        }
        Ok(())
    }

    pub(super) fn on_cloned(&mut self, parent: Tracee) -> Result<(), Fault> {
        let child = parent.other_thread()?;
        let (caller, _) = self.thread(parent).at_exit.take().expect("every clone is traced at its entry");
        let is_thread = self.births.under_way.is_some_and(|(_, is_thread)| is_thread);
        self.admit_next_clone()?;
        if self.births.ended_early.remove(&child) {
            return Ok(());
        }
        self.threads.insert(child, Thread::new(if is_thread { caller.pid } else { child.0 }));
        if is_thread {
            self.thread(child).is_first_helper =
                !std::mem::replace(&mut self.process(caller.pid).has_started_threads, true);
        } else {
            let process = self.process(caller.pid).fork(caller.pid);
            self.processes.insert(child.0, process);
            self.report(caller, Act::Forked { child: child.0 })?;
        }
        if self.births.stopped_early.remove(&child) {
            child.resume(false, 0);
        }
        Ok(())
    }

    pub(super) fn forget_thread(&mut self, tracee: Tracee) -> Result<(), Fault> {
        self.threads.remove(&tracee);
        if self.births.under_way.is_some_and(|(cloning, _)| cloning == tracee) {
            self.admit_next_clone()?;
        }
        Ok(())
    }

    pub(super) fn on_end(&mut self, tracee: Tracee, exit: Exit) -> Result<(), Fault> {
        if !self.threads.contains_key(&tracee) {
            // A child killed at birth, or an orphan's zombie that is heard of a second time as it passes to the tracer.
            self.births.stopped_early.remove(&tracee);
            if self.births.under_way.is_some() {
                self.births.ended_early.insert(tracee);
            }
            return Ok(());
        }
        self.forget_thread(tracee)?;
        // The kernel tells of a process's first thread last.
        let Some(process) = self.processes.remove(&tracee.0) else { return Ok(()) };
        if let Some(parent) = self.processes.get_mut(&process.parent) {
            parent.ended_children.push(tracee.0);
        }
        // All that it did was kept out of the record, on the promise of a program to come.
        if let Some(launch) = &process.launcher
            && (launch.pid, exit) == (tracee.0, Exit::Status(0))
            && !(process.is_setup || launch.has_handed_over.get() || matches!(launch.launcher.handoff, Handoff::Never))
        {
            let name = launch.invocation.name().display();
            return Failure::Unsupported(format!("it cannot tell which program {name} started; run that directly"))
                .fatal();
        }
        if tracee.0 == self.command.pid && self.command.exit.is_none() {
            self.command.exit = Some(exit);
            self.command.ended_at = self.clock.elapsed();
            self.command.ended_in_launcher = process.launcher.is_some();
        }
        self.flush_mappings_of(tracee.0)
    }

    pub(super) fn report_survivors(&mut self) -> Result<(), Fault> {
        self.report_mappings(true)?;
        for (pid, process) in self.processes.iter().filter(|(_, process)| process.is_recorded()) {
            let program = process.program.clone().unwrap_or_else(|| "sh".into());
            self.recorder.send(*pid, *pid, Act::LeftRunning { program }).map_err(Fault::Fatal)?;
        }
        Ok(())
    }
}
