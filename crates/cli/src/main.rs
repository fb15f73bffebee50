//! The command line: arguments in, one workflow, one report out.

mod arguments;
mod human;
mod json;
mod progress;

use std::path::Path;
use std::process::ExitCode;

use unmoved_engine::{Problem, Report, Verdict, workflow};

use crate::arguments::{Arguments, Command, Format};
use crate::human::{Human, Page};
use crate::json::Json;
use crate::progress::Bar;

fn main() -> ExitCode {
    unmoved_engine::run::enter_sandbox_if_asked();
    // A bug of ours is one more way of not being able to tell.
    match std::panic::catch_unwind(run).unwrap_or(Verdict::Error) {
        Verdict::Same => ExitCode::SUCCESS,
        Verdict::Changed => ExitCode::from(1),
        Verdict::Error => ExitCode::from(2),
    }
}

fn run() -> Verdict {
    let Arguments { command, format, all } = match arguments::parse() {
        Ok(arguments) => arguments,
        Err(usage) => return Output { format: Format::Json, all: false }.problem(&usage),
    };
    let output = Output { format, all };
    match std::env::current_dir() {
        Ok(folder) => dispatch(command, &folder, &output),
        Err(error) => output.problem(&Problem::new(format!("cannot find the current folder: {error}"))),
    }
}

fn dispatch(command: Command, folder: &Path, output: &Output) -> Verdict {
    let bar = &Bar::default();
    match command {
        Command::Record { names, command, live: _ } => {
            let recording = match names.as_slice() {
                _ if command.is_empty() => workflow::record(folder, &names, bar),
                [name] => workflow::record_command(folder, name, &command, bar),
                _ => Err(Problem::new("a command needs one name").fix("use `unmoved record NAME -- COMMAND`")),
            };
            output.present(recording, workflow::Recording::verdict)
        }
        Command::Check { names, against: Some(revision), command } => {
            output.present(workflow::check_against(folder, &revision, &names, &command, bar), Report::verdict)
        }
        Command::Check { names, .. } => output.present(workflow::check(folder, &names, bar), Report::verdict),
        Command::Show { name } => output.present(workflow::show(folder, &name), |_| Verdict::Same),
        Command::Diff { old, new } => output.present(workflow::diff(&old, &new), Report::verdict),
        Command::Accept { name, reason } => {
            output.present(workflow::accept(folder, &name, &reason, bar), |_| Verdict::Same)
        }
        Command::Doctor => output.present(Ok(workflow::doctor(folder)), workflow::Diagnosis::verdict),
        Command::Demo => output.present(workflow::demo(bar), workflow::Demo::verdict),
    }
}

struct Output {
    format: Format,
    all: bool,
}

impl Output {
    fn present<T: Human + Json>(&self, result: Result<T, Problem>, judge: impl FnOnce(&T) -> Verdict) -> Verdict {
        let subject = match result {
            Ok(subject) => subject,
            Err(problem) => return self.problem(&problem),
        };
        let verdict = judge(&subject);
        self.print(&subject, verdict);
        // The process is about to end, and freeing millions of events one by one takes a noticeable time.
        std::mem::forget(subject);
        verdict
    }

    fn problem(&self, problem: &Problem) -> Verdict {
        self.print(problem, Verdict::Error);
        Verdict::Error
    }

    /// A failure to print is ignored: the verdict must reach the exit status even through `| head`.
    fn print(&self, subject: &(impl Human + Json), verdict: Verdict) {
        match self.format {
            Format::Human => subject.write(&mut Page::new(self.all)),
            Format::Json => drop(json::print(subject, verdict)),
        }
    }
}
