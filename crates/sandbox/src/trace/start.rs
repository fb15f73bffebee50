//! Starts a command under the tracer.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use rustix::process::{Resource, Rlimit};

use super::Tracer;
use super::processes::{Process, Thread};
use super::tracee::Tracee;
use crate::failure::Step;
use crate::launcher::Invocation;
use crate::world::Nanos;
use crate::{Exit, FIRST_CASE_VARIABLE, Failure};

/// What shells return for a program that is missing, and for one that cannot be run.
const NOT_FOUND: i32 = 127;
const NOT_EXECUTABLE: i32 = 126;

/// The command that is being followed.
pub struct Command {
    pub pid: i32,
    pub is_setup: bool,
    pub exit: Option<Exit>,
    pub deadline: Instant,
    /// The next case needs a fresh sandbox.
    pub cut_short: bool,
    /// The virtual time at which it ended, and how many timers have fired since.
    pub ended_at: Nanos,
    pub timers_since_end: u32,
    /// What it left in the background will do nothing more.
    pub at_rest: bool,
    /// The last output came from a program, not from the command line's own shell or a launcher.
    pub program_spoke_last: bool,
    pub ended_in_launcher: bool,
    pub started_a_program: bool,
}

impl Command {
    pub fn none() -> Self {
        Self {
            pid: 0,
            is_setup: false,
            exit: None,
            deadline: Instant::now(),
            cut_short: false,
            ended_at: 0,
            timers_since_end: 0,
            at_rest: false,
            program_spoke_last: true,
            ended_in_launcher: false,
            started_a_program: false,
        }
    }

    pub fn never_started(&self, exit: Exit) -> bool {
        let shell_gave_up = matches!(exit, Exit::Status(NOT_FOUND | NOT_EXECUTABLE)) && !self.program_spoke_last;
        shell_gave_up || (self.ended_in_launcher && !self.started_a_program && exit != Exit::Status(0))
    }
}

impl Tracer<'_, '_> {
    pub(super) fn start(&mut self, arguments: &[String], is_setup: bool) -> Result<(), Failure> {
        self.sharing.end();
        let (program, rest) = arguments.split_first().ok_or(Failure::NotStarted)?;
        let mut command = std::process::Command::new(program);
        command.args(rest).current_dir(&self.spec.folder).env_clear().envs(self.spec.env.iter().cloned());
        if !is_setup && !self.spec.cases.is_empty() {
            command.env(FIRST_CASE_VARIABLE, self.channel.next_case.to_string());
        }
        command.stdin(self.stdin(is_setup)?);
        let [stdout, stderr] = self.output.write_ends().step("pass on its pipes")?;
        command.stdout(stdout).stderr(stderr);

        let invocation = Invocation { program: program.into(), arguments: rest.iter().map(Into::into).collect() };
        let forks = self.spec.launchers.iter().any(|launcher| launcher.forks && launcher.matches(&invocation));
        let becomes_program = !(is_setup || forks || invocation.is_shell_line());
        self.births.pids.choose(becomes_program).step("choose a process id")?;

        let (mut seized, mut announce_seized) = io::pipe().step("make a pipe")?;
        // SAFETY: the tracer has one thread, so the child may do anything.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            let prepared =
                seized.read_exact(&mut [0]).and_then(|()| prepare()).and_then(|()| self.filters.install_main());
            let error = prepared.map_or_else(|error| error, |()| command.exec());
            eprintln!("{program}: {error}");
            // SAFETY: ends the child without flushing the buffers that it shares with the tracer.
            unsafe { libc::_exit(NOT_FOUND) };
        }
        if pid < 0 {
            return Err(io::Error::last_os_error()).step("start a process");
        }
        Tracee(pid).seize().step("trace the command")?;
        announce_seized.write_all(b".").step("start the command")?;
        self.threads.insert(Tracee(pid), Thread::new(pid));
        self.processes.insert(pid, Process::first(is_setup, self.randomness.branch(b"command line")));
        self.command = Command { pid, is_setup, deadline: Instant::now() + self.spec.limits.time, ..Command::none() };
        Ok(())
    }

    fn stdin(&self, is_setup: bool) -> Result<Stdio, Failure> {
        let Some(path) = self.spec.stdin.as_ref().filter(|_| !is_setup) else { return Ok(Stdio::null()) };
        let open = || match File::open(Path::new(&self.spec.folder).join(path))? {
            folder if folder.metadata()?.is_dir() => Err(io::Error::from(io::ErrorKind::IsADirectory)),
            file => Ok(file.into()),
        };
        open().map_err(|cause| Failure::Stdin { path: path.display().to_string(), cause: cause.to_string() })
    }
}

/// Clears what the command would inherit from whoever ran the tool.
fn prepare() -> io::Result<()> {
    // SAFETY: neither call takes a pointer, and the default action is valid for any signal.
    unsafe {
        // Addresses seed hashes and generators in most runtimes.
        if libc::personality(libc::ADDR_NO_RANDOMIZE as _) < 0 {
            return Err(io::Error::last_os_error());
        }
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    Ok(rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
}
