//! Small jobs on JSON that several stages share.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) fn deserialize_canonical<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<RawValue>, D::Error> {
    let raw = Box::<RawValue>::deserialize(deserializer)?;
    match canonical(raw.get()).map_err(D::Error::custom)? {
        Cow::Borrowed(_) => Ok(raw),
        Cow::Owned(text) => RawValue::from_string(text).map_err(D::Error::custom),
    }
}

/// Respells valid JSON as `serde_json` writes it. It works on the text, so depth is no limit and numbers keep every
/// digit.
fn canonical(json: &str) -> serde_json::Result<Cow<'_, str>> {
    let bytes = json.as_bytes();
    let mut respelled = String::new();
    let mut copied = 0;
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        at += 1;
        let replacement = match bytes[start] {
            b' ' | b'\t' | b'\r' | b'\n' => String::new(),
            b'"' => {
                let mut has_optional_escape = false;
                while bytes[at] != b'"' {
                    if bytes[at] == b'\\' {
                        at += 1;
                        has_optional_escape |= matches!(bytes[at], b'u' | b'/');
                    }
                    at += 1;
                }
                at += 1;
                if !has_optional_escape {
                    continue;
                }
                serde_json::to_string(&serde_json::from_str::<String>(&json[start..at])?)?
            }
            _ => continue,
        };
        respelled.push_str(&json[copied..start]);
        respelled.push_str(&replacement);
        copied = at;
    }
    Ok(if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(respelled + &json[copied..]) })
}

/// `text` as it stands between the quotes of a JSON string.
pub(crate) fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The items of an array or the values of an object.
pub(crate) fn children_mut(value: &mut Value) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match value {
        Value::Array(items) => Box::new(items.iter_mut()),
        Value::Object(fields) => Box::new(fields.values_mut()),
        _ => Box::new(std::iter::empty()),
    }
}
