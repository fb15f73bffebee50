//! Digests in place of large or private payloads, and the private copy of what they stand for.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufWriter, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::format::{Lines, write_line};
use crate::{Event, Header, Kind, Ledger, MapOrder, Payloads, ReadError, Rules, json};

const LONGEST_READABLE: usize = 8 << 10;
const LONGEST_KEPT: usize = 4_000_000;

/// The key under which an object holds the digest of the value that it replaces.
pub(crate) const SEALED: &str = "sealed";
/// The key of a second digest, which holds in any order of the value's maps. It is left out where both are the same.
pub(crate) const UNORDERED: &str = "unordered";
const DIGEST_DIGITS: usize = 32;

/// The originals of sealed values, by digest. It explains deltas and never decides them, so it can stay out of git.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vault {
    /// As JSON text, which is far smaller than parsed values.
    originals: BTreeMap<Box<str>, Box<str>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    digest: &'a str,
    #[serde(borrow)]
    original: &'a serde_json::value::RawValue,
}

impl Ledger {
    /// Replaces payloads by digests as the header asks. What is sealed already stays as it is.
    #[must_use = "without the vault, a delta in a sealed payload cannot be explained"]
    pub fn seal(&mut self) -> Vault {
        self.seal_for(&Rules::default())
    }

    /// For a ledger that is to be stored. Readable payloads that a tolerance applies to stay so at any size, since a
    /// clone has no vault to find the floats in.
    #[must_use = "without the vault, a delta in a sealed payload cannot be explained"]
    pub fn seal_for(&mut self, rules: &Rules) -> Vault {
        let mut vault = Vault::default();
        let Header { payloads, salt, scenario, .. } = self.header.clone();
        for event in self.events_mut() {
            match payloads {
                Payloads::Readable if event.payload_json().len() <= LONGEST_READABLE => {}
                Payloads::Readable if rules.has_tolerance_for(&scenario, event) => {}
                Payloads::Readable if event.is_typed() => event.set_payload(&vault.seal_long_values(event)),
                Payloads::Readable => {
                    let mut payload = event.payload();
                    vault.seal_long_strings(&mut payload);
                    event.set_payload(&payload);
                }
                Payloads::Digest if event.kind == Kind::Exit || event.payload_json() == "null" => {}
                Payloads::Digest if digest_of(&event.payload()).is_some() => {}
                Payloads::Digest if event.is_typed() => {
                    let [ordered, unordered] = normal_forms(event);
                    event.set_payload(&vault.seal_value(&salt, event.payload_json(), &ordered, &unordered));
                }
                Payloads::Digest => {
                    let digest = vault.keep(&salt, event.payload_json(), event.payload_json());
                    event.set_payload(&match event.file_op() {
                        Some(op) => json!({"op": op, SEALED: digest}),
                        None => json!({SEALED: digest}),
                    });
                }
            }
        }
        vault
    }

    /// Puts back the originals that `vault` holds: to show a baseline, or to mask it further and seal it again.
    pub fn unseal(&mut self, vault: &Vault) {
        for event in self.events_mut().filter(|event| event.payload_json().contains(SEALED)) {
            event.set_payload(&vault.open(event.payload()));
        }
    }
}

impl Vault {
    pub fn is_empty(&self) -> bool {
        self.originals.is_empty()
    }

    pub fn merge(&mut self, mut other: Self) {
        self.originals.append(&mut other.originals);
    }

    pub fn read(input: impl BufRead) -> Result<Self, ReadError> {
        let mut lines = Lines::new(input);
        let mut vault = Self::default();
        while lines.advance()? {
            match serde_json::from_slice::<Entry>(lines.text()) {
                Ok(entry) => vault.originals.insert(entry.digest.into(), entry.original.get().into()),
                Err(error) => return Err(lines.error(&error)),
            };
        }
        Ok(vault)
    }

    /// Buffers its writes, and flushes at the end.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        for (digest, original) in &self.originals {
            write_line(&mut output, &Entry { digest, original: serde_json::from_str(original)? })?;
        }
        output.flush()
    }

    /// `value`, with the originals that are known in place of their digests.
    pub(crate) fn open(&self, mut value: Value) -> Value {
        let original = digest_of(&value).and_then(|digest| self.originals.get(digest));
        if let Some(original) = original.and_then(|json| serde_json::from_str(json).ok()) {
            return original;
        }
        json::children_mut(&mut value).for_each(|child| *child = self.open(child.take()));
        value
    }

    fn seal_long_strings(&mut self, value: &mut Value) {
        match &*value {
            Value::String(text) if text.len() > LONGEST_READABLE => {
                // Unsalted, so that any two readable ledgers can be compared.
                let json = value.to_string();
                let digest = self.keep("", &json, &json);
                *value = json!({SEALED: digest, "bytes": text.len(), "lines": text.lines().count()});
            }
            _ => json::children_mut(value).for_each(|child| self.seal_long_strings(child)),
        }
    }

    /// Each part of the payload is sealed whole or not at all, by a length that no reordering changes.
    fn seal_long_values(&mut self, event: &Event) -> Value {
        let (mut payload, [ordered, unordered]) = (event.payload(), normal_forms(event));
        for (key, part) in payload.as_object_mut().into_iter().flatten() {
            let bytes = ordered[key].to_string().len();
            if bytes > LONGEST_READABLE {
                *part = self.seal_value("", &part.to_string(), &ordered[key], &unordered[key]);
                part["bytes"] = bytes.into();
            }
        }
        payload
    }

    fn seal_value(&mut self, salt: &str, json: &str, ordered: &Value, unordered: &Value) -> Value {
        let (ordered, unordered) = (ordered.to_string(), unordered.to_string());
        let mut seal = json!({SEALED: self.keep(salt, &ordered, json)});
        if unordered != ordered {
            seal[UNORDERED] = digest(&[salt, &unordered], DIGEST_DIGITS).into();
        }
        seal
    }

    /// Keeps `json` under the digest of the form in which it is compared.
    fn keep(&mut self, salt: &str, compared: &str, json: &str) -> String {
        let digest = digest(&[salt, compared], DIGEST_DIGITS);
        if json.len() <= LONGEST_KEPT {
            self.originals.entry(digest.as_str().into()).or_insert_with(|| json.into());
        }
        digest
    }
}

fn normal_forms(event: &Event) -> [Value; 2] {
    [MapOrder::Compared, MapOrder::Ignored].map(|order| event.normal(event.payload(), order))
}

impl Event {
    /// Whether the payload or one of its parts is a digest.
    pub(crate) fn is_sealed(&self) -> bool {
        let payload = self.payload();
        let parts = payload.as_object().into_iter().flat_map(|parts| parts.values());
        parts.chain([&payload]).any(|part| digest_of(part).is_some())
    }
}

/// The digest in `value`, if it stands for a sealed original.
pub(crate) fn digest_of(value: &Value) -> Option<&str> {
    let fields = value.as_object()?;
    let digest = fields.get(SEALED)?.as_str()?;
    let is_seal = digest.len() == DIGEST_DIGITS
        && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
        && fields.keys().all(|key| [SEALED, UNORDERED, "op", "bytes", "lines"].contains(&key.as_str()));
    is_seal.then_some(digest)
}

/// The first hex digits of a hash over `parts`.
pub(crate) fn digest(parts: &[&str], digits: usize) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize().to_hex()[..digits].to_owned()
}
