//! One difference between two ledgers.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ChangedCase, Comparison, events_of};
use crate::seal::digest;
use crate::{Event, Kind, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// An event that the old ledger lacks.
    Extra,
    /// An event of the old ledger that is gone.
    Missing,
    /// The same event in another place.
    Reorder,
    /// The same event with another payload.
    Value,
}

impl Class {
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::Extra | Self::Missing => 0,
            Self::Reorder => 1,
            Self::Value => 2,
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How often one and the same event occurs in a case, on each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub old: usize,
    pub new: usize,
}

/// What is stored of a delta. There may be millions, so all else is worked out when asked for.
#[derive(Debug)]
pub(super) struct Finding {
    pub case: u32,
    pub class: Class,
    pub kind: Kind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// For an extra or missing event, how often it occurs on each side.
    pub counts: [u32; 2],
    pub allowed_by: Option<u32>,
}

/// One difference, borrowed from its [`Comparison`].
#[derive(Clone, Copy)]
pub struct Delta<'a> {
    comparison: &'a Comparison,
    index: usize,
}

/// An event that a moved one has passed.
pub(crate) struct Crossing<'a> {
    pub event: &'a Event,
    /// Whether the moved event now comes before it.
    pub hoisted: bool,
    /// How many more were passed.
    pub others: usize,
}

impl<'a> Delta<'a> {
    pub(super) fn new(comparison: &'a Comparison, index: usize) -> Self {
        Self { comparison, index }
    }

    pub fn class(&self) -> Class {
        self.finding().class
    }

    pub fn case(&self) -> &'a str {
        &self.changed_case().name
    }

    /// Where a return and a raise have traded places, it is `raise`.
    pub fn kind(&self) -> Kind {
        self.finding().kind
    }

    pub fn target(&self) -> &'a str {
        &self.event().target
    }

    pub fn site(&self) -> Option<&'a Site> {
        self.event().site.as_deref()
    }

    /// The event's index in its case of the old ledger. An extra event has none.
    pub fn old_index(&self) -> Option<usize> {
        self.finding().old.map(|index| index as usize)
    }

    /// The event's index in its case of the new ledger. A missing event has none.
    pub fn new_index(&self) -> Option<usize> {
        self.finding().new.map(|index| index as usize)
    }

    pub fn old_event(&self) -> Option<&'a Event> {
        self.old_index().map(|index| &self.old_events()[index])
    }

    pub fn new_event(&self) -> Option<&'a Event> {
        self.new_index().map(|index| &events_of(&self.comparison.new, self.changed_case().new)[index])
    }

    /// The new event, or the old one if it is missing.
    pub fn event(&self) -> &'a Event {
        self.new_event().or(self.old_event()).expect("a delta has an event on one side at least")
    }

    /// The old payload, unsealed as far as the vault allows.
    pub fn old_payload(&self) -> Option<Value> {
        self.old_event().map(|event| self.open(event))
    }

    /// The new payload, unsealed as far as the vault allows.
    pub fn new_payload(&self) -> Option<Value> {
        self.new_event().map(|event| self.open(event))
    }

    /// Both counts, if this is an extra event that repeats one of the old ledger.
    pub fn duplicate(&self) -> Option<Counts> {
        self.counts().filter(|_| self.class() == Class::Extra)
    }

    /// The reason of the first allowance that covers this delta.
    pub fn allowed(&self) -> Option<&'a str> {
        self.finding().allowed_by.map(|reason| self.comparison.reasons[reason as usize].as_str())
    }

    /// A short name for exactly this delta. It stays the same when other events come and go.
    pub fn id(&self) -> String {
        // Equal deltas are numbered, so that allowing a second charge does not allow a third.
        let repeats = self.comparison.repeats.get_or_init(|| {
            let mut seen: HashMap<u64, u32> = HashMap::new();
            let number = |delta: Delta<'_>| {
                let key = u64::from_str_radix(&delta.fingerprint(0, 16), 16).expect("a digest is hexadecimal");
                *seen.entry(key).and_modify(|count| *count += 1).or_default()
            };
            self.comparison.deltas().map(number).collect()
        });
        self.fingerprint(repeats[self.index], 10)
    }

    fn fingerprint(&self, repeat: u32, digits: usize) -> String {
        let form = |event: &Event| match event.is_typed() {
            true => event.normal(event.payload(), self.comparison.rules.map_order).to_string(),
            false => event.payload_json().to_owned(),
        };
        let [old, new] = &[self.old_event(), self.new_event()].map(|event| event.map(form).unwrap_or_default());
        let passed = self.crossing().map(|crossing| (form(crossing.event), crossing));
        let label = format!("{} {} {repeat}", self.class(), self.kind());
        let mut parts = vec![&label, self.case(), self.target(), old];
        match &passed {
            // Allowing a move past a log line must not allow a later move past a commit.
            Some((payload, Crossing { event, hoisted, .. })) => {
                parts.extend([if *hoisted { "before" } else { "after" }, &event.target, payload]);
            }
            None => parts.push(new),
        }
        digest(&parts, digits)
    }

    /// Whether a whole test is gone.
    pub fn is_vanished_test(&self) -> bool {
        let ChangedCase { old, new, .. } = self.changed_case();
        new.is_none() && old.is_some_and(|place| self.comparison.old.is_test(&self.comparison.old.cases[place]))
    }

    /// Both payloads of a `value` delta, unsealed and in the form in which they were compared.
    pub(crate) fn compared_payloads(&self) -> Option<[Value; 2]> {
        let payloads = [self.old_payload()?, self.new_payload()?];
        Some(self.comparison.rules.level(self.scenario(), self.event(), payloads).0)
    }

    pub(crate) fn scenario(&self) -> &'a str {
        &self.comparison.new.header.scenario
    }

    /// Both counts, if this extra or missing event also occurs on the other side.
    pub(crate) fn counts(&self) -> Option<Counts> {
        let [old, new] = self.finding().counts.map(|count| count as usize);
        (old > 0 && new > 0).then_some(Counts { old, new })
    }

    /// For a reorder, the most telling event that was passed, as the old ledger has it.
    pub(crate) fn crossing(&self) -> Option<Crossing<'a>> {
        let &Finding { class: Class::Reorder, old: Some(from), new: Some(to), .. } = self.finding() else {
            return None;
        };
        let (index, hoisted, passed) = self.changed_case().chain.crossed(from, to)?;
        Some(Crossing { event: &self.old_events()[index as usize], hoisted, others: passed - 1 })
    }

    pub(crate) fn open(&self, event: &Event) -> Value {
        self.comparison.vault.open(event.payload())
    }

    fn old_events(&self) -> &'a [Event] {
        events_of(&self.comparison.old, self.changed_case().old)
    }

    fn finding(&self) -> &'a Finding {
        &self.comparison.findings[self.index]
    }

    fn changed_case(&self) -> &'a ChangedCase {
        &self.comparison.cases[self.finding().case as usize]
    }
}

impl fmt::Debug for Delta<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.class(), self.sentence())
    }
}
