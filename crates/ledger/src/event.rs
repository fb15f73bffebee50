//! One thing that a case did.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    #[serde(rename = "fs.write")]
    FsWrite,
    #[serde(rename = "log")]
    Log,
    #[serde(rename = "proc.spawn")]
    ProcSpawn,
    #[serde(rename = "exit")]
    Exit,
    #[serde(rename = "http.out")]
    HttpOut,
    #[serde(rename = "db.exec")]
    DbExec,
    #[serde(rename = "mail.send")]
    MailSend,
    #[serde(rename = "net.send")]
    NetSend,
    #[serde(rename = "call")]
    Call,
    #[serde(rename = "return")]
    Return,
    #[serde(rename = "raise")]
    Raise,
    #[serde(rename = "state")]
    State,
    #[serde(rename = "clock")]
    Clock,
    #[serde(rename = "random")]
    Random,
    #[serde(rename = "env.read")]
    EnvRead,
}

impl Kind {
    /// How much the outside world cares about an event of this kind, from 0 to [`Self::GRAVEST`].
    pub(crate) fn gravity(self) -> usize {
        match self {
            Self::Clock | Self::Random | Self::EnvRead | Self::Exit => 0,
            Self::Log => 1,
            Self::ProcSpawn | Self::Call | Self::Return | Self::Raise | Self::State => 2,
            Self::FsWrite => 3,
            Self::HttpOut | Self::DbExec | Self::MailSend | Self::NetSend => Self::GRAVEST,
        }
    }

    pub(crate) const GRAVEST: usize = 4;
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a kind of event: {0}")]
pub struct UnknownKind(serde::de::value::Error);

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name)).map_err(UnknownKind)
    }
}

/// The line of the project's code that caused an event. It is shown and never compared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub kind: Kind,
    pub target: Box<str>,
    /// Kept as JSON text: a million parsed values would not fit the memory budget. The text is canonical, so equal
    /// payloads are equal strings.
    #[serde(deserialize_with = "json::deserialize_canonical")]
    payload: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<Box<Site>>,
}

impl Event {
    pub fn new(kind: Kind, target: impl Into<Box<str>>, payload: &Value) -> Self {
        Self { kind, target: target.into(), payload: raw(payload), site: None }
    }

    /// A payload that is too deep to parse comes back as one string holding its JSON text.
    pub fn payload(&self) -> Value {
        serde_json::from_str(self.payload_json()).unwrap_or_else(|_| self.payload_json().into())
    }

    /// The payload as compact JSON text.
    pub fn payload_json(&self) -> &str {
        self.payload.get()
    }

    /// Whether this is a look at the clock, a random draw or a read of a variable. A sleep is none of them.
    pub fn is_read(&self) -> bool {
        matches!(self.kind, Kind::Random | Kind::EnvRead) || self.kind == Kind::Clock && &*self.target != "sleep"
    }

    pub(crate) fn with_payload(&self, payload: &Value) -> Self {
        Self { site: self.site.clone(), ..Self::new(self.kind, self.target.clone(), payload) }
    }

    pub(crate) fn set_payload(&mut self, payload: &Value) {
        self.payload = raw(payload);
    }

    /// All that is compared.
    fn identity(&self) -> (Kind, &str, &str) {
        (self.kind, &self.target, self.payload_json())
    }

    /// What was done to the file, if this is a file event.
    pub(crate) fn file_op(&self) -> Option<&str> {
        #[derive(Deserialize)]
        struct Op<'a> {
            op: &'a str,
        }
        if self.kind != Kind::FsWrite {
            return None;
        }
        serde_json::from_str::<Op>(self.payload_json()).ok().map(|payload| payload.op)
    }
}

/// Sites are left out, as in every comparison.
impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Event {}

impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

fn raw(payload: &Value) -> Box<RawValue> {
    to_raw_value(payload).expect("a JSON value serializes")
}
