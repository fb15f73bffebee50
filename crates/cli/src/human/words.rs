//! Phrases and lines that several views share.

use std::collections::BTreeMap;

use serde_json::Value;
use unmoved_engine::{Loosening, some_of};
use unmoved_ledger::{COMMAND_CASE, Case, Event, Kind, Ledger};

use super::page::{Page, Tone};

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as "4 fs.write, 7 log".
pub fn tally<T: Ord + std::fmt::Display>(items: impl Iterator<Item = T>) -> String {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.iter().map(|(item, count)| format!("{count} {item}")).collect::<Vec<_>>().join(", ")
}

/// Such as "11 events (4 fs.write, 7 log)", or "2 tests, 11 events (…)".
pub fn contents(ledger: &Ledger) -> String {
    contents_of(ledger, ledger.cases.iter())
}

/// The same for some of the ledger's cases.
pub fn contents_of<'a>(ledger: &Ledger, cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let kinds = cases.clone().flat_map(|case| &case.events).map(|event| event.kind);
    let events = match kinds.clone().count() {
        0 => "no events".into(),
        count => format!("{} ({})", counted(count, "event"), tally(kinds)),
    };
    match cases.filter(|case| is_counted(ledger, case)).count() {
        0 => events,
        count => format!("{}, {events}", counted(count, if ledger.snippets.is_empty() { "test" } else { "case" })),
    }
}

/// A test or a call, and not a shared fixture or the loading of a module.
fn is_counted(ledger: &Ledger, case: &Case) -> bool {
    ledger.is_test(case) || ledger.snippets.contains_key(&case.name)
}

/// Whether the case's name is worth telling. That of a command's only case is not.
pub fn is_named(ledger: &Ledger, case: &str) -> bool {
    case != COMMAND_CASE || ledger.snippets.contains_key(case)
}

/// What ended badly: "the command failed with status 3" or "2 of 9 tests failed (a, b)". A raised error is an outcome
/// like any other, unless no case has another.
pub fn failure(ledger: &Ledger) -> Option<String> {
    let exit = |case: &Case| case.exit().map(|index| case.events[index].payload());
    if let [case] = &ledger.cases[..]
        && !is_named(ledger, &case.name)
    {
        let exit = exit(case)?;
        return match (exit["status"].as_i64(), exit["signal"].as_str()) {
            (Some(status), _) if status != 0 => Some(format!("the command failed with status {status}")),
            (_, signal) => signal.map(|signal| format!("the command failed with signal {signal}")),
        };
    }
    let cases: Vec<&Case> = ledger.cases.iter().filter(|case| is_counted(ledger, case)).collect();
    let is_well =
        |exit: &Value| exit["outcome"] == "passed" || exit["outcome"] == "skipped" || exit["left_running"] == true;
    let failed: Vec<_> = cases.iter().filter(|case| exit(case).is_some_and(|exit| !is_well(&exit))).collect();
    if failed.is_empty() {
        let raises =
            |case: &&Case| case.events.iter().any(|event| event.kind == Kind::Raise && &*event.target == "case");
        return (cases.len() > 1 && cases.iter().all(raises)).then(|| "every case raised an error".to_owned());
    }
    let (noun, verb) =
        if ledger.snippets.is_empty() { ("test", "failed") } else { ("case", "exited, crashed or hung") };
    let names = some_of(failed.iter().map(|case| &case.name));
    Some(format!("{} of {} {verb} ({names})", failed.len(), counted(cases.len(), noun)))
}

/// The width of the highest event number.
pub fn digits(events: usize) -> usize {
    events.to_string().len()
}

/// An event in a listing, after its number.
pub fn event_line(event: &Event) -> String {
    let (kind, description) = (event.kind.to_string(), event.describe());
    match &event.site {
        Some(site) => format!("{kind:<10}  {description:<64}  {site}"),
        None => format!("{kind:<10}  {description}"),
    }
}

/// An entry of unmoved.toml on one line.
pub fn inline(entry: &str) -> String {
    entry.lines().skip(1).collect::<Vec<_>>().join(", ")
}

/// `what` is "mask" or "tolerance".
pub fn write_loosenings(page: &mut Page, what: &str, entries: &[Loosening]) {
    for Loosening { line, entry, matched } in entries {
        let idle = if *matched { "" } else { ", matched nothing" };
        page.toned(2, Tone::Faint, format!("{what} (unmoved.toml:{line}{idle}): {}", inline(entry)));
    }
}
