//! `accept`: the one way to replace a baseline.

use std::path::Path;

use unmoved_ledger::{Header, ReadError};

use super::check::compare_with_baseline;
use super::record::{Saved, save};
use crate::baseline::Baseline;
use crate::cases::CaseEdits;
use crate::parallel::{Progress, for_each};
use crate::problem::{Problem, Result};
use crate::project::{Lock, Project};
use crate::report::Compared;
use crate::runner::Runner;
use crate::secrets::Secrets;

#[derive(Debug)]
pub struct Accepted {
    pub name: String,
    /// How the new baseline differs from the old one, or why the old one could not be read.
    pub replaced: Result<Compared>,
    pub saved: Saved,
}

pub fn accept(folder: &Path, name: &str, reason: &str, progress: &dyn Progress) -> Result<Accepted> {
    if reason.trim().is_empty() {
        return Err(Problem::new("the reason is empty").fix("say why the behaviour was meant to change"));
    }
    let project = Project::open(folder)?;
    let scenario = project.config.scenario(name)?;
    let baseline = Baseline::of(&project.root, name);
    let old = match baseline.read() {
        // These may be perfectly good, for all that this program can tell.
        Err(error @ (ReadError::NewerFormat { .. } | ReadError::Io(_))) => return Err(baseline.explain(error)),
        old => old.map_err(|error| Problem::new(error.to_string())),
    };

    let payloads = scenario.settings.payloads;
    let kept = old.as_ref().ok().map(|old| old.header.clone());
    let shapes = kept.as_ref().map(|header| header.secrets.clone()).unwrap_or_default();
    let secrets = Secrets::as_they_are(&scenario.settings.secrets, &shapes)?;
    // With the old salt, only the events that changed get new digests, and the pull request shows which.
    let header = kept.filter(|header| header.payloads == payloads).unwrap_or_else(|| Header::new(name, payloads));
    let header = Header { reason: Some(secrets.redactor.text(reason.trim()).into_owned()), ..header };

    let runner = Runner::new(&project, scenario, &secrets, header);
    let mut run = for_each(&[scenario], progress, |_| runner.twice()).remove(0)?;
    let unsealed = run.ledger.clone();
    let vault = run.ledger.seal_for(&project.config.rules(scenario));
    old.iter().for_each(|old| run.ledger.follow(old));
    let replaced =
        old.and_then(|old| compare_with_baseline(&project, scenario, &secrets, old, unsealed, &run.facts.opened));
    let replaced = replaced.map(|mut compared| {
        // They advise accepting, which is now done.
        compared.notes.clear();
        compared.cases = CaseEdits::default();
        compared
    });
    let saved = save(&Lock::take(&project.root)?, &project, scenario, run, vault)?;
    Ok(Accepted { name: name.to_owned(), replaced, saved })
}
