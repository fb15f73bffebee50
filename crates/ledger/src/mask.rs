//! `[[mask]]`: parts of events that the user has declared unstable.

use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::seal::digest_of;
use crate::selector::{TargetGlob, named_parts, selects, step_into, toml_entry};
use crate::{Event, Kind, Ledger, json};

pub(crate) const MASKED: &str = "<masked>";

/// The `field` that names an event's target.
pub(crate) const TARGET_FIELD: &str = "target";

/// One `[[mask]]` entry. Deserializing checks it; [`Ledger::mask`] applies it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Mask(pub(crate) Entry);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub scenario: Option<String>,
    pub kind: Option<Kind>,
    pub target: Option<TargetGlob>,
    pub field: Option<String>,
    pub pattern: Option<Pattern>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern(Regex);

impl TryFrom<Entry> for Mask {
    type Error = &'static str;

    fn try_from(entry: Entry) -> Result<Self, Self::Error> {
        match (entry.field.as_deref(), &entry.pattern) {
            (None, None) => Err("a mask needs a `field`, a `pattern` or both, to say what it hides"),
            (Some(""), _) => Err("a mask's `field` cannot be empty: leave it out to search the whole payload"),
            _ => Ok(Self(entry)),
        }
    }
}

impl Ledger {
    /// Applies the masks that are meant for this scenario, and tells for each of `masks` whether it matched.
    /// A mask sees nothing of what is sealed.
    pub fn mask(&mut self, masks: &[Mask]) -> Vec<bool> {
        let apply = |mask: &Mask| {
            mask.scenario().is_none_or(|scenario| scenario == self.header.scenario)
                && self.events_mut().fold(false, |matched, event| mask.apply(event) | matched)
        };
        masks.iter().map(apply).collect()
    }
}

impl Mask {
    /// The scenario that the entry is limited to.
    pub fn scenario(&self) -> Option<&str> {
        self.0.scenario.as_deref()
    }

    pub fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// The entry as it stands in `unmoved.toml`, with a final newline.
    pub fn to_toml(&self) -> String {
        toml_entry("mask", &self.0)
    }

    pub(crate) fn apply(&self, event: &mut Event) -> bool {
        if !selects(self.0.kind, self.0.target.as_ref(), event) {
            return false;
        }
        if self.0.field.as_deref() == Some(TARGET_FIELD) {
            let mut target = Value::from(&*event.target);
            let matched = self.hide(&mut target);
            event.target = target.as_str().unwrap_or(MASKED).into();
            return matched;
        }
        let mut payload = event.payload();
        let matched = match self.0.field.as_deref() {
            // A line is a bare string, or has a `text` field when its newline is missing. One mask serves both.
            Some("text") if event.kind == Kind::Log && payload.is_string() => self.hide(&mut payload),
            Some(path) => self.hide_at(&mut payload, path),
            None => self.hide(&mut payload),
        };
        if matched {
            event.set_payload(&payload);
        }
        matched
    }

    fn hide_at(&self, value: &mut Value, path: &str) -> bool {
        named_parts(value).into_iter().fold(false, |matched, (name, part)| match step_into(path, &name) {
            Some("") => self.hide(part) | matched,
            Some(rest) => self.hide_at(part, rest) | matched,
            None => matched,
        })
    }

    fn hide(&self, value: &mut Value) -> bool {
        let hidden = match (&self.0.pattern, &*value) {
            (None, _) => Some(MASKED.to_owned()),
            (Some(pattern), Value::String(text)) => pattern.hide(text),
            (Some(pattern), Value::Number(number)) => pattern.hide(&number.to_string()),
            _ if digest_of(value).is_some() => None,
            _ => return json::children_mut(value).fold(false, |matched, child| self.hide(child) | matched),
        };
        hidden.map(|text| *value = text.into()).is_some()
    }
}

impl Pattern {
    /// `None` if nothing matches.
    fn hide(&self, text: &str) -> Option<String> {
        let mut hidden = self.hide_once(text)?;
        // A replacement can bring about a new match, and masking a masked text must change nothing. This ends, since
        // each round uses up at least one original character.
        while let Some(again) = self.hide_once(&hidden).filter(|again| *again != hidden) {
            hidden = again;
        }
        Some(hidden)
    }

    fn hide_once(&self, text: &str) -> Option<String> {
        let groups = if self.0.captures_len() > 1 { 1..self.0.captures_len() } else { 0..1 };
        let mut spans: Vec<Range<usize>> = Vec::new();
        for captures in self.0.captures_iter(text) {
            spans.extend(groups.clone().filter_map(|group| Some(captures.get(group)?.range())));
        }
        spans.retain(|span| !span.is_empty());
        if spans.is_empty() {
            return None;
        }
        // A match within an earlier placeholder merges with it.
        spans.extend(text.match_indices(MASKED).map(|(start, _)| start..start + MASKED.len()));
        spans.sort_by_key(|span| span.start);
        let mut hidden = String::new();
        let mut copied = 0;
        for span in spans {
            if span.start >= copied {
                hidden.push_str(&text[copied..span.start]);
                hidden.push_str(MASKED);
            }
            copied = copied.max(span.end);
        }
        Some(hidden + &text[copied..])
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Self, regex::Error> {
        Regex::new(&pattern).map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}
