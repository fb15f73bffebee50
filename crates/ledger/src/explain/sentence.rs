//! A delta in one plain sentence.

use serde_json::Value;

use super::describe::{OWN_CALL, duration, ending, held, outcome};
use super::differences::{KEY_ORDER, Step, spelled};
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
        let (target, is_state) = (short(self.target()), self.kind() == Kind::State);
        let state = || held(&self.open(self.event()));
        // The same statement may be gone from one database and new in another.
        let on = if self.kind() == Kind::DbExec && target != ":memory:" { format!(" on {target}") } else { "".into() };
        match (self.class(), happens) {
            _ if self.is_vanished_test() => "the test is gone".to_owned(),
            (Class::Extra, None) if is_state => format!("{target} is now left changed, as {}", state()),
            (Class::Missing, None) if is_state => format!("{target} is no longer changed; it was left as {}", state()),
            (Class::Extra, Some(happens)) => format!("{subject} is a duplicate: it {happens}"),
            (_, Some(happens)) => format!("{subject} {happens}"),
            (Class::Extra, _) => format!("{subject}{on} is new"),
            (Class::Missing, _) => format!("{subject}{on} is gone"),
            (Class::Reorder | Class::Value, _) => self.value_sentence(&subject),
        }
    }

    fn value_sentence(&self, subject: &str) -> String {
        if let (Some(old), Some(new)) = (self.old_payload(), self.new_payload())
            && let Some(sentence) = self.whole_change(&old, &new)
        {
            return sentence;
        }
        let detail = self.detail();
        let Some(first) = detail.changes.first() else {
            return format!("{subject} changed");
        };
        if first.line.is_some() && self.only_reorders_lines() {
            return format!("{subject} has the same lines in another order");
        }
        let typed = self.event().is_typed().then(|| self.typed_place(subject, first));
        let (subject, place) = typed.unwrap_or_else(|| (subject.to_owned(), first.place()));
        let sentence = match (place.as_str(), first) {
            ("", Change { old: Some(old), new: Some(new), .. }) if self.event().is_typed() => {
                format!("{subject} is now {new}, not {old}")
            }
            ("", Change { old: Some(old), new: None, .. }) => format!("{subject} has lost {old}"),
            ("", Change { old: None, new: Some(new), .. }) => format!("{subject} has gained {new}"),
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

    /// The sentence for a change that is not told field by field.
    fn whole_change(&self, old: &Value, new: &Value) -> Option<String> {
        let who = match self.target() {
            name @ (crate::COMMAND_CASE | OWN_CALL | "test") => format!("the {name}"),
            name => short(name),
        };
        let (was, is) = (self.old_event()?.kind, self.new_event()?.kind);
        let other_ending = was != is || old.get("yield").is_some() != new.get("yield").is_some();
        Some(match is {
            Kind::Exit if new["outcome"].is_string() => {
                format!("{who}'s outcome is now {}, not {}", outcome(new), outcome(old))
            }
            Kind::Exit => format!("{who} now ends with {}, not {}", outcome(new), outcome(old)),
            Kind::Clock => format!("the sleep now lasts {}, not {}", duration(new), duration(old)),
            Kind::Return | Kind::Raise if other_ending || old["type"] != new["type"] => {
                format!("{who} now {}, where it {}", ending(is, new, "s"), ending(was, old, "ed"))
            }
            _ => return None,
        })
    }

    /// What changed and where in it, in the program's own terms.
    fn typed_place(&self, subject: &str, change: &Change) -> (String, String) {
        let of = if self.target() == OWN_CALL { String::new() } else { format!(" of {}", short(self.target())) };
        let path = self.differences().swap_remove(0).path;
        let (mut subject, mut start, mut rest) = (subject.to_owned(), String::new(), path.as_slice());
        match rest {
            [Step::Form(part), Step::Index(index), within @ ..] if part == "args" || part == "params" => {
                start = format!("{} {}", if part == "args" { "argument" } else { "parameter" }, index + 1);
                rest = within;
            }
            [Step::Form(part), ..] => match (self.kind(), part.as_str()) {
                (Kind::Return, "yield") => subject = format!("a yielded item{of}"),
                (Kind::Return, _) => subject = format!("the result{of}"),
                (Kind::DbExec, "sql") => subject = "the statement".into(),
                (_, "value") => {}
                (_, "fields" | "kwargs" | "params") if rest.len() > 1 => {}
                _ => start = rest.iter().map_while(Step::form).collect::<Vec<_>>().join("."),
            },
            _ => {}
        }
        let is_order = matches!(rest.last(), Some(Step::Key(key)) if key == KEY_ORDER);
        let within = spelled(&rest[..rest.len() - usize::from(is_order)]);
        let line = change.json_path.clone().or(change.line.map(|line| format!("line {line}")));
        let parts = [short(&start), short(within.trim_start_matches('.')), line.unwrap_or_default()];
        let place = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" at ");
        match is_order {
            true if place.is_empty() => (subject, "the order of keys".into()),
            true => (subject, format!("the order of keys in {place}")),
            false => (subject, place),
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
