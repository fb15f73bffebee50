//! Takes secrets out of events and messages.

use std::borrow::Cow;

use crate::{Ledger, json};

/// Replaces secrets by placeholders. The default one has no declared secrets.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Vec<(String, String)>,
}

impl Redactor {
    /// Takes pairs of name and value. A name may come several times, as for a real value and its stand-in.
    pub fn new(secrets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let pair = |(name, value): (&str, &str)| (format!("<secret {name}>"), value.to_owned());
        Self { secrets: secrets.into_iter().map(|(name, value)| pair((name.as_ref(), value.as_ref()))).collect() }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.secrets.iter().fold(text.into(), |text, (placeholder, value)| text.replace(value, placeholder).into())
    }
}

impl Ledger {
    /// Removes secrets from every target and payload.
    pub fn redact(&mut self, redactor: &Redactor) {
        for event in self.events_mut() {
            event.target = redactor.text(&event.target).into();
            let mut payload = event.payload_json().to_owned();
            for (placeholder, value) in &redactor.secrets {
                payload = payload.replace(&json::escaped(value), placeholder);
            }
            event.set_payload(&serde_json::from_str(&payload).unwrap_or(payload.into()));
        }
    }
}
