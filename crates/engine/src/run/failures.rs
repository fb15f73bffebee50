//! What to tell the user when the sandbox gives no result.

use unmoved_ledger::{Case, Kind};
use unmoved_sandbox::Failure;

use super::{Command, Job, RunError, Work};

const LINES_SHOWN: usize = 12;

pub fn explain(failure: &Failure, output: &str, job: &Job) -> RunError {
    let fix = match failure {
        Failure::Sandbox { .. } => Some("`unmoved doctor` says what this machine lacks"),
        Failure::Stdin { .. } => Some("`stdin` names a file, relative to unmoved.toml"),
        Failure::Setup(_) => Some("setup runs in the sandbox, with no network: install dependencies beforehand"),
        Failure::NotStarted => Some("check its name and that it is executable; commands start in the project's folder"),
        Failure::TimedOut(_) => {
            Some("if it needs longer, raise `timeout`; if it waits for input, give it a file as `stdin`")
        }
        Failure::Stuck => {
            Some("look for a deadlock, or a server that nothing stops; a longer `timeout` would not help")
        }
        Failure::Limit(_) => Some("if that is not an endless loop, record the job on a smaller input"),
        Failure::Network(_) => Some(
            "nothing was sent. This version cannot record services: use a mode of the job that works offline, \
             or start the service inside the command",
        ),
        Failure::Unsupported(_) => None,
    };
    let cause = match (failure, &job.work) {
        (Failure::NotStarted, Work::Command(Command::Shell(line))) => format!("{failure}: {line}"),
        (Failure::NotStarted, Work::Command(Command::Arguments(arguments))) => {
            format!("{failure}: {}", arguments.join(" "))
        }
        _ => failure.to_string(),
    };
    let lines: Vec<&str> = output.lines().collect();
    let output = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().map(|line| (*line).to_owned()).collect();
    RunError { cause, fix: fix.map(Into::into), output }
}

/// The driver of a call scenario ended before it began a case, and gave no reason.
pub fn driver_gave_up(cases: &[Case]) -> RunError {
    let lines = cases.iter().flat_map(|case| &case.events).filter(|event| event.kind == Kind::Log);
    let lines: Vec<String> = lines.filter_map(|event| event.payload().as_str().map(Into::into)).collect();
    RunError {
        cause: "the program ended while its source was being loaded, before the first case".into(),
        fix: Some("a source that runs its job when it is imported can be recorded as a command".into()),
        output: lines[lines.len().saturating_sub(LINES_SHOWN)..].to_vec(),
    }
}
