//! What a run learned besides its events, as errors and as sentences for the report.

use std::collections::BTreeSet;
use std::path::Path;

use unmoved_sandbox::SHELLS;

use super::{Job, Outcome, RunError};
use crate::timeline::Remarks;

const CLOCK_FORCED: &str = "the program kept computing while it waited for a time to come, so the clock had to follow \
                            real time; a longer `timeout` puts that off";
const NO_PROBE: &str = "no Python, Node or Java probe ran, so SQLite statements, timers, reads of the clock and the \
                        environment, and source lines are not seen";

#[derive(Default)]
pub struct Findings {
    pub clock_forced: bool,
    attached: BTreeSet<String>,
    unset: BTreeSet<String>,
    notes: BTreeSet<String>,
    lacks_probe: bool,
}

impl Findings {
    pub fn add(&mut self, remarks: Remarks) -> Result<(), RunError> {
        if let Some(cause) = remarks.error {
            return Err(RunError { cause, fix: None, output: Vec::new() });
        }
        self.attached.extend(remarks.attached);
        self.unset.extend(remarks.unset);
        self.notes.extend(remarks.notes);
        // All that a shell does shows in the programs that it starts.
        let is_shell = |program: &Path| {
            SHELLS.iter().any(|shell| program.ends_with(shell))
                || program.extension().is_some_and(|extension| extension == "sh")
        };
        self.lacks_probe |= remarks.languages.is_empty() && remarks.command.is_some_and(|program| !is_shell(&program));
        Ok(())
    }

    pub fn conclude(self, job: &Job, mut outcome: Outcome) -> Result<Outcome, RunError> {
        let mut wanted = job.collaborators.stub.keys().chain(&job.collaborators.watch);
        if let Some(name) = wanted.find(|name| !self.attached.contains(*name)) {
            return Err(RunError {
                cause: format!("`{name}` cannot be stubbed or watched: the run never loaded it"),
                fix: Some(
                    "name a Python, JavaScript, TypeScript or Java function that the scenario's code imports".into(),
                ),
                output: Vec::new(),
            });
        }
        let scrubbed = self.unset.iter().filter(|name| std::env::var_os(name).is_some());
        let scrubbed = scrubbed.map(|name| {
            format!(
                "the code reads {name}, which is set here and not in the run. To pass it, add to the scenario: \
                 env = {{ {name} = \"…\" }}, or secrets = [\"{name}\"]"
            )
        });
        outcome.notes =
            self.notes.into_iter().chain(scrubbed).chain(self.lacks_probe.then(|| NO_PROBE.into())).collect();
        outcome.hazards.extend(self.clock_forced.then(|| CLOCK_FORCED.into()));
        Ok(outcome)
    }
}
