//! A private key that is printed line by line, so that no single event shows what it is.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::shapes::{PRIVATE_KEY, placeholder};
use crate::{Event, json};

/// Lines that may come between those of a key: its own headers, or another thread's output.
const MOST_STRAY_LINES: usize = 5;

static FULL_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z0-9+/]{40,}=*").expect("a valid pattern"));
static LAST_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([A-Za-z0-9+/]+=*)((?:\\[nr]|[\s"',}])*)$"#).expect("a valid pattern"));

/// A key whose first line has been printed on some stream, and whose last has not.
#[derive(Default)]
pub(super) struct PrintedKey {
    stray_lines: usize,
    after_full_line: bool,
}

impl PrintedKey {
    pub fn starts_in(event: &Event) -> bool {
        let marker = event.payload_json().rsplit_once("-----BEGIN ").map(|(_, rest)| rest);
        marker.is_some_and(|rest| rest.contains("PRIVATE KEY") && !rest.contains("-----END"))
    }

    /// Redacts the stream's next line, and tells whether the key goes on.
    pub fn take(&mut self, event: &mut Event) -> bool {
        let is_end = event.payload_json().contains("-----END");
        let may_be_last = std::mem::take(&mut self.after_full_line) && !is_end;
        let mut payload = event.payload();
        self.redact(&mut payload, may_be_last);
        event.set_payload(&payload);
        self.stray_lines = if self.after_full_line { 0 } else { self.stray_lines + 1 };
        !is_end && self.stray_lines <= MOST_STRAY_LINES
    }

    fn redact(&mut self, value: &mut Value, may_be_last: bool) {
        let Value::String(line) = value else {
            return json::children_mut(value).for_each(|child| self.redact(child, may_be_last));
        };
        let mut found = false;
        let redacted = FULL_LINE.replace_all(line, |digits: &Captures<'_>| {
            let is_hash = digits[0].bytes().all(|byte| byte.is_ascii_hexdigit());
            found |= !is_hash;
            if is_hash { digits[0].to_owned() } else { placeholder(PRIVATE_KEY, &digits[0]) }
        });
        *line = if found || !may_be_last {
            redacted.into_owned()
        } else {
            let replace = |last: &Captures<'_>| placeholder(PRIVATE_KEY, &last[1]) + &last[2];
            LAST_LINE.replace(line, replace).into_owned()
        };
        self.after_full_line |= found;
    }
}
