//! The changed fields and lines of a `value` delta.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::describe::gist;
use super::differences::{
    ChangedLine, Difference, Step, changed_lines, differences, payload_differences, same_lines, spelled,
};
use super::text::{pair, quoted, quoted_pair, short};
use super::written;
use crate::{Class, Delta};

const MOST_CHANGES: usize = 20;

/// What differs inside the payload of a `value` delta.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Detail {
    pub changes: Vec<Change>,
    /// How many further changes were left out.
    pub omitted: usize,
}

/// One changed field, or one changed line or JSON value in a field's text. Displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The dotted path in the payload, as a mask names it. Empty for the payload itself.
    pub field: String,
    /// The line of a multi-line text: in the new text, or in the old one if it was removed.
    pub line: Option<usize>,
    /// The path, such as `$.items[0].price`, within a text that is JSON.
    pub json_path: Option<String>,
    /// Ready to show: shortened around the difference, text in quotes. `None` if absent on that side.
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Delta<'_> {
    /// The changed fields and lines. Empty unless the class is `value`.
    pub fn detail(&self) -> Detail {
        let mut detail = Detail::default();
        for difference in self.differences() {
            detail.add_field(&difference);
        }
        detail
    }

    /// Whether all that changed is the order of the lines in one text.
    pub(super) fn only_reorders_lines(&self) -> bool {
        match self.differences().as_slice() {
            [Difference { old: Some(Value::String(old)), new: Some(Value::String(new)), .. }] => same_lines(old, new),
            _ => false,
        }
    }

    /// Whether a return became a raise, or a raise a return.
    pub(super) fn ends_another_way(&self) -> bool {
        self.old_event().is_some_and(|old| old.kind != self.event().kind)
    }

    pub(super) fn differences(&self) -> Vec<Difference> {
        if self.class() != Class::Value || self.ends_another_way() {
            return Vec::new();
        }
        self.compared_payloads().map_or(Vec::new(), |[old, new]| payload_differences(self.event(), old, new))
    }
}

impl Detail {
    fn add_field(&mut self, difference: &Difference) {
        let change = |[old, new]: [Option<String>; 2]| Change {
            field: short(&difference.field()),
            line: None,
            json_path: None,
            old,
            new,
        };
        let (Some(Value::String(old)), Some(Value::String(new))) = (&difference.old, &difference.new) else {
            return self.add(|| change(shown_values(difference)));
        };
        let in_json = json_differences(old, new);
        if !in_json.is_empty() {
            for inner in in_json {
                self.add(|| Change { json_path: Some(json_path(&inner.path)), ..change(shown_values(&inner)) });
            }
        } else if old.contains('\n') || new.contains('\n') {
            for line in changed_lines(old, new) {
                self.add(|| Change { line: Some(line.number), ..change(shown_lines(&line)) });
            }
        } else {
            self.add(|| change(shown_values(difference)));
        }
    }

    fn add(&mut self, change: impl FnOnce() -> Change) {
        if self.changes.len() < MOST_CHANGES {
            self.changes.push(change());
        } else {
            self.omitted += 1;
        }
    }
}

/// Empty unless both texts are JSON objects or arrays that differ in more than layout.
fn json_differences(old: &str, new: &str) -> Vec<Difference> {
    let parse = |text| serde_json::from_str::<Value>(text).ok().filter(|value| value.is_object() || value.is_array());
    parse(old).and_then(|old| Some(differences(old, parse(new)?))).unwrap_or_default()
}

fn json_path(path: &[Step]) -> String {
    short(&format!("${}", spelled(path)))
}

fn shown_values(difference: &Difference) -> [Option<String>; 2] {
    match (&difference.old, &difference.new) {
        (Some(Value::String(old)), Some(Value::String(new))) => quoted_pair(old, new).map(Some),
        (Some(old), Some(new)) if !old.is_string() && !new.is_string() => pair(&written(old), &written(new)).map(Some),
        (old, new) => [old, new].map(|value| value.as_ref().map(gist)),
    }
}

/// The newline is shown only where it is the difference.
fn shown_lines(line: &ChangedLine<'_>) -> [Option<String>; 2] {
    fn bare(line: &str) -> &str {
        line.strip_suffix('\n').unwrap_or(line)
    }
    match (line.old, line.new) {
        (Some(old), Some(new)) if old.ends_with('\n') != new.ends_with('\n') => quoted_pair(old, new).map(Some),
        (Some(old), Some(new)) => quoted_pair(bare(old), bare(new)).map(Some),
        (old, new) => [old, new].map(|line| line.map(|line| quoted(bare(line)))),
    }
}

impl Change {
    /// Where the change is, such as `line 3` or `args.1`. Empty if it is the whole payload.
    pub(super) fn place(&self) -> String {
        let within = self.json_path.clone().or(self.line.map(|line| format!("line {line}")));
        match (self.field.as_str(), within) {
            ("" | "text", Some(within)) => within,
            (field, Some(within)) => format!("{field}, {within}"),
            (field, None) => field.to_owned(),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place();
        if !place.is_empty() {
            write!(f, "{place}: ")?;
        }
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, "{old} -> {new}"),
            (Some(old), None) => write!(f, "removed {old}"),
            (None, new) => write!(f, "added {}", new.as_deref().unwrap_or_default()),
        }
    }
}
