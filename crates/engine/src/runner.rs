//! From a scenario to a ledger that is safe to show: run, redact, mask.

use std::collections::BTreeSet;
use std::path::PathBuf;

use unmoved_ledger::{Header, Ledger};

use crate::config::Scenario;
use crate::parallel::both;
use crate::problem::{Problem, Result};
use crate::project::Project;
use crate::run::{Collaborators, Job, Layer, RunError, Work, run};
use crate::secrets::Secrets;
use crate::stability::require_repeat;

pub(crate) struct Runner<'a> {
    project: &'a Project,
    job: Job,
    header: Header,
    secrets: &'a Secrets,
}

pub(crate) struct Run {
    /// Not sealed yet.
    pub ledger: Ledger,
    pub opened: BTreeSet<PathBuf>,
    pub hazards: Vec<String>,
    /// For each of the project's masks, whether it hid anything.
    pub masks_matched: Vec<bool>,
    /// Declared secrets whose real value the program came by.
    pub real_secrets: Vec<String>,
}

impl<'a> Runner<'a> {
    /// Each run's ledger gets `header`.
    pub fn new(project: &'a Project, scenario: &Scenario, secrets: &'a Secrets, header: Header) -> Self {
        let settings = &scenario.settings;
        let job = Job {
            project: project.root.clone(),
            setup: settings.setup.clone(),
            work: Work::Command(scenario.command.clone()),
            collaborators: Collaborators::default(),
            stdin: scenario.stdin.clone(),
            env: settings.env.clone().into_iter().chain(secrets.stand_ins.clone()).collect(),
            clock: settings.clock,
            seed: settings.seed,
            timeout: settings.timeout,
        };
        Self { project, job, header: Header { secrets: secrets.shapes.clone(), ..header }, secrets }
    }

    pub fn once(&self, layer: Option<&Layer>) -> Result<Run> {
        let mut outcome = run(&self.job, layer).map_err(|error| self.explain(error))?;
        let events = outcome.cases.remove(0).events;
        let real_secrets = self.secrets.found_in(&events);
        let mut ledger = Ledger::command(self.header.clone(), events);
        ledger.redact(&self.secrets.redactor);
        let masks_matched = ledger.mask(&self.project.config.masks.items);
        let hazards = outcome.hazards.iter().map(|hazard| self.redact(hazard)).collect();
        Ok(Run { ledger, opened: outcome.opened, hazards, masks_matched, real_secrets })
    }

    /// A run that another one has repeated.
    pub fn twice(&self) -> Result<Run> {
        let (first, second) = both(|| self.once(None), || self.once(None));
        first?.confirmed_by(second?)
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

impl Run {
    pub fn confirmed_by(self, again: Self) -> Result<Self> {
        let ledger = require_repeat(self.ledger, again.ledger, [again.hazards, self.hazards.clone()].concat())?;
        Ok(Self { ledger, ..self })
    }
}
