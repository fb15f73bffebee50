//! A scenario's events, in order, by case.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use crate::compare::lcs;
use crate::seal::digest;
use crate::{Event, Kind};

/// The name of a command scenario's only case.
pub const COMMAND_CASE: &str = "command";

/// The case that holds what loading a call scenario's source did. It is absent if that was nothing.
pub const LOAD_CASE: &str = "(load)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ledger {
    pub header: Header,
    /// Each name occurs once.
    pub cases: Vec<Case>,
    /// By case, a digest of the snippet that it ran. Only the cases of a call scenario have one.
    pub snippets: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub name: String,
    pub events: Vec<Event>,
}

/// The first line of a ledger file, less the format version, which the reader checks and the writer adds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub scenario: String,
    pub payloads: Payloads,
    /// Goes into every digest under [`Payloads::Digest`]. Readable ledgers need none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub salt: String,
    /// The name of each declared secret, and a description of its shape that this crate does not interpret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub secrets: BTreeMap<String, String>,
    /// Why this baseline replaced the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Payloads {
    #[default]
    Readable,
    Digest,
}

impl fmt::Display for Payloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Header {
    /// Draws a fresh salt if one is needed. A run that is to be compared with a ledger clones that ledger's header.
    pub fn new(scenario: impl Into<String>, payloads: Payloads) -> Self {
        let salt = match payloads {
            Payloads::Readable => String::new(),
            // A salt is public: it has to be unique, not secret.
            Payloads::Digest => format!("{:016x}", RandomState::new().hash_one(())),
        };
        Self { scenario: scenario.into(), payloads, salt, secrets: BTreeMap::new(), reason: None }
    }
}

impl Case {
    /// The index of the event that says how a command or a test ended, or that a call never came back.
    pub fn exit(&self) -> Option<usize> {
        self.events.iter().rposition(|event| event.kind == Kind::Exit)
    }
}

impl Ledger {
    /// The ledger of a command scenario.
    pub fn command(header: Header, events: Vec<Event>) -> Self {
        Self::new(header, vec![Case { name: COMMAND_CASE.into(), events }])
    }

    pub fn new(header: Header, cases: Vec<Case>) -> Self {
        Self { header, cases, snippets: BTreeMap::new() }
    }

    pub fn set_snippet(&mut self, case: &str, code: &str) {
        self.snippets.insert(case.to_owned(), digest(&[&self.header.salt, code.trim()], 10));
    }

    /// Whether `case`, which is one of this ledger's, is a test of a suite.
    pub fn is_test(&self, case: &Case) -> bool {
        ![COMMAND_CASE, LOAD_CASE].contains(&case.name.as_str())
            && !self.snippets.contains_key(&case.name)
            && case.exit().is_some()
    }

    /// Whether the cases are tests, and the fixtures that they share.
    pub fn is_suite(&self) -> bool {
        self.cases.iter().any(|case| self.is_test(case))
    }

    /// Takes over what does not count from the ledger that this one replaces, so that their files differ only where
    /// the events do: the order of the cases, and the sites of events that stayed.
    pub fn follow(&mut self, old: &Self) {
        let places = old.case_places();
        self.cases.sort_by_key(|case| (case.name != LOAD_CASE, *places.get(&*case.name).unwrap_or(&usize::MAX)));
        for case in &mut self.cases {
            let Some(old) = places.get(&*case.name).map(|&place| &old.cases[place].events) else { continue };
            let [old_ids, new_ids] = lcs::number(old, &case.events);
            for (from, to) in lcs::common_subsequence(&old_ids, &new_ids) {
                case.events[to as usize].site.clone_from(&old[from as usize].site);
            }
        }
    }

    /// Where each case is in `cases`.
    pub fn case_places(&self) -> HashMap<&str, usize> {
        self.cases.iter().enumerate().map(|(place, case)| (case.name.as_str(), place)).collect()
    }

    /// The events of every case.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.cases.iter().flat_map(|case| &case.events)
    }

    pub(crate) fn events_mut(&mut self) -> impl Iterator<Item = &mut Event> {
        self.cases.iter_mut().flat_map(|case| &mut case.events)
    }
}
