//! An event in a few words.

use serde_json::Value;

use super::text::{counted, quoted, short};
use crate::seal::digest_of;
use crate::{Event, Kind};

impl Event {
    /// One line for listings, to stand after the kind: the target and the gist of the payload.
    pub fn describe(&self) -> String {
        let (target, payload) = (short(&self.target), self.payload());
        match (self.kind, payload["op"].as_str()) {
            (Kind::FsWrite, Some(op)) => {
                let fields = payload.as_object().into_iter().flatten().filter(|(key, _)| *key != "op");
                let parts: Vec<String> = match digest_of(&payload) {
                    Some(digest) => vec![sealed(digest, &Value::Null)],
                    None => fields.take(6).map(|(key, value)| file_field(key, value)).collect(),
                };
                format!("{target} {} {}", short(op), parts.join(", ")).trim_end().to_owned()
            }
            (Kind::ProcSpawn, _) => command_line(&self.target, &payload),
            (Kind::Exit, _) => format!("{target} {}", outcome(&payload)),
            (Kind::Log, _) => format!("{target} {}", line(&payload)),
            _ => format!("{target} {}", gist(&payload)),
        }
    }

    /// The event as the subject or object of a sentence. `payload` is its own, unsealed if possible.
    pub(super) fn phrase(&self, payload: &Value) -> String {
        let target = short(&self.target);
        match self.kind {
            Kind::Log if target == "stdout" => format!("the line {}", line(payload)),
            Kind::Log => format!("the line {} on {target}", line(payload)),
            Kind::FsWrite => file_phrase(&target, payload),
            Kind::ProcSpawn => format!("the run of `{}`", command_line(&self.target, payload)),
            Kind::Exit if payload["left_running"] == true => format!("leaving {target} running"),
            Kind::Exit => format!("the exit with {}", outcome(payload)),
            kind => format!("the {kind} event for {target}"),
        }
    }
}

fn file_phrase(target: &str, payload: &Value) -> String {
    let other = |key: &str| payload[key].as_str().map_or("a file".to_owned(), short);
    match payload["op"].as_str().unwrap_or("write") {
        op @ ("write" | "append" | "patch") => format!("the {op} to {target}"),
        "truncate" => format!("the truncation of {target}"),
        "mkdir" => format!("the creation of the folder {target}"),
        "mknod" => format!("the creation of the special file {target}"),
        "delete" => format!("the deletion of {target}"),
        "rename" => format!("the rename of {} to {target}", other("from")),
        "exchange" => format!("the exchange of {target} with {}", other("with")),
        op @ ("link" | "symlink") => format!("the {op} from {target} to {}", other("to")),
        op => format!("the {} of {target}", short(op)),
    }
}

fn file_field(key: &str, value: &Value) -> String {
    match (key, value) {
        ("text" | "escaped", Value::String(text)) if text.trim_end().contains('\n') => {
            format!("{} {}", counted(text.lines().count() as u64, "line"), quoted(text))
        }
        ("text" | "escaped", _) => gist(value),
        ("binary", _) if value["summary"].is_string() => {
            let summary = short(value["summary"].as_str().unwrap_or_default());
            format!("{summary}, {}", counted(value["bytes"].as_u64().unwrap_or_default(), "byte"))
        }
        ("zip", Value::Object(entries)) => format!("zip of {}", counted(entries.len() as u64, "file")),
        ("gzip", _) => format!("gzip of {}", gist(value.get("text").unwrap_or(value))),
        (_, Value::String(text)) => format!("{} {}", short(key), short(text)),
        _ => format!("{} {}", short(key), gist(value)),
    }
}

fn line(payload: &Value) -> String {
    let text = gist(payload.get("text").or(payload.get("escaped")).unwrap_or(payload));
    if payload["newline"] == false { text + " (no newline)" } else { text }
}

fn command_line(program: &str, payload: &Value) -> String {
    let Some(args) = payload["args"].as_array() else {
        return format!("{} {}", short(program), gist(payload));
    };
    let word = |arg: &Value| match arg.as_str() {
        Some(arg) if arg.is_empty() || arg.contains(char::is_whitespace) => format!(" \"{arg}\""),
        Some(arg) => format!(" {arg}"),
        None => format!(" {}", gist(arg)),
    };
    short(&format!("{program}{}", args.iter().map(word).collect::<String>()))
}

pub(super) fn outcome(payload: &Value) -> String {
    match (&payload["status"], payload["signal"].as_str()) {
        (Value::Number(status), _) => format!("status {status}"),
        (_, Some(signal)) => format!("signal {}", short(signal)),
        _ if payload["left_running"] == true => "left running".to_owned(),
        _ => gist(payload),
    }
}

/// Any value, in short.
pub(super) fn gist(value: &Value) -> String {
    match (digest_of(value), value) {
        (Some(digest), _) => sealed(digest, value),
        (_, Value::String(text)) => quoted(text),
        _ => short(&value.to_string()),
    }
}

fn sealed(digest: &str, summary: &Value) -> String {
    let digest = &digest[..8];
    match (summary["lines"].as_u64(), summary["bytes"].as_u64(), summary["op"].as_str()) {
        (Some(lines), Some(bytes), _) => {
            format!("<{}, {}, digest {digest}>", counted(lines, "line"), counted(bytes, "byte"))
        }
        (_, _, Some(op)) => format!("<{}, digest {digest}>", short(op)),
        _ => format!("<digest {digest}>"),
    }
}
