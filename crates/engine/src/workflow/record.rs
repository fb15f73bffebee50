//! `record`: two runs, saved if they agree and there is no baseline yet.

use std::path::{Path, PathBuf};

use unmoved_ledger::{COMMAND_CASE, Header, LOAD_CASE, Ledger, Vault};

use crate::baseline::Baseline;
use crate::config::{Addition, Config, FILE, HOW_TO_ADD, Scenario};
use crate::parallel::{Progress, for_each};
use crate::problem::{Problem, Result};
use crate::project::{Lock, Project, find_root, read_config, typed_command};
use crate::report::{Loosening, Verdict};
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
    /// `None` if it had a baseline with every case, which was left alone.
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
    pub masks: Vec<Loosening>,
    /// If the baseline was there and was only added to, the names of the new cases.
    pub added_cases: Vec<String>,
    pub notes: Vec<String>,
}

impl Recording {
    pub fn verdict(&self) -> Verdict {
        if self.scenarios.iter().all(|scenario| scenario.outcome.is_ok()) { Verdict::Same } else { Verdict::Error }
    }
}

/// Records those of the named scenarios, or of all, that have no baseline, and the cases that a baseline lacks.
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
            return add_cases(&project, scenario, &baseline);
        }
        let run = run_twice(&project, scenario)?;
        let lock = Lock::take(&project.root)?;
        refuse_to_replace(&baseline, &scenario.name)?;
        save(&lock, &project, scenario, run, Vault::default()).map(Some)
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
    let outcome = run.and_then(|run| save(&lock, &project, scenario, run, Vault::default())).map(Some);
    Ok(Recording { added, scenarios: vec![Recorded { name: name.to_owned(), outcome }] })
}

/// Adds the cases or tests that the baseline lacks. The lines that it has stay as they are.
fn add_cases(project: &Project, scenario: &Scenario, baseline: &Baseline) -> Result<Option<Saved>> {
    let old = baseline.load()?;
    let recorded = old.case_places();
    let mut scenario = scenario.clone();
    let may_have_more = match &mut scenario.work {
        Work::Calls(calls) => {
            calls.cases.retain(|(name, _)| !recorded.contains_key(name.as_str()));
            !calls.cases.is_empty()
        }
        Work::Command(_) => old.is_suite(),
    };
    if !may_have_more {
        return Ok(None);
    }
    let secrets = Secrets::as_recorded(&scenario.settings.secrets, &old.header.secrets)?;
    let runner = Runner::new(project, &scenario, &secrets, old.header.clone());
    let run_for_new_cases = || {
        let mut run = runner.once(None)?;
        let is_new = |name: &str| !recorded.contains_key(name) && ![COMMAND_CASE, LOAD_CASE].contains(&name);
        run.ledger.cases.retain(|case| is_new(&case.name));
        Ok(run)
    };
    let first = run_for_new_cases()?;
    if first.ledger.cases.is_empty() {
        return Ok(None);
    }
    let Run { ledger: added, facts } = runner.confirm(first, run_for_new_cases()?)?;

    let lock = Lock::take(&project.root)?;
    let mut ledger = baseline.load()?;
    if ledger != old {
        return Err(Problem::new("the baseline changed while the new cases ran").fix("run `unmoved record` again"));
    }
    let added_cases = added.cases.iter().map(|case| case.name.clone()).collect();
    ledger.cases.extend(added.cases);
    ledger.snippets.extend(added.snippets);
    let saved = save(&lock, project, &scenario, Run { ledger, facts }, baseline.vault())?;
    Ok(Some(Saved { added_cases, ..saved }))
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

/// `vault` holds the originals of what is sealed already.
pub(super) fn save(lock: &Lock, project: &Project, scenario: &Scenario, run: Run, mut vault: Vault) -> Result<Saved> {
    let baseline = Baseline::of(&project.root, &scenario.name);
    let mut ledger = run.ledger;
    vault.merge(ledger.seal_for(&project.config.rules(scenario)));
    baseline.save(lock, &ledger, &vault)?;
    ledger.unseal(&vault);

    let bytes = baseline.size()?;
    let notes = run.facts.real_secrets.iter().map(|name| {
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
        masks: Loosening::masks(&project.config, scenario, &run.facts.masks_matched),
        added_cases: Vec::new(),
        notes: notes.chain(run.facts.notes).collect(),
    })
}
