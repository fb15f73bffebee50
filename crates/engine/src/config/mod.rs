//! unmoved.toml: the scenarios, and the loosenings that the user has chosen. `docs/configuration.md` describes it.

mod addition;
mod parse;
mod section;
mod values;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use unmoved_ledger::{Allowance, MapOrder, Mask, Payloads, Rules, Tolerance};

pub(crate) use self::addition::Addition;
use self::work::NamedFile;
use crate::problem::{Problem, Result, nearest, some_of};
use crate::run::{Collaborators, Command, Job, Work};

pub const FILE: &str = "unmoved.toml";

/// What masks, allowances and reports call the command of `check --against REV -- COMMAND`.
pub(crate) const AD_HOC: &str = "command";

#[derive(Debug, Default)]
pub(crate) struct Config {
    /// The settings at the top of the file.
    pub defaults: Settings,
    pub scenarios: Vec<Scenario>,
    pub masks: Entries<Mask>,
    pub tolerances: Entries<Tolerance>,
    pub allowances: Entries<Allowance>,
}

#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    pub name: String,
    pub work: Work,
    pub collaborators: Collaborators,
    pub files: Vec<NamedFile>,
    pub stdin: Option<PathBuf>,
    /// Its own, over the defaults.
    pub settings: Settings,
}

impl Scenario {
    /// A command that is not in unmoved.toml.
    pub fn ad_hoc(command: Command, settings: Settings) -> Self {
        let (work, collaborators) = (Work::Command(command), Collaborators::default());
        Self { name: AD_HOC.into(), work, collaborators, files: Vec::new(), stdin: None, settings }
    }

    pub fn job(&self, project: PathBuf) -> Job {
        let Settings { setup, clock, env, seed, timeout, .. } = self.settings.clone();
        let (work, collaborators, stdin) = (self.work.clone(), self.collaborators.clone(), self.stdin.clone());
        Job { project, setup, work, collaborators, stdin, env, clock, seed, timeout }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub setup: Vec<Command>,
    pub clock: Timestamp,
    pub env: BTreeMap<String, String>,
    pub seed: u64,
    pub timeout: Duration,
    pub payloads: Payloads,
    pub secrets: BTreeSet<String>,
    pub strict_reads: bool,
    pub strict_order: bool,
}

impl Default for Settings {
    fn default() -> Self {
        const START_OF_2026: i64 = 1_767_225_600;
        Self {
            setup: Vec::new(),
            clock: Timestamp::constant(START_OF_2026, 0),
            env: BTreeMap::new(),
            seed: 0,
            timeout: Duration::from_secs(60),
            payloads: Payloads::Readable,
            secrets: BTreeSet::new(),
            strict_reads: false,
            strict_order: false,
        }
    }
}

/// The entries of one `[[array]]`, and the line on which each starts.
#[derive(Debug)]
pub(crate) struct Entries<T> {
    pub items: Vec<T>,
    pub lines: Vec<usize>,
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self { items: Vec::new(), lines: Vec::new() }
    }
}

impl Config {
    pub fn scenario(&self, name: &str) -> Result<&Scenario> {
        self.scenarios
            .iter()
            .find(|scenario| scenario.name == name)
            .ok_or_else(|| Problem::new(format!("no scenario is called `{name}`")).fix(self.hint_for(name)))
    }

    /// The scenarios with these names, or all of them for no names. Never none.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Scenario>> {
        names.iter().try_for_each(|name| self.scenario(name).map(drop))?;
        if self.scenarios.is_empty() {
            return Err(Problem::new(format!("{FILE} has no scenario")).fix(HOW_TO_ADD));
        }
        Ok(self.scenarios.iter().filter(|scenario| names.is_empty() || names.contains(&scenario.name)).collect())
    }

    pub fn rules(&self, scenario: &Scenario) -> Rules {
        let Settings { strict_reads, strict_order, .. } = scenario.settings;
        let map_order = if strict_order { MapOrder::Compared } else { MapOrder::Ignored };
        Rules { strict_reads, strict_tests: false, map_order, tolerances: self.tolerances.items.clone() }
    }

    fn hint_for(&self, unknown: &str) -> String {
        let names = || self.scenarios.iter().map(|scenario| scenario.name.as_str());
        match nearest(unknown, names()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if self.scenarios.is_empty() => HOW_TO_ADD.into(),
            None => format!("the scenarios are {}", some_of(names())),
        }
    }
}

pub(crate) const HOW_TO_ADD: &str = "add one with `unmoved record NAME -- COMMAND`";

/// A name becomes a folder, on any system that the repository is cloned to.
fn check_name(name: &str) -> Result<(), String> {
    let is_safe = name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !name.ends_with('.')
        && name.len() <= 100;
    if is_safe {
        return Ok(());
    }
    Err(format!(
        "`{name}` cannot name a scenario: use at most 100 letters and digits, with `-`, `_` or `.` between them"
    ))
}
