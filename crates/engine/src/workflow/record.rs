//! `record`: two runs, saved if they agree and there is no baseline yet.

use std::path::{Path, PathBuf};

use unmoved_ledger::{Header, Ledger};

use crate::baseline::Baseline;
use crate::config::{Addition, Config, FILE, HOW_TO_ADD, Scenario};
use crate::parallel::{Progress, for_each};
use crate::problem::{Problem, Result};
use crate::project::{Lock, Project, find_root, read_config, typed_command};
use crate::report::{MaskInForce, Verdict};
use crate::run::Work;
use crate::runner::{Run, Runner};
use crate::secrets::{self, Secrets, Shapes};

/// Beyond either of these, nobody reads a baseline in a pull request.
const REVIEWABLE_EVENTS: usize = 2_000;
const REVIEWABLE_BYTES: u64 = 500_000;

#[derive(Debug)]
pub struct Recording {
    pub added: Option<Added>,
    pub scenarios: Vec<Recorded>,
}

/// A scenario that was written into unmoved.toml.
#[derive(Debug)]
pub struct Added {
    pub file: PathBuf,
    pub entry: String,
}

#[derive(Debug)]
pub struct Recorded {
    pub name: String,
    /// `None` if it had a baseline, which was left alone.
    pub outcome: Result<Option<Saved>>,
}

#[derive(Debug)]
pub struct Saved {
    /// Relative to the project.
    pub path: PathBuf,
    pub bytes: u64,
    /// With its payloads unsealed, for the user to read.
    pub ledger: Ledger,
    pub too_big_to_review: bool,
    pub masks: Vec<MaskInForce>,
    pub notes: Vec<String>,
}

impl Recording {
    pub fn verdict(&self) -> Verdict {
        if self.scenarios.iter().all(|scenario| scenario.outcome.is_ok()) { Verdict::Same } else { Verdict::Error }
    }
}

/// Records those of the named scenarios, or of all, that have no baseline.
pub fn record(folder: &Path, names: &[String], progress: &dyn Progress) -> Result<Recording> {
    let project = Project::open(folder)?;
    // The likeliest reason for an unknown name here is a command typed without its `--`.
    let chosen = project.config.select(names).map_err(|problem| match &problem.fix {
        Some(fix) if fix != HOW_TO_ADD => Problem { fix: Some(format!("{fix}\nor {HOW_TO_ADD}")), ..problem },
        _ => problem,
    })?;
    let record_one = |scenario: &Scenario| {
        let baseline = Baseline::of(&project.root, &scenario.name);
        if baseline.exists() {
            return baseline.load().map(|_| None);
        }
        let run = run_twice(&project, scenario)?;
        let lock = Lock::take(&project.root)?;
        refuse_to_replace(&baseline, &scenario.name)?;
        save(&lock, &project, scenario, run).map(Some)
    };
    let scenarios =
        for_each(&chosen, progress, |scenario| Recorded { name: scenario.name.clone(), outcome: record_one(scenario) });
    Ok(Recording { added: None, scenarios })
}

/// Adds a scenario that runs `words` in `folder`, and records it.
pub fn record_command(folder: &Path, name: &str, words: &[String], progress: &dyn Progress) -> Result<Recording> {
    let root = find_root(folder).unwrap_or(folder);
    let command = typed_command(words, folder, root)?;
    let addition = Addition::new(name, &command)?;
    let baseline = Baseline::of(root, name);
    // Done before the runs and again after them, since the user or another `record` may write meanwhile.
    let plan = || {
        let before = read_config(root)?;
        let after = addition.apply(&before)?;
        let config = Config::parse(&after)?;
        refuse_to_replace(&baseline, name)?;
        if config.scenario(name)?.work != Work::Command(command.clone()) {
            return Err(Problem::new(format!("the scenario `{name}` exists, with another command"))
                .fix(format!("choose another name, or edit its `run` in {FILE} and use `unmoved record {name}`")));
        }
        Ok((config, (after != before).then_some(after)))
    };

    let project = Project { root: root.to_owned(), config: plan()?.0 };
    let scenario = project.config.scenario(name)?;
    secrets::refuse_in_command(words, &scenario.settings.secrets)?;
    let run = for_each(&[scenario], progress, |scenario| run_twice(&project, scenario)).remove(0);

    let worth_keeping = match &run {
        Ok(_) => true,
        Err(problem) => problem.instability.as_ref().is_some_and(|instability| instability.only_needs_masks()),
    };
    let lock = Lock::take(root)?;
    let mut added = None;
    if worth_keeping && let (_, Some(text)) = plan()? {
        lock.write_config(&text)?;
        added = Some(Added { file: root.join(FILE), entry: addition.to_toml() });
    }
    let outcome = run.and_then(|run| save(&lock, &project, scenario, run)).map(Some);
    Ok(Recording { added, scenarios: vec![Recorded { name: name.to_owned(), outcome }] })
}

fn run_twice(project: &Project, scenario: &Scenario) -> Result<Run> {
    let secrets = Secrets::as_they_are(&scenario.settings.secrets, &Shapes::new())?;
    Runner::new(project, scenario, &secrets, Header::new(&scenario.name, scenario.settings.payloads)).twice()
}

fn refuse_to_replace(baseline: &Baseline, name: &str) -> Result<()> {
    if !baseline.exists() {
        return Ok(());
    }
    Err(Problem::new(format!("`{name}` has a baseline already, and `record` never replaces one"))
        .fix(format!("compare with `unmoved check {name}`, or replace it with `unmoved accept {name} --reason TEXT`")))
}

pub(super) fn save(lock: &Lock, project: &Project, scenario: &Scenario, run: Run) -> Result<Saved> {
    let baseline = Baseline::of(&project.root, &scenario.name);
    let mut ledger = run.ledger;
    let vault = ledger.seal();
    baseline.save(lock, &ledger, &vault)?;
    ledger.unseal(&vault);

    let bytes = baseline.size()?;
    let notes = run.real_secrets.iter().map(|name| {
        format!(
            "the real value of {name} turned up, though the program was given a stand-in: it is in a file, or is a \
             common word. It is not stored, but a check without {name} set will show it as a change"
        )
    });
    Ok(Saved {
        path: baseline.shown_path(),
        bytes,
        too_big_to_review: bytes > REVIEWABLE_BYTES || ledger.events().count() > REVIEWABLE_EVENTS,
        ledger,
        masks: MaskInForce::list(&project.config, scenario, &run.masks_matched),
        notes: notes.collect(),
    })
}
