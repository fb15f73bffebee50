//! One thing that a case did.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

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
}

/// The line of the project's code that caused an event. It is shown and never compared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub kind: Kind,
    pub target: Box<str>,
    /// Kept as JSON text: a million parsed values would not fit the memory budget.
    payload: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<Box<Site>>,
}

impl Event {
    pub fn new(kind: Kind, target: impl Into<Box<str>>, payload: &Value) -> Self {
        let payload = to_raw_value(payload).expect("a JSON value serializes");
        Self { kind, target: target.into(), payload, site: None }
    }

    pub fn payload(&self) -> Value {
        serde_json::from_str(self.payload.get()).expect("a raw value is valid JSON")
    }
}
