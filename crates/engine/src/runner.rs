//! From a scenario to a ledger that is safe to show: run, redact, mask.

use std::collections::BTreeSet;
use std::path::PathBuf;

use unmoved_ledger::{Header, Ledger};

use crate::config::Scenario;
use crate::parallel::both;
use crate::problem::{Problem, Result};
use crate::project::Project;
use crate::run::{Job, Layer, RunError, Work, run};
use crate::secrets::Secrets;
use crate::stability::require_repeat;

pub(crate) struct Runner<'a> {
    project: &'a Project,
    scenario: &'a Scenario,
    job: Job,
    header: Header,
    secrets: &'a Secrets,
}

pub(crate) struct Run {
    /// Not sealed yet.
    pub ledger: Ledger,
    pub facts: Facts,
}

/// What is known of a run besides its events.
pub(crate) struct Facts {
    pub opened: BTreeSet<PathBuf>,
    pub hazards: Vec<String>,
    /// What could not be seen, for the report.
    pub notes: Vec<String>,
    /// For each of the project's masks, whether it hid anything.
    pub masks_matched: Vec<bool>,
    /// Declared secrets whose real value the program came by.
    pub real_secrets: Vec<String>,
}

impl<'a> Runner<'a> {
    /// Each run's ledger gets `header`.
    pub fn new(project: &'a Project, scenario: &'a Scenario, secrets: &'a Secrets, header: Header) -> Self {
        let mut job = scenario.job(project.root.clone());
        job.env.extend(secrets.stand_ins.clone());
        Self { project, scenario, job, header: Header { secrets: secrets.shapes.clone(), ..header }, secrets }
    }

    pub fn once(&self, layer: Option<&Layer>) -> Result<Run> {
        self.scenario.files.iter().try_for_each(|file| file.require(&self.project.root))?;
        let outcome = run(&self.job, layer).map_err(|error| self.explain(error))?;
        let mut ledger = Ledger::new(self.header.clone(), outcome.cases);
        if let Work::Calls(calls) = &self.job.work {
            calls.cases.iter().for_each(|(name, code)| ledger.set_snippet(name, code));
        }
        let real_secrets = self.secrets.found_in(&ledger);
        ledger.redact(&self.secrets.redactor);
        let masks_matched = ledger.mask(&self.project.config.masks.items);
        let [hazards, notes] =
            [outcome.hazards, outcome.notes].map(|texts| texts.iter().map(|text| self.redact(text)).collect());
        Ok(Run { ledger, facts: Facts { opened: outcome.opened, hazards, notes, masks_matched, real_secrets } })
    }

    /// A run that another one has repeated.
    pub fn twice(&self) -> Result<Run> {
        let (first, second) = both(|| self.once(None), || self.once(None));
        self.confirm(first?, second?)
    }

    /// Gives back `first` if `again` repeats it.
    pub fn confirm(&self, first: Run, again: Run) -> Result<Run> {
        let hazards = [again.facts.hazards, first.facts.hazards.clone()].concat();
        let ledger = require_repeat(first.ledger, again.ledger, self.project.config.rules(self.scenario), hazards)?;
        Ok(Run { ledger, ..first })
    }

    fn explain(&self, error: RunError) -> Problem {
        // As one text, because a secret may span lines.
        let output = self.redact(&error.output.join("\n")).lines().map(str::to_owned).collect();
        Problem { fix: error.fix.map(|fix| self.redact(&fix)), output, ..Problem::new(self.redact(&error.cause)) }
    }

    fn redact(&self, text: &str) -> String {
        self.secrets.redactor.text(text).into_owned()
    }
}
