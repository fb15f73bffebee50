//! An event in a few words.

use serde_json::Value;

use super::text::{counted, quoted, short};
use super::written::{arguments, error, sealed, written};
use crate::normal::respaced;
use crate::seal::digest_of;
use crate::{Event, Kind};

/// The target of what a case's own call returns or raises.
pub(super) const OWN_CALL: &str = "case";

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
            (Kind::Call, _) => call(&target, &payload),
            (Kind::Return, _) if target == OWN_CALL && payload.get("yield").is_none() => held(&payload),
            (Kind::Raise, _) if target == OWN_CALL => short(&error(&payload)),
            (Kind::Return | Kind::Raise, _) => format!("{target} {}", ending(self.kind, &payload, "s")),
            (Kind::State, _) => format!("{target} = {}", held(&payload)),
            (Kind::DbExec, _) => statement(&payload),
            _ if self.is_read() => target,
            (Kind::Clock, _) => format!("{target} {}", duration(&payload)),
            (Kind::Log, _) if self.is_typed() => log_record(&payload),
            (Kind::Log, _) => format!("{target} {}", line(&payload)),
            _ => format!("{target} {}", gist(&payload)),
        }
    }

    /// In full, the text or the values that [`Self::describe`] may have shortened. It may hold any character.
    pub fn text(&self) -> Option<String> {
        let payload = self.payload();
        let texts = [&payload, &payload["text"], &payload["escaped"], &payload["gzip"]["text"], &payload["message"]];
        match self.kind {
            Kind::Call => Some(arguments(&payload)),
            Kind::Return | Kind::State => payload.get("value").or(payload.get("yield")).map(written),
            Kind::Raise => Some(error(&payload)),
            Kind::DbExec => Some(format!("{}\n{}", payload["sql"].as_str()?.trim(), arguments(&payload))),
            _ => texts.into_iter().find_map(Value::as_str).map(str::to_owned),
        }
    }

    /// The event as the subject or object of a sentence. `payload` is its own, unsealed if possible.
    pub(super) fn phrase(&self, payload: &Value) -> String {
        let target = short(&self.target);
        let from = |word| if target == OWN_CALL { String::new() } else { format!(" {word} {target}") };
        match self.kind {
            Kind::Call => format!("the call {}", call(&target, payload)),
            Kind::Return if payload.get("yield").is_some() => format!("the yield of {}{}", held(payload), from("by")),
            Kind::Return => format!("the return of {}{}", held(payload), from("from")),
            Kind::Raise => format!("the error {}{}", short(&error(payload)), from("from")),
            Kind::State => format!("the final state of {target}"),
            Kind::DbExec => statement(payload),
            Kind::Clock if self.is_read() => format!("the read of the clock ({target})"),
            Kind::Clock => format!("the sleep of {}", duration(payload)),
            Kind::Random => format!("the draw from {target}"),
            Kind::EnvRead => format!("the read of the variable {target}"),
            Kind::Exit if payload["outcome"].is_string() => "the end of the test".to_owned(),
            Kind::Log if self.is_typed() => format!("the log record {}", log_record(payload)),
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
        op @ ("write" | "append" | "patch") => match payload["mode"].as_str() {
            Some(mode) => format!("the {op} to {target} with mode {}", short(mode)),
            None => format!("the {op} to {target}"),
        },
        "lock" => format!("the lock on {target}"),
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
        ("zip" | "tar", Value::Object(entries)) => format!("{key} of {}", counted(entries.len() as u64, "file")),
        ("gzip", _) if value["tar"].is_object() => format!("gzip of {}", file_field("tar", &value["tar"])),
        ("gzip", _) => format!("gzip of {}", gist(value.get("text").unwrap_or(value))),
        ("shared", Value::Bool(shared)) => if *shared { "shared" } else { "exclusive" }.to_owned(),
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
        _ if payload["timed_out"] == true => "no end in time".to_owned(),
        _ => match (payload["outcome"].as_str(), payload["error"].as_str()) {
            (Some(outcome), Some(error)) => short(&format!("{outcome} ({error})")),
            (Some(outcome), None) => short(outcome),
            _ => gist(payload),
        },
    }
}

/// Any value, in short.
pub(super) fn gist(value: &Value) -> String {
    value.as_str().map_or_else(|| short(&written(value)), quoted)
}

/// What a call came to: "returns 3", "yields 3" or "raises KeyError" with the ending "s", and likewise with "ed".
pub(super) fn ending(kind: Kind, payload: &Value, ending: &str) -> String {
    match (kind, payload.get("yield")) {
        (Kind::Raise, _) => format!("raise{} {}", ending.trim_start_matches('e'), short(&error(payload))),
        (_, Some(item)) => format!("yield{ending} {}", gist(item)),
        _ => format!("return{ending} {}", held(payload)),
    }
}

/// The value in the payload of a `return` or a `state`.
pub(super) fn held(payload: &Value) -> String {
    gist(payload.get("value").or(payload.get("yield")).unwrap_or(payload))
}

fn call(target: &str, payload: &Value) -> String {
    format!("{target}({})", short(&arguments(payload)))
}

fn statement(payload: &Value) -> String {
    const WIDTH: usize = 60;
    let Some(sql) = payload["sql"].as_str().map(respaced) else { return gist(payload.get("sql").unwrap_or(payload)) };
    let sql = match sql.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{} …", sql[..end].rsplit_once(' ').map_or(&sql[..end], |(start, _)| start)),
        None => sql,
    };
    match arguments(payload) {
        values if values.is_empty() => short(&sql),
        values => format!("{} ({})", short(&sql), short(&values)),
    }
}

fn log_record(payload: &Value) -> String {
    let Some(level) = payload["level"].as_str() else { return gist(payload) };
    let error = payload.get("error").map(|raised| format!(" with {}", short(&error(raised))));
    format!("{} {}{}", short(level), gist(&payload["message"]), error.unwrap_or_default())
}

pub(super) fn duration(payload: &Value) -> String {
    payload["seconds"].as_f64().map_or_else(|| gist(payload), |seconds| format!("{seconds} s"))
}
