//! What a comparison found, for a view to present.

use std::path::PathBuf;

use serde::Serialize;
use unmoved_ledger::{Allowance, Comparison, Event, Ledger, Mask, Vault, compare};

use crate::config::{Config, Scenario};
use crate::problem::{Problem, Result};

/// From best to worst, so the verdict on several things is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Same,
    Changed,
    /// Could not tell.
    Error,
}

#[derive(Debug)]
pub struct Report {
    /// Never empty.
    pub scenarios: Vec<Checked>,
    pub stale_allowances: Vec<StaleAllowance>,
    pub against: Option<Against>,
}

#[derive(Debug)]
pub struct Checked {
    pub name: String,
    pub outcome: Result<Compared>,
}

#[derive(Debug)]
pub struct Compared {
    pub comparison: Comparison,
    /// How many of the project's files the new run read or ran. `None` if nothing was run.
    pub files_read: Option<usize>,
    pub masks: Vec<MaskInForce>,
    /// Sentences that the user should read, whatever the verdict.
    pub notes: Vec<String>,
    vault: Vault,
}

#[derive(Debug)]
pub struct MaskInForce {
    /// In unmoved.toml.
    pub line: usize,
    pub mask: Mask,
    pub matched: bool,
}

#[derive(Debug)]
pub struct StaleAllowance {
    /// In unmoved.toml.
    pub line: usize,
    pub allowance: Allowance,
}

/// The revision that stood in for the baselines.
#[derive(Debug)]
pub struct Against {
    pub revision: String,
    pub commit: String,
    /// The source files that changed since and that a run opened, relative to the repository.
    pub opened: Vec<PathBuf>,
    /// Those that none opened. The verdict says nothing about them.
    pub unopened: Vec<PathBuf>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.scenarios.iter().map(|scenario| Verdict::of(&scenario.outcome)).max().unwrap_or(Verdict::Error)
    }

    /// Applies the allowances, and finds those that every scenario they are meant for has had the chance to need.
    pub(crate) fn allowing(config: &Config, mut scenarios: Vec<Checked>) -> Self {
        let allowances = &config.allowances;
        let mut used = vec![false; allowances.items.len()];
        let mut compared = Vec::new();
        for Checked { name, outcome } in &mut scenarios {
            if let Ok(outcome) = outcome {
                let matched = outcome.comparison.allow(&allowances.items);
                used.iter_mut().zip(matched).for_each(|(used, matched)| *used |= matched);
                compared.push(name.as_str());
            }
        }
        let had_its_chance = |allowance: &Allowance| {
            let others = config.scenarios.iter().filter(|scenario| !compared.contains(&scenario.name.as_str()));
            let mut others = others.map(|scenario| scenario.name.as_str());
            !compared.is_empty() && others.all(|other| allowance.scenario().is_some_and(|name| name != other))
        };
        let stale_allowances = (allowances.items.iter().zip(&allowances.lines).zip(used))
            .filter(|((allowance, _), used)| !used && had_its_chance(allowance))
            .map(|((allowance, line), _)| StaleAllowance { line: *line, allowance: allowance.clone() })
            .collect();
        Self { scenarios, stale_allowances, against: None }
    }
}

impl Verdict {
    pub fn of(outcome: &Result<Compared>) -> Self {
        match outcome {
            Ok(compared) if compared.comparison.changed() => Verdict::Changed,
            Ok(_) => Verdict::Same,
            Err(_) => Verdict::Error,
        }
    }
}

impl Compared {
    /// Both ledgers are sealed, and `vault` holds what is known of their originals.
    pub(crate) fn new(old: Ledger, new: Ledger, vault: Vault) -> Result<Self> {
        let mut comparison = compare(old, new).map_err(|error| Problem::new(error.to_string()))?;
        let vault = if comparison.changed() { vault } else { Vault::default() };
        comparison.explain_with(vault.clone());
        Ok(Self { comparison, files_read: None, masks: Vec::new(), notes: Vec::new(), vault })
    }

    /// An event near a delta, with its payload unsealed where that is possible.
    pub fn readable(&self, event: &Event) -> Event {
        let mut alone = Ledger::command(self.comparison.new_ledger().header.clone(), vec![event.clone()]);
        alone.unseal(&self.vault);
        alone.cases.remove(0).events.remove(0)
    }
}

impl MaskInForce {
    /// `matched` has an answer for each of the project's masks.
    pub(crate) fn list(config: &Config, scenario: &Scenario, matched: &[bool]) -> Vec<Self> {
        (config.masks.items.iter().zip(&config.masks.lines).zip(matched))
            .filter(|((mask, _), _)| mask.scenario().is_none_or(|name| name == scenario.name))
            .map(|((mask, line), matched)| Self { line: *line, mask: mask.clone(), matched: *matched })
            .collect()
    }
}
