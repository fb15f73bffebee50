//! Phrases and lines that several views share.

use std::collections::BTreeMap;

use unmoved_engine::MaskInForce;
use unmoved_ledger::{Event, Kind, Ledger};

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

/// Such as "11 events (4 fs.write, 7 log)".
pub fn contents(ledger: &Ledger) -> String {
    match ledger.events().count() {
        0 => "no events".into(),
        count => format!("{} ({})", counted(count, "event"), tally(ledger.events().map(|event| event.kind))),
    }
}

/// How the command ended, unless that was well: "status 3" or "signal SIGSEGV".
pub fn failure(ledger: &Ledger) -> Option<String> {
    let exit = ledger.cases.last()?.events.last().filter(|event| event.kind == Kind::Exit)?.payload();
    match (exit["status"].as_i64(), exit["signal"].as_str()) {
        (Some(status), _) if status != 0 => Some(format!("status {status}")),
        (_, signal) => signal.map(|signal| format!("signal {signal}")),
    }
}

/// The width of the highest event number.
pub fn digits(events: usize) -> usize {
    events.to_string().len()
}

/// An event in a listing, after its number.
pub fn event_line(event: &Event) -> String {
    let site = event.site.as_ref().map(|site| format!("    {}:{}", site.file, site.line)).unwrap_or_default();
    format!("{:<10}  {}{site}", event.kind.to_string(), event.describe())
}

/// A `[[mask]]` or `[[allow]]` entry on one line.
pub fn inline(entry: &str) -> String {
    entry.lines().skip(1).collect::<Vec<_>>().join(", ")
}

pub fn write_masks(page: &mut Page, masks: &[MaskInForce]) {
    for MaskInForce { line, mask, matched } in masks {
        let idle = if *matched { "" } else { ", matched nothing" };
        page.toned(2, Tone::Faint, format!("mask (unmoved.toml:{line}{idle}): {}", inline(&mask.to_toml())));
    }
}
