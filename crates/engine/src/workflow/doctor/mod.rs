//! `doctor`: what this machine and this project can do, found out by trying.

mod namespaces;

use std::path::Path;

use serde::Serialize;
use unmoved_ledger::{Event, Kind};

use crate::baseline::{Baseline, recorded_names};
use crate::config::{FILE, HOW_TO_ADD, Scenario, Settings};
use crate::git;
use crate::problem::{Problem, Result};
use crate::project::{Project, STORE, find_root};
use crate::report::Verdict;
use crate::run::{Command, run};
use crate::scratch::Scratch;

#[derive(Debug)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub subject: String,
    pub health: Health,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Good,
    /// Worth knowing, but `record` and `check` work.
    Limited,
    Broken,
}

impl Diagnosis {
    pub fn verdict(&self) -> Verdict {
        if self.findings.iter().any(|finding| finding.health == Health::Broken) {
            Verdict::Error
        } else {
            Verdict::Same
        }
    }

    fn add(&mut self, subject: &str, if_it_failed: Health, trial: Result<String>) {
        let (health, detail, fix) = match trial {
            Ok(detail) => (Health::Good, detail, None),
            Err(problem) => (if_it_failed, problem.cause, problem.fix),
        };
        self.findings.push(Finding { subject: subject.to_owned(), health, detail, fix });
    }
}

pub fn doctor(folder: &Path) -> Diagnosis {
    let mut diagnosis = Diagnosis { findings: Vec::new() };
    let sandbox = try_sandbox();
    let can_run = sandbox.is_ok();
    diagnosis.add("sandbox", Health::Broken, sandbox);
    if can_run {
        diagnosis.add("clock", Health::Broken, try_clock());
    }
    let git = git::version(folder).map_err(|problem| problem.fix("install git; only `check --against` needs it"));
    diagnosis.add("git", Health::Limited, git);
    examine_project(folder, &mut diagnosis);
    diagnosis
}

fn run_line(scratch: &Scratch, line: &str) -> Result<Vec<Event>> {
    let scenario = Scenario::ad_hoc(Command::Shell(line.into()), Settings::default());
    let outcome = run(&scenario.job(scratch.path().to_owned()), None);
    Ok(outcome.map_err(|error| Problem { fix: error.fix, ..Problem::new(error.cause) })?.cases.remove(0).events)
}

fn try_sandbox() -> Result<String> {
    let scratch = Scratch::new()?;
    let events = run_line(&scratch, "echo written > trial; echo printed")
        .map_err(|problem| Problem { fix: namespaces::fix(Path::new("/")).or(problem.fix), ..problem })?;
    if scratch.path().join("trial").exists() {
        return Err(Problem::new("a trial run's write reached the real disk"));
    }
    let kinds: Vec<Kind> = events.iter().map(|event| event.kind).collect();
    if kinds != [Kind::FsWrite, Kind::Log, Kind::Exit] {
        return Err(Problem::new(format!("a trial run wrote, printed and exited, but {kinds:?} was seen")));
    }
    Ok("a trial run was traced in its own namespaces, and its write stayed private".into())
}

fn try_clock() -> Result<String> {
    let clock = Settings::default().clock;
    let seconds = clock.as_second().to_string();
    let events = run_line(&Scratch::new()?, "date +%s")?;
    if events.iter().any(|event| event.kind == Kind::Log && event.payload() == seconds) {
        return Ok(format!("`date` saw the frozen time, {clock}"));
    }
    Err(Problem::new(format!("`date` did not see {clock}")).fix("until it does, a [[mask]] can hide times"))
}

fn examine_project(folder: &Path, diagnosis: &mut Diagnosis) {
    let Some(root) = find_root(folder) else {
        return diagnosis.add(FILE, Health::Limited, Err(Problem::new("none here or above").fix(HOW_TO_ADD)));
    };
    let project = match Project::at(root) {
        Ok(project) => project,
        Err(problem) => return diagnosis.add(FILE, Health::Broken, Err(problem)),
    };
    diagnosis.add(FILE, Health::Limited, project.config.select(&[]).map(|_| format!("valid, in {}", root.display())));
    for scenario in &project.config.scenarios {
        let baseline = Baseline::of(root, &scenario.name);
        let if_it_failed = if baseline.exists() { Health::Broken } else { Health::Limited };
        let trial = baseline.load().map(|_| format!("{} is whole", baseline.shown_path().display()));
        diagnosis.add(&format!("baseline {}", scenario.name), if_it_failed, trial);
    }
    for name in recorded_names(root).iter().filter(|name| project.config.scenario(name).is_err()) {
        let orphan = Problem::new(format!("{FILE} has no such scenario, so nothing checks it"));
        let fix = format!("restore the scenario, or delete {STORE}/{name}");
        diagnosis.add(&format!("baseline {name}"), Health::Limited, Err(orphan.fix(fix)));
    }
}
