//! The keys with which masks and allowances pick their events.

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::{Event, Kind};

/// A glob over targets, in which `*` also matches `/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct TargetGlob(GlobMatcher);

impl TargetGlob {
    /// The glob that matches `target` alone, with `*` for each occurrence of `wildcard`.
    pub(crate) fn literal(target: &str, wildcard: Option<&str>) -> Option<Self> {
        let glob = globset::escape(target).replace('\\', r"\\");
        Self::try_from(wildcard.map_or(glob.clone(), |wildcard| glob.replace(wildcard, "*"))).ok()
    }
}

impl TryFrom<String> for TargetGlob {
    type Error = globset::Error;

    fn try_from(glob: String) -> Result<Self, globset::Error> {
        Ok(Self(GlobBuilder::new(&glob).backslash_escape(true).build()?.compile_matcher()))
    }
}

impl From<TargetGlob> for String {
    fn from(glob: TargetGlob) -> Self {
        glob.0.glob().glob().to_owned()
    }
}

pub(crate) fn selects(kind: Option<Kind>, target: Option<&TargetGlob>, event: &Event) -> bool {
    kind.is_none_or(|kind| kind == event.kind) && target.is_none_or(|glob| glob.0.is_match(&*event.target))
}

/// `entry` as one element of the TOML array of tables called `name`.
pub(crate) fn toml_entry(name: &str, entry: &impl Serialize) -> String {
    let serde_json::Value::Object(fields) = serde_json::to_value(entry).expect("an entry serializes") else {
        unreachable!("an entry is a struct")
    };
    let lines = fields.iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", toml_string(value.as_str()?))));
    format!("[[{name}]]\n{}", lines.collect::<String>())
}

/// One line, with no character that a terminal would act on.
fn toml_string(text: &str) -> String {
    use crate::explain::is_hidden;

    if text.contains(['\\', '"']) && !text.contains(|c| c == '\'' || is_hidden(c)) {
        return format!("'{text}'");
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_hidden(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
