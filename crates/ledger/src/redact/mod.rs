//! Takes secrets out of events and messages.

mod declared;
mod printed_key;
mod shapes;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use declared::Declared;
use printed_key::PrintedKey;
use serde_json::{Map, Value};

use crate::{Kind, Ledger};

/// Replaces secrets by placeholders. The default one has no declared secrets, and knows the well-known token shapes.
#[derive(Clone, Default)]
pub struct Redactor {
    declared: Option<Declared>,
}

impl Redactor {
    /// Takes pairs of name and value. A name may come several times, as for a real value and its stand-in.
    pub fn new(secrets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        Self { declared: Declared::new(secrets) }
    }

    /// `text` without its secrets. Borrowed if it had none.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // Declared secrets go first, so that a real token and its stand-in get the same placeholder.
        let named = self.declared.as_ref().and_then(|declared| declared.redact(text));
        shapes::redact(named.as_deref().unwrap_or(text)).or(named).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    fn may_hold_secret(&self, json: &str) -> bool {
        shapes::hinted_in(json) || self.declared.as_ref().is_some_and(|declared| declared.occurs_in_json(json))
    }

    fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                let mut redacted = Map::new();
                for (key, value) in fields {
                    let mut key = self.text(&key).into_owned();
                    // Two keys may get the same placeholder, and neither entry may be lost.
                    while redacted.contains_key(&key) {
                        key += &format!(" {}", redacted.len());
                    }
                    redacted.insert(key, self.value(value));
                }
                redacted.into()
            }
            other => other,
        }
    }
}

impl Ledger {
    /// Removes secrets from every target and payload, and from the names of tests, which may hold their parameters.
    pub fn redact(&mut self, redactor: &Redactor) {
        let mut renamed = HashSet::new();
        for case in &mut self.cases {
            if let (Cow::Owned(mut name), None) = (redactor.text(&case.name), self.snippets.get(&case.name)) {
                while !renamed.insert(name.clone()) {
                    name += &format!(" {}", renamed.len());
                }
                case.name = name;
            }
            let mut open_keys: HashMap<Box<str>, PrintedKey> = HashMap::new();
            for event in &mut case.events {
                if let Cow::Owned(target) = redactor.text(&event.target) {
                    event.target = target.into();
                }
                let mut opens_key = false;
                if redactor.may_hold_secret(event.payload_json()) {
                    event.set_payload(&redactor.value(event.payload()));
                    opens_key = event.kind == Kind::Log && PrintedKey::starts_in(event);
                }
                if opens_key {
                    open_keys.insert(event.target.clone(), PrintedKey::default());
                } else if event.kind == Kind::Log
                    && open_keys.get_mut(&event.target).is_some_and(|key| !key.take(event))
                {
                    open_keys.remove(&event.target);
                }
            }
        }
    }
}
