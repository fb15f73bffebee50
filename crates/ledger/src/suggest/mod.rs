//! Why two runs of the same code differ, and the masks that would settle it.

mod cause;
mod pattern;

pub use cause::Cause;
use pattern::Context;
use serde_json::Value;

use crate::explain::differences::{Difference, KEY_ORDER, payload_differences, same_lines};
use crate::mask::{Entry, MASKED, TARGET_FIELD};
use crate::seal::digest_of;
use crate::selector::TargetGlob;
use crate::{Class, Comparison, Delta, Event, Kind, Mask};

const MOST_SUGGESTIONS: usize = 8;
/// How many deltas of each class are looked at.
const MOST_DELTAS: usize = 10_000;

/// One source of instability.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The first delta that shows it, as an index into [`Comparison::deltas`].
    pub delta: usize,
    /// The field that varies, as a mask names it. `None` if the payload is a bare value, or no field is at fault.
    pub field: Option<String>,
    pub cause: Cause,
    /// The narrowest mask that was found to settle it. `None` where no mask can.
    pub mask: Option<Mask>,
}

/// Explains a comparison of two runs of the same code, with a few suggestions at most and no mask twice. The masks are
/// meant to be applied in the order given. Give the comparison both vaults first, or compare the runs before sealing.
pub fn suggest(comparison: &Comparison) -> Vec<Suggestion> {
    let (varying, mut suggestions) = sort_out(comparison);
    let attempt = |context| settle_all(&varying, context);
    // Less context is worth it only if it takes fewer masks, and none at all only as a last resort.
    let narrow = [Context::Line, Context::Neighbours].map(attempt);
    let mut best = narrow.into_iter().min_by_key(|found| cost(found)).unwrap_or_default();
    if cost(&best).0 {
        best = std::cmp::min_by_key(best, attempt(Context::Columns), |found| cost(found));
    }
    suggestions.append(&mut best);
    suggestions.truncate(MOST_SUGGESTIONS);
    suggestions
}

/// Whether there are too many masks to offer, and how many suggestions there are.
fn cost(suggestions: &[Suggestion]) -> (bool, usize) {
    let overflows = suggestions.len() > MOST_SUGGESTIONS || suggestions.iter().any(|found| found.cause == Cause::Many);
    (overflows, suggestions.len())
}

/// An event as each of the two runs has it, unsealed.
#[derive(Clone)]
struct Varying<'a> {
    delta: usize,
    scenario: &'a str,
    events: [Event; 2],
}

/// Separates the events that a mask might settle from the deltas that none can.
fn sort_out(comparison: &Comparison) -> (Vec<Varying<'_>>, Vec<Suggestion>) {
    let of_class =
        |class| comparison.deltas().enumerate().filter(move |(_, delta)| delta.class() == class).take(MOST_DELTAS);
    let varying = |index, old: &Delta<'_>, new: &Delta<'_>| {
        let [old, new] = [(old, old.old_event()?), (new, new.new_event()?)];
        let events = [old, new]
            .map(|(delta, event)| event.with_payload(&event.ordered(delta.open(event), comparison.rules().map_order)));
        Some(Varying { delta: index, scenario: &comparison.new_ledger().header.scenario, events })
    };
    let mut maskable = Vec::new();
    let mut unmatched = Vec::new();
    let mut extras: Vec<_> = of_class(Class::Extra).collect();
    // A target with a varying part shows as one missing and one extra event.
    for (index, missing) in of_class(Class::Missing) {
        let is_renamed = |(_, extra): &(usize, Delta<'_>)| {
            (extra.case(), extra.kind(), extra.event().file_op())
                == (missing.case(), missing.kind(), missing.event().file_op())
                && pattern::between(missing.target(), extra.target(), Context::Line)
                    .is_some_and(|(_, cause)| cause != Cause::Unknown)
        };
        match extras.iter().take(MOST_SUGGESTIONS).position(is_renamed) {
            Some(place) => maskable.extend(varying(index, &missing, &extras.remove(place).1)),
            None => unmatched.push(index),
        }
    }
    for (index, delta) in of_class(Class::Value) {
        match varying(index, &delta, &delta).filter(|pair| pair.events[0].kind == pair.events[1].kind) {
            Some(pair) => maskable.push(pair),
            None => unmatched.push(index),
        }
    }
    unmatched.extend(extras.first().map(|&(index, _)| index));

    let reorder = of_class(Class::Reorder).next().map(|(index, _)| index);
    let unmaskable = [(unmatched.into_iter().min(), Cause::Occurrence), (reorder, Cause::Order)]
        .into_iter()
        .filter_map(|(delta, cause)| Some(Suggestion { delta: delta?, field: None, cause, mask: None }));
    (maskable, unmaskable.collect())
}

