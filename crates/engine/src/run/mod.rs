//! The one primitive: a job and the files laid over its project go in, events come out.

mod failures;
mod findings;
mod languages;
mod spec;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use unmoved_ledger::{Case, LOAD_CASE};
pub use unmoved_sandbox::Laid;

use self::findings::Findings;
use crate::timeline::{self, Places};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// A line for `sh -c`.
    Shell(String),
    Arguments(Vec<String>),
}

/// Calls into one source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls {
    /// Relative to the project.
    pub source: PathBuf,
    /// Each case's name and snippet.
    pub cases: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Command(Command),
    Calls(Calls),
}

/// Functions whose calls become events, each named as `FILE:NAME`.
#[derive(Clone, Debug, Default)]
pub struct Collaborators {
    /// With the expression that each returns in place of running.
    pub stub: BTreeMap<String, String>,
    pub watch: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Absolute, with links resolved. Commands start here.
    pub project: PathBuf,
    /// Run first, in order, in the same sandbox, and not recorded.
    pub setup: Vec<Command>,
    pub work: Work,
    pub collaborators: Collaborators,
    /// Relative to the project. It is opened after `setup`, which may make it.
    pub stdin: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub clock: jiff::Timestamp,
    pub seed: u64,
    /// Real time allowed to each command, and to each case.
    pub timeout: Duration,
}

impl Job {
    fn calls(&self) -> Option<&Calls> {
        match &self.work {
            Work::Calls(calls) => Some(calls),
            Work::Command(_) => None,
        }
    }
}

/// Files laid over a tree that holds the project.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Absolute, with links resolved: the project or a folder above it.
    pub root: PathBuf,
    /// By path relative to `root`.
    pub files: BTreeMap<PathBuf, Laid>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// A plain command is one case, which ends with its `exit`. Secrets and masks are not applied yet.
    pub cases: Vec<Case>,
    /// Sentences for the report: what could not be seen, and variables that the scenario may want to name.
    pub notes: Vec<String>,
    /// The files under the layer's root (else the project) that `setup` or the command read or ran, as absolute paths.
    pub opened: BTreeSet<PathBuf>,
    /// Sentences on what may make this run differ from the next, for explaining an unstable scenario.
    pub hazards: Vec<String>,
}

/// Why a run gave no ledger. Every one of these is "could not tell".
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct RunError {
    pub cause: String,
    pub fix: Option<String>,
    /// The last lines that the command printed, secrets included.
    pub output: Vec<String>,
}

pub fn run(job: &Job, layer: Option<&Layer>) -> Result<Outcome, RunError> {
    let mut spec = spec::build(job, layer)?;
    let home = spec.env.iter().find(|(name, _)| name == "HOME").map(|(_, home)| PathBuf::from(home));
    let places = Places::new(job.project.clone(), spec.tree.clone().into(), home);
    let (mut outcome, mut findings) = (Outcome::default(), Findings::default());
    // A sandbox takes isolated cases until one of them changes a file.
    loop {
        let mut records = Vec::new();
        let ending = unmoved_sandbox::run(&spec, |record| records.push(record));
        let (mut cases, remarks) = timeline::cases(records, &places);
        findings.add(remarks)?;
        let ending = ending.map_err(|(failure, output)| failures::explain(&failure, &output, job))?;
        if !spec.cases.is_empty() && ending.next_case == spec.cases.start {
            return Err(failures::driver_gave_up(&cases));
        }
        cases.retain(|case| case.name != LOAD_CASE || (spec.cases.start == 0 && !case.events.is_empty()));
        outcome.cases.extend(cases);
        outcome.opened.extend(ending.opened.into_iter().map(PathBuf::from));
        findings.clock_forced |= ending.clock_forced;
        spec.cases.start = ending.next_case;
        if spec.cases.is_empty() {
            return findings.conclude(job, outcome);
        }
    }
}

/// Call first in `main`. The sandbox starts as a copy of this program, and in that copy the call does not return.
pub fn enter_sandbox_if_asked() {
    unmoved_sandbox::enter_if_asked();
}
