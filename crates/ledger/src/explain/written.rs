//! A program's values, as a programmer would write them.

use serde_json::{Map, Value};

use super::text::counted;
use crate::normal::TYPE;
use crate::seal::digest_of;

/// The whole value. It may be long, and hold any character.
pub(crate) fn written(value: &Value) -> String {
    match (digest_of(value), value) {
        (Some(digest), _) => sealed(digest, value),
        (_, Value::String(text)) => format!("\"{text}\""),
        (_, Value::Array(items)) => format!("[{}]", list(items.iter().map(written))),
        (_, Value::Object(parts)) => match parts.get(TYPE).and_then(Value::as_str) {
            Some(name) => typed(name, value),
            None => format!("{{{}}}", list(parts.iter().map(|(key, value)| format!("\"{key}\": {}", written(value))))),
        },
        _ => value.to_string(),
    }
}

fn typed(name: &str, value: &Value) -> String {
    let entry = |entry: &Value| format!("{}: {}", written(&entry[0]), written(&entry[1]));
    let parts = value.as_object().into_iter().flatten().filter(|(key, _)| *key != TYPE);
    let parts: Vec<String> = (parts.map(|(key, part)| match (key.as_str(), part) {
        ("value", Value::String(text)) => text.clone(),
        ("hex", Value::String(hex)) => printable(hex).map_or(format!("0x{hex}"), |text| format!("\"{text}\"")),
        ("members", Value::Array(members)) => format!("{{{}}}", list(members.iter().map(written))),
        ("entries", Value::Array(entries)) => format!("{{{}}}", list(entries.iter().map(entry))),
        ("fields", Value::Object(fields)) => format!("{{{}}}", list(named(fields, ": "))),
        ("up", levels) => format!("{levels} up"),
        _ => written(part),
    }))
    .collect();
    match parts.is_empty() {
        true if name == "undefined" => name.to_owned(),
        true => format!("<{name}>"),
        false => format!("{name} {}", parts.join(" ")),
    }
}

fn printable(hex: &str) -> Option<String> {
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let letter = |at| byte(at).map(char::from).filter(|c| c.is_ascii_graphic() || c.is_ascii_whitespace());
    (0..hex.len()).step_by(2).map(letter).collect()
}

/// What stands between the parentheses of a call.
pub(super) fn arguments(payload: &Value) -> String {
    if digest_of(payload).is_some() {
        return written(payload);
    }
    let spread = |part: &Value| match part {
        Value::Null => Vec::new(),
        Value::Array(values) => values.iter().map(written).collect(),
        Value::Object(keywords) if digest_of(part).is_none() => named(keywords, "=").collect(),
        sealed => vec![written(sealed)],
    };
    list(["args", "kwargs", "params"].into_iter().flat_map(|key| spread(&payload[key])))
}

/// Such as `ValueError("no seats", code=4)`.
pub(super) fn error(error: &Value) -> String {
    let Some(name) = error["type"].as_str() else { return written(error) };
    let fields = error["fields"].as_object().into_iter().flat_map(|fields| named(fields, "="));
    match list(error.get("message").map(written).into_iter().chain(fields)) {
        parts if parts.is_empty() => name.to_owned(),
        parts => format!("{name}({parts})"),
    }
}

pub(super) fn sealed(digest: &str, summary: &Value) -> String {
    let counts = [("lines", "line"), ("bytes", "byte")].map(|(key, noun)| Some(counted(summary[key].as_u64()?, noun)));
    let facts = summary["op"].as_str().map(str::to_owned).into_iter().chain(counts.into_iter().flatten());
    format!("<{}>", list(facts.chain([format!("digest {}", &digest[..8])])))
}

fn named<'a>(values: &'a Map<String, Value>, sign: &'a str) -> impl Iterator<Item = String> {
    values.iter().map(move |(name, value)| format!("{name}{sign}{}", written(value)))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
