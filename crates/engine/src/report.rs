//! What a comparison found, for a view to present.

use std::path::PathBuf;

use serde::Serialize;
use unmoved_ledger::{Allowance, COMMAND_CASE, Comparison, Ledger, Mask, Remarks, Rules, Tolerance, Vault, compare_by};

use crate::cases::CaseEdits;
use crate::config::{Config, Entries, Scenario};
use crate::problem::{Problem, Result, some_of};
use crate::runner::Facts;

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
    pub masks: Vec<Loosening>,
    pub tolerances: Vec<Loosening>,
    pub cases: CaseEdits,
    /// Sentences that the user should read, whatever the verdict.
    pub notes: Vec<String>,
}

/// A mask or a tolerance that is in force.
#[derive(Debug)]
pub struct Loosening {
    /// In unmoved.toml.
    pub line: usize,
    pub entry: String,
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
            Ok(compared) if compared.doubt().is_some() => Verdict::Error,
            Ok(compared) if compared.comparison.changed() => Verdict::Changed,
            Ok(_) => Verdict::Same,
            Err(_) => Verdict::Error,
        }
    }
}

impl Compared {
    /// Both ledgers are sealed, and `vault` holds what is known of their originals.
    pub(crate) fn new(old: Ledger, new: Ledger, rules: Rules, vault: Vault) -> Result<Self> {
        let comparison = compare_by(old, new, rules, vault).map_err(|error| Problem::new(error.to_string()))?;
        let Remarks { new_tests, other_reads, renamed, .. } = comparison.remarks();
        let mut notes = Vec::new();
        if !new_tests.is_empty() {
            notes.push(format!("new, and so not compared until recorded: {}", some_of(new_tests)));
        }
        if !other_reads.is_empty() {
            let has_cases = other_reads != &[COMMAND_CASE];
            let within = if has_cases { format!(" in {}", some_of(other_reads)) } else { String::new() };
            notes.push(format!(
                "reads of the clock, randomness or environment changed in number or position{within}; \
                 `strict_reads = true` makes that count"
            ));
        }
        if !renamed.is_empty() {
            notes.push(format!(
                "private fields taken as renamed: {}",
                some_of(renamed.iter().map(|(old, new)| format!("{old} to {new}")))
            ));
        }
        let (masks, tolerances, cases) = Default::default();
        Ok(Self { comparison, files_read: None, masks, tolerances, cases, notes })
    }

    /// Adds what is known of the new side's run.
    pub(crate) fn of_run(mut self, config: &Config, scenario: &Scenario, facts: &Facts) -> Self {
        self.files_read = Some(facts.opened.len());
        self.masks = Loosening::masks(config, scenario, &facts.masks_matched);
        let used = &self.comparison.remarks().tolerated;
        self.tolerances = Loosening::list(&config.tolerances, used, scenario, Tolerance::scenario, Tolerance::to_toml);
        self.notes.extend_from_slice(&facts.notes);
        self
    }

    /// Why there is no verdict, though the cases that could be compared were.
    pub fn doubt(&self) -> Option<Problem> {
        self.cases.doubt(&self.comparison.new_ledger().header.scenario, &self.comparison)
    }
}

impl Loosening {
    /// `matched` has an answer for each of the project's masks.
    pub(crate) fn masks(config: &Config, scenario: &Scenario, matched: &[bool]) -> Vec<Self> {
        Self::list(&config.masks, matched, scenario, Mask::scenario, Mask::to_toml)
    }

    fn list<T>(
        entries: &Entries<T>,
        matched: &[bool],
        scenario: &Scenario,
        limit: fn(&T) -> Option<&str>,
        to_toml: fn(&T) -> String,
    ) -> Vec<Self> {
        (entries.items.iter().zip(&entries.lines).zip(matched))
            .filter(|((item, _), _)| limit(item).is_none_or(|name| name == scenario.name))
            .map(|((item, line), matched)| Self { line: *line, entry: to_toml(item), matched: *matched })
            .collect()
    }
}
