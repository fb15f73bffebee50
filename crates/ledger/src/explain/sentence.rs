//! A delta in one plain sentence.

use super::describe::outcome;
use super::text::{counted, short};
use crate::{Change, Class, Delta, Event, Kind};

impl Delta<'_> {
    /// One plain sentence, in lower case and without a full stop.
    pub fn sentence(&self) -> String {
        let subject = self.phrase(self.old_event().unwrap_or(self.event()));
        if let Some(crossing) = self.crossing() {
            let side = if crossing.hoisted { "before" } else { "after" };
            let sentence = format!("{subject} now goes {side} {}", self.phrase(crossing.event));
            return match crossing.others {
                0 => sentence,
                others => format!("{sentence} and {}", counted(others as u64, "other event")),
            };
        }
        let happens =
            self.counts().map(|counts| format!("now happens {}, not {}", times(counts.new), times(counts.old)));
        match (self.class(), happens) {
            (Class::Extra, Some(happens)) => format!("{subject} is a duplicate: it {happens}"),
            (_, Some(happens)) => format!("{subject} {happens}"),
            (Class::Extra, _) => format!("{subject} is new"),
            (Class::Missing, _) => format!("{subject} is gone"),
            (Class::Reorder | Class::Value, _) => self.value_sentence(&subject),
        }
    }

    fn value_sentence(&self, subject: &str) -> String {
        if let (Kind::Exit, Some(old), Some(new)) = (self.kind(), self.old_payload(), self.new_payload()) {
            let who = if self.target() == crate::COMMAND_CASE { "the command".into() } else { short(self.target()) };
            return format!("{who} now ends with {}, not {}", outcome(&new), outcome(&old));
        }
        let detail = self.detail();
        let Some(first) = detail.changes.first() else {
            return format!("{subject} changed");
        };
        if first.line.is_some() && self.only_reorders_lines() {
            return format!("{subject} has the same lines in another order");
        }
        let sentence = match (first.place().as_str(), first) {
            // The subject would show the start of a long line, which may not be where it changed.
            ("", Change { old: Some(old), new: Some(new), .. }) if self.kind() == Kind::Log => {
                let stream =
                    if self.target() == "stdout" { "".into() } else { format!(" on {}", short(self.target())) };
                format!("the line {old}{stream} is now {new}")
            }
            ("", Change { old: Some(old), new: Some(new), .. }) => format!("{subject} changed from {old} to {new}"),
            (place, Change { old: Some(old), new: Some(new), .. }) => {
                format!("in {subject}, {place} is now {new}, not {old}")
            }
            (place, Change { old: Some(old), .. }) => format!("in {subject}, {place} is gone: {old}"),
            (place, Change { new, .. }) => {
                format!("in {subject}, {place} is new: {}", new.as_deref().unwrap_or_default())
            }
        };
        match detail.changes.len() - 1 + detail.omitted {
            0 => sentence,
            more => format!("{sentence} (and {})", counted(more as u64, "more change")),
        }
    }

    fn phrase(&self, event: &Event) -> String {
        event.phrase(&self.open(event))
    }
}

fn times(count: usize) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}
