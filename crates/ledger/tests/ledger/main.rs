//! Tests of the public API, in one binary so that they link once.

mod allow;
mod cases;
mod compare;
mod explain;
mod format;
mod mask;
mod properties;
mod reads;
mod redact;
mod seal;
mod suggest;
mod tolerance;
mod values;
mod wording;

use serde_json::{Value, json};
use unmoved_ledger::{Class, Comparison, Event, Header, Kind, Ledger, Payloads, Rules, compare_by};

fn log(line: &str) -> Event {
    Event::new(Kind::Log, "stdout", &json!(line))
}

fn logs(lines: &[&str]) -> Vec<Event> {
    lines.iter().map(|line| log(line)).collect()
}

fn write(path: &str, text: &str) -> Event {
    Event::new(Kind::FsWrite, path, &json!({"op": "write", "text": text}))
}

fn spawn(command: &str) -> Event {
    let words: Vec<&str> = command.split(' ').collect();
    Event::new(Kind::ProcSpawn, words[0], &json!({"args": words[1..]}))
}

fn exit(status: i32) -> Event {
    Event::new(Kind::Exit, "command", &json!({"status": status}))
}

fn returned(value: Value) -> Event {
    Event::new(Kind::Return, "case", &json!({"value": value}))
}

fn call(target: &str, args: Value) -> Event {
    Event::new(Kind::Call, target, &json!({"args": args}))
}

fn sql(sql: &str, params: Value) -> Event {
    Event::new(Kind::DbExec, ":memory:", &json!({"sql": sql, "params": params}))
}

/// Seals both sides as `header` asks, and compares them with their vaults.
fn compared_by(rules: &Rules, header: &Header, old: &[Event], new: &[Event]) -> Comparison {
    let [mut old, mut new] = [old, new].map(|events| Ledger::command(header.clone(), events.to_vec()));
    let mut vault = old.seal();
    vault.merge(new.seal());
    compare_by(old, new, rules.clone(), vault).unwrap()
}

fn headers() -> [Header; 2] {
    [Payloads::Readable, Payloads::Digest].map(|payloads| Header::new("nightly", payloads))
}

fn ledger(events: impl Into<Vec<Event>>) -> Ledger {
    Ledger::command(Header::new("nightly", Payloads::Readable), events.into())
}

fn compared(old: impl Into<Vec<Event>>, new: impl Into<Vec<Event>>) -> Comparison {
    unmoved_ledger::compare(ledger(old), ledger(new)).unwrap()
}

fn classes(comparison: &Comparison) -> Vec<Class> {
    comparison.deltas().map(|delta| delta.class()).collect()
}

fn sentences(comparison: &Comparison) -> Vec<String> {
    comparison.deltas().map(|delta| delta.sentence()).collect()
}

fn file_of(ledger: &Ledger) -> String {
    let mut file = Vec::new();
    ledger.write(&mut file).unwrap();
    String::from_utf8(file).unwrap()
}

/// Parses what `to_toml` gave.
fn from_entry<T: serde::de::DeserializeOwned>(entry: &str) -> T {
    let tables: std::collections::HashMap<String, Vec<T>> = toml::from_str(entry).unwrap();
    tables.into_values().flatten().next().unwrap()
}
