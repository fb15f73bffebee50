//! The keys with which masks, tolerances and allowances pick their events and fields.

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::explain::written;
use crate::normal::TYPE;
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

/// What is left of a dotted `path` after the step called `name`. Names may hold dots themselves, as a zip entry's does,
/// so the path is matched against them and never split.
pub(crate) fn step_into<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(name).or(path.strip_prefix('*'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

/// What `value` holds, by the names that a path gives them. An entry of a map goes by its key, since its place may vary.
pub(crate) fn named_parts(value: &mut Value) -> Vec<(String, &mut Value)> {
    fn entry(entry: &mut Value) -> Option<(String, &mut Value)> {
        Some((key_name(entry.get(0)?), entry.get_mut(1)?))
    }
    let has_type = value.get(TYPE).is_some();
    match value {
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        Value::Object(fields) => (fields.iter_mut())
            .flat_map(|(key, part)| match (has_type && key == "entries", part) {
                (true, Value::Array(entries)) => entries.iter_mut().filter_map(entry).collect(),
                (_, part) => vec![(key.clone(), part)],
            })
            .collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn key_name(key: &Value) -> String {
    key.as_str().map_or_else(|| written(key), str::to_owned)
}

/// `entry` as one element of the TOML array of tables called `name`.
pub(crate) fn toml_entry(name: &str, entry: &impl Serialize) -> String {
    let Value::Object(fields) = serde_json::to_value(entry).expect("an entry serializes") else {
        unreachable!("an entry is a struct")
    };
    let lines = fields.iter().filter_map(|(key, value)| match value {
        Value::Number(number) => Some(format!("{key} = {number}\n")),
        _ => Some(format!("{key} = {}\n", toml_string(value.as_str()?))),
    });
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
