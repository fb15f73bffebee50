//! Starts the sandbox as a copy of this program, and is that copy's `main`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{Child, Command, Stdio};

use rustix::process::{Signal, set_parent_process_death_signal};

use crate::failure::Step;
use crate::messages::{self, Message};
use crate::trace::{Recorder, Tracer};
use crate::{Ending, Failure, Record, Spec, confine};

const WARDEN: &str = "unmoved-sandbox";

/// Runs the spec to its end. A failure comes with the last lines that were printed inside.
pub fn run(spec: &Spec, on_record: impl FnMut(Record)) -> Result<Ending, (Failure, String)> {
    let unexplained = |failure| (failure, String::new());
    let mut warden = Command::new("/proc/self/exe")
        .arg0(WARDEN)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .step("start")
        .map_err(unexplained)?;
    let result = converse(&mut warden, spec, on_record);
    warden.wait().step("end").map_err(unexplained)?;
    result.step("finish the run").map_err(unexplained)?
}

fn converse(
    warden: &mut Child,
    spec: &Spec,
    mut on_record: impl FnMut(Record),
) -> io::Result<Result<Ending, (Failure, String)>> {
    let mut replies = BufReader::with_capacity(1 << 16, warden.stdout.take().expect("stdout is piped"));
    messages::send(&mut warden.stdin.take().expect("stdin is piped"), &(std::process::id(), spec))?;
    loop {
        match messages::receive(&mut replies)? {
            Message::Record(record) => on_record(record),
            Message::Ended(ending) => return Ok(Ok(ending)),
            Message::Failed { failure, last_output } => return Ok(Err((failure, last_output))),
        }
    }
}

/// Call first in `main`. In the copy of the program that [`run`] starts, this does not return.
pub fn enter_if_asked() {
    if std::env::args_os().next().is_some_and(|name| name == WARDEN) {
        std::process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // SAFETY: nothing in this process owns a descriptor above 2 yet; any that are open were leaked by the caller.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let (caller, spec): (u32, Spec) = messages::receive(&mut io::stdin())?;
    if parent_id() != caller {
        // The caller died before the death signal was armed.
        return Ok(());
    }
    let mut pipe = BufWriter::with_capacity(1 << 16, File::from(io::stdout().as_fd().try_clone_to_owned()?));
    let mut recorder = Recorder::new(&spec, &mut pipe);
    let message = match confine::enter(&spec).and_then(|()| Tracer::new(&spec, &mut recorder)?.run()) {
        Ok(ending) => Message::Ended(ending),
        Err(failure) => Message::Failed { failure, last_output: recorder.last_output() },
    };
    messages::send(&mut pipe, &message)?;
    pipe.flush()
}
