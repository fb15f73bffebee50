//! Events and deltas in words.

use std::fmt;

use serde::Serialize;

use crate::{Class, Delta, Event};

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

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.old.as_deref().unwrap_or("nothing"), self.new.as_deref().unwrap_or("nothing"))
    }
}

impl Event {
    /// One line for listings, to stand after the kind: the target and the gist of the payload.
    pub fn describe(&self) -> String {
        visible(&format!("{} {:.100}", self.target, self.payload_json()))
    }
}

impl Delta<'_> {
    /// One plain sentence, in lower case and without a full stop.
    pub fn sentence(&self) -> String {
        let event = self.event().describe();
        match (self.crossing(), self.counts()) {
            (Some(crossing), _) => {
                let side = if crossing.hoisted { "before" } else { "after" };
                format!("{event} now goes {side} {} and {} others", crossing.event.describe(), crossing.others)
            }
            (_, Some(counts)) => format!("{event} now happens {} times, not {}", counts.new, counts.old),
            _ => format!("{}: {event}", self.class()),
        }
    }

    /// The changed fields and lines. Empty unless the class is `value`.
    pub fn detail(&self) -> Detail {
        let [old, new] = [self.old_event(), self.new_event()].map(|event| event.map(Event::describe));
        let change = Change { field: String::new(), line: None, json_path: None, old, new };
        Detail { changes: (self.class() == Class::Value).then_some(change).into_iter().collect(), omitted: 0 }
    }
}

/// `text` with every character escaped that a terminal would act on or not show.
pub fn visible(text: &str) -> String {
    text.chars().map(|c| if is_hidden(c) { c.escape_debug().to_string() } else { c.to_string() }).collect()
}

pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
}
