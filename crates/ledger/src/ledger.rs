//! A scenario's events, in order, by case.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use crate::Event;

/// The name of a command scenario's only case.
pub const COMMAND_CASE: &str = "command";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ledger {
    pub header: Header,
    /// Each name occurs once.
    pub cases: Vec<Case>,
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

impl Ledger {
    /// The ledger of a command scenario.
    pub fn command(header: Header, events: Vec<Event>) -> Self {
        Self { header, cases: vec![Case { name: COMMAND_CASE.into(), events }] }
    }

    /// The events of every case.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.cases.iter().flat_map(|case| &case.events)
    }

    pub(crate) fn events_mut(&mut self) -> impl Iterator<Item = &mut Event> {
        self.cases.iter_mut().flat_map(|case| &mut case.events)
    }
}
