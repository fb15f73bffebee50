//! The list of deltas, gravest first, and the entries that would allow them.

use unmoved_ledger::{Allowance, Class, Comparison, Delta};

use super::page::{Page, Tone};
use super::words::{counted, is_named};

const USUAL_DELTAS: usize = 12;

fn failing(comparison: &Comparison) -> impl Iterator<Item = Delta<'_>> + Clone {
    comparison.deltas().filter(|delta| delta.allowed().is_none())
}

pub fn write_deltas(page: &mut Page, comparison: &Comparison) {
    write_list(page, comparison, failing(comparison), "more delta");
    write_list(page, comparison, comparison.deltas().filter(|delta| delta.allowed().is_some()), "more allowed delta");
}

fn write_list<'a>(page: &mut Page, comparison: &Comparison, mut deltas: impl Iterator<Item = Delta<'a>>, rest: &str) {
    for delta in deltas.by_ref().take(page.limit(USUAL_DELTAS)) {
        let class = delta.class();
        let sentence = match is_named(comparison.new_ledger(), delta.case()) {
            true => format!("[{}] {}", delta.case(), delta.sentence()),
            false => delta.sentence(),
        };
        if let Some(reason) = delta.allowed() {
            page.headed(2, Tone::Faint, format!("allowed {class}: "), format!("{sentence} ({reason})"));
            continue;
        }
        let tone = if matches!(class, Class::Extra | Class::Missing) { Tone::Bad } else { Tone::Wary };
        let place = match (delta.old_index(), delta.new_index()) {
            (Some(old), Some(new)) if class == Class::Reorder && old != new => {
                format!("event {}, was {}", new + 1, old + 1)
            }
            (_, Some(new)) => format!("event {}", new + 1),
            (old, None) => format!("was event {}", old.unwrap_or_default() + 1),
        };
        let site = delta.site().map(|site| format!(", at {site}")).unwrap_or_default();
        let place = if delta.is_vanished_test() { String::new() } else { format!(" ({place}{site})") };
        page.headed(2, tone, format!("{class}: "), format!("{sentence}{place}"));
        let detail = delta.detail();
        detail.changes.iter().for_each(|change| page.line(6, change));
        if detail.omitted > 0 {
            page.toned(6, Tone::Faint, format!("… {}", counted(detail.omitted, "more change")));
        }
    }
    match deltas.count() {
        0 => {}
        count => page.left_out(2, counted(count, rest)),
    }
}

/// One entry for each delta that was listed, in the same order.
pub fn write_allowances(page: &mut Page, comparison: &Comparison) {
    for delta in failing(comparison).take(page.limit(USUAL_DELTAS)) {
        page.blank();
        page.block(4, &Allowance::narrowest(&delta, "").to_toml());
    }
}
