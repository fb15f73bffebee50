//! Why unmoved could not tell.

use std::fmt::Display;
use std::path::Path;

use crate::stability::Instability;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Whatever stands between a workflow and a verdict. Its text is free of secrets.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    pub cause: String,
    pub fix: Option<String>,
    /// The last lines that a command printed.
    pub output: Vec<String>,
    /// Present when two runs of the same code differed.
    pub instability: Option<Box<Instability>>,
}

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: None, output: Vec::new(), instability: None }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// For `map_err`: "cannot read PATH: why".
    pub(crate) fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Self {
        move |error| Self::new(format!("cannot {verb} {}: {error}", path.display()))
    }
}

/// The candidate that a mistyped word was probably meant to be.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = candidates.into_iter().map(|other| (strsim::osa_distance(&word, &other.to_lowercase()), other));
    distances.min().filter(|(distance, _)| *distance <= word.len().div_ceil(3)).map(|(_, other)| other)
}

/// A list for a sentence: "a, b, c and 7 more".
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(8).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