fn settle_all(varying: &[Varying<'_>], context: Context) -> Vec<Suggestion> {
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for pair in varying {
        let mut pair = pair.clone();
        suggestions.iter().filter_map(|earlier| earlier.mask.as_ref()).for_each(|mask| pair.apply(mask));
        for found in pair.settle(context) {
            let is_known = |earlier: &Suggestion| earlier.mask.is_none() && earlier.cause == found.cause;
            if found.mask.is_some() || !suggestions.iter().any(is_known) {
                suggestions.push(found);
            }
        }
        if cost(&suggestions).0 {
            break;
        }
    }
    suggestions
}

impl Varying<'_> {
    fn apply(&mut self, mask: &Mask) {
        self.events.iter_mut().for_each(|event| _ = mask.apply(event));
    }

    /// Masks that together make the two events equal, or else one suggestion without a mask.
    fn settle(mut self, context: Context) -> Vec<Suggestion> {
        let mut suggestions = Vec::new();
        while self.events[0] != self.events[1] {
            let next = self.first_difference(context);
            let before = self.events.clone();
            next.mask.iter().for_each(|mask| self.apply(mask));
            if self.events == before {
                return vec![Suggestion { mask: None, ..next }];
            }
            if suggestions.len() == MOST_SUGGESTIONS {
                return vec![Suggestion { mask: None, cause: Cause::Many, ..next }];
            }
            suggestions.push(next);
        }
        suggestions
    }

    fn first_difference(&self, context: Context) -> Suggestion {
        let [old, new] = &self.events;
        let (field, target, (cause, remedy)) = if old.target == new.target {
            let difference = payload_differences(old, old.payload(), new.payload()).into_iter().next();
            let field = difference.as_ref().map(Difference::field).filter(|field| !field.is_empty());
            let found =
                difference.map_or((Cause::Unknown, Remedy::Nothing), |found| in_field(old.kind, &found, context));
            (field, TargetGlob::literal(&old.target, Some(MASKED)), found)
        } else {
            (Some(TARGET_FIELD.to_owned()), None, in_text(&old.target, &new.target, context))
        };
        let pattern = match remedy {
            Remedy::Nothing => None,
            Remedy::WholeField => Some(None),
            Remedy::Pattern(pattern) => pattern.try_into().ok().map(Some),
        };
        let (scenario, kind) = (Some(self.scenario.to_owned()), Some(old.kind));
        let entry =
            pattern.map(|pattern| Entry { scenario, kind, target, field: field.clone(), pattern, reason: None });
        Suggestion { delta: self.delta, field, cause, mask: entry.and_then(|entry| entry.try_into().ok()) }
    }
}

enum Remedy {
    Nothing,
    WholeField,
    Pattern(String),
}

fn in_field(kind: Kind, difference: &Difference, context: Context) -> (Cause, Remedy) {
    let field = difference.field();
    match (&difference.old, &difference.new) {
        // Masking how the command ends, or what it does to a file, would hide the very thing that is checked.
        _ if kind == Kind::Exit || kind == Kind::FsWrite && field == "op" => (Cause::Unknown, Remedy::Nothing),
        _ if field.ends_with(KEY_ORDER) => (Cause::Order, Remedy::Nothing),
        (Some(old), Some(new)) if digest_of(old).or(digest_of(new)).is_some() => (Cause::Unknown, Remedy::Nothing),
        (Some(Value::String(old)), Some(Value::String(new))) if !field.ends_with("binary.digest") => {
            in_text(old, new, context)
        }
        (Some(_), Some(_)) if field.ends_with("time") => (Cause::Timestamp, Remedy::WholeField),
        (Some(_), Some(_)) => (Cause::Unknown, Remedy::WholeField),
        _ => (Cause::Occurrence, Remedy::Nothing),
    }
}

fn in_text(old: &str, new: &str, context: Context) -> (Cause, Remedy) {
    if same_lines(old, new) {
        return (Cause::Order, Remedy::Nothing);
    }
    if old.lines().count() != new.lines().count() {
        return (Cause::Occurrence, Remedy::Nothing);
    }
    // Line by line, not aligned: a varying line may equal one of its neighbours by chance.
    let found = old.lines().zip(new.lines()).find(|(old, new)| old != new);
    match found.and_then(|(old, new)| pattern::between(old, new, context)) {
        Some((pattern, cause)) if old.contains(['\n', '\r']) => (cause, Remedy::Pattern(format!("(?mR){pattern}"))),
        Some((pattern, cause)) => (cause, Remedy::Pattern(pattern)),
        None => (Cause::Unknown, Remedy::Nothing),
    }
}
