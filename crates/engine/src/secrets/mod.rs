//! Declared secrets. A program only ever gets a stand-in, so a check needs no credentials.

mod shape;

use std::collections::{BTreeMap, BTreeSet};

use unmoved_ledger::{Ledger, Redactor};

use crate::problem::{Problem, Result};

/// By the secret's name, as a ledger's header holds them.
pub(crate) type Shapes = BTreeMap<String, String>;

/// Shorter values turn up in ordinary text by chance.
const DISTINCTIVE: usize = 8;

pub(crate) struct Secrets {
    pub shapes: Shapes,
    pub stand_ins: BTreeMap<String, String>,
    /// Knows the stand-ins, and the real values that are in the environment.
    pub redactor: Redactor,
}

impl Secrets {
    /// Uses the shapes that a baseline `kept`, so that a run is given what the recorded one was given.
    pub fn as_recorded(names: &BTreeSet<String>, kept: &Shapes) -> Result<Self> {
        Self::shaped(names, |name| kept.get(name).cloned().or_else(|| current_shape(name)))
    }

    /// Uses the shapes of today's values, for a new baseline.
    pub fn as_they_are(names: &BTreeSet<String>, kept: &Shapes) -> Result<Self> {
        Self::shaped(names, |name| current_shape(name).or_else(|| kept.get(name).cloned()))
    }

    fn shaped(names: &BTreeSet<String>, shape_of: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let (mut shapes, mut stand_ins, mut hidden) = (Shapes::new(), BTreeMap::new(), Vec::new());
        for name in names {
            let shape = shape_of(name).ok_or_else(|| {
                Problem::new(format!("the secret {name} is not set, and no baseline knows its shape"))
                    .fix(format!("set {name} in your environment; the program gets a stand-in of the same shape"))
            })?;
            let stand_in = shape::stand_in(name, &shape).ok_or_else(|| {
                Problem::new(format!("the baseline's shape for the secret {name} is damaged"))
                    .fix(format!("restore the baseline from git, or set {name} and use `unmoved accept`"))
            })?;
            let part = Some(stand_in.filling).filter(|filling| filling.len() >= DISTINCTIVE);
            hidden.extend(
                [real_value(name), Some(stand_in.value.clone()), part].into_iter().flatten().map(|v| (name, v)),
            );
            shapes.insert(name.clone(), shape);
            stand_ins.insert(name.clone(), stand_in.value);
        }
        Ok(Self { shapes, stand_ins, redactor: Redactor::new(hidden) })
    }

    /// The secrets whose real value is in `ledger`. The program was not given it, so it has another source.
    pub fn found_in(&self, ledger: &Ledger) -> Vec<String> {
        let is_found = |name: &&String| {
            real_value(name).is_some_and(|value| {
                let json = serde_json::Value::from(value.as_str()).to_string();
                let escaped = &json[1..json.len() - 1];
                ledger.events().any(|event| event.target.contains(&value) || event.payload_json().contains(escaped))
            })
        };
        self.shapes.keys().filter(is_found).cloned().collect()
    }
}

fn real_value(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn current_shape(name: &str) -> Option<String> {
    real_value(name).map(|value| shape::of(&value))
}

/// A command goes into unmoved.toml as it is. The usual accident is a `$TOKEN` that the user's shell has expanded.
pub(crate) fn refuse_in_command(words: &[String], declared: &BTreeSet<String>) -> Result<()> {
    let line = words.join(" ");
    let holds = |name: &String| {
        let sounds_secret = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY"].iter().any(|end| name.ends_with(end));
        real_value(name).is_some_and(|value| {
            let is_secret =
                declared.contains(name) || sounds_secret && value.len() >= DISTINCTIVE && !value.starts_with('/');
            is_secret && line.contains(&value)
        })
    };
    let (what, name) = match std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).find(holds) {
        Some(name) => (format!("the value of {name}"), name),
        None if Redactor::default().text(&line) != line => ("what looks like a secret".into(), "TOKEN".into()),
        None => return Ok(()),
    };
    Err(Problem::new(format!("the command holds {what}, and would be stored in unmoved.toml")).fix(format!(
        "put `secrets = [\"{name}\"]` at the top of unmoved.toml, and give the command as one line in single quotes, \
         with \"${name}\" in the secret's place"
    )))
}
