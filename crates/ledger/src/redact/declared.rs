//! The secrets that a scenario names, in each spelling that a program is likely to give them.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use crate::json;

/// Anything shorter would match ordinary text.
const SHORTEST: usize = 4;

#[derive(Clone)]
pub(super) struct Declared {
    in_text: AhoCorasick,
    /// The same spellings as they stand in JSON, to clear a payload without parsing it.
    in_json: AhoCorasick,
    replacements: Vec<Replacement>,
}

#[derive(Clone)]
struct Replacement {
    placeholder: String,
    /// Whether the base64 digit before the match, and the one after it, hold some bits of the secret.
    shared_digits: [bool; 2],
}

impl Declared {
    pub fn new(secrets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Option<Self> {
        let mut needles = BTreeMap::new();
        for (name, value) in secrets {
            let (placeholder, value) = (format!("<secret {}>", name.as_ref()), value.as_ref());
            let mut add = |needle: String, shared_digits| {
                if needle.len() >= SHORTEST {
                    needles.entry(needle).or_insert(Replacement { placeholder: placeholder.clone(), shared_digits });
                }
            };
            // A placeholder stands for itself, so that a secret which occurs in it is not replaced again.
            add(placeholder.clone(), [false; 2]);
            for part in [value, value.trim()].into_iter().chain(value.lines().map(str::trim)) {
                if part.chars().count() >= SHORTEST {
                    spellings(part).into_iter().for_each(|spelling| add(spelling, [false; 2]));
                    base64_spellings(part).into_iter().for_each(|(spelling, shared)| add(spelling, shared));
                }
            }
        }
        let searcher = |needles: Vec<String>| {
            let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(needles);
            searcher.expect("secrets are far smaller than the automaton's limit")
        };
        (!needles.is_empty()).then(|| Self {
            in_text: searcher(needles.keys().cloned().collect()),
            in_json: searcher(needles.keys().map(|needle| json::escaped(needle)).collect()),
            replacements: needles.into_values().collect(),
        })
    }

    pub fn occurs_in_json(&self, json: &str) -> bool {
        self.in_json.is_match(json)
    }

    /// `None` if there is nothing to replace.
    pub fn redact(&self, text: &str) -> Option<String> {
        let is_digit =
            |at: usize| text.as_bytes().get(at).is_some_and(|b| b.is_ascii_alphanumeric() || b"+/-_".contains(b));
        let mut redacted = String::new();
        let mut copied = 0;
        for found in self.in_text.find_iter(text) {
            let Replacement { placeholder, shared_digits: [before, after] } = &self.replacements[found.pattern()];
            let start = found.start() - usize::from(*before && found.start() > 0 && is_digit(found.start() - 1));
            redacted.push_str(&text[copied..start.max(copied)]);
            redacted.push_str(placeholder);
            copied = found.end() + usize::from(*after && is_digit(found.end()));
        }
        (copied > 0).then(|| redacted + &text[copied..])
    }
}

fn spellings(secret: &str) -> Vec<String> {
    let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    let in_json = json::escaped(secret);
    let mut spellings = vec![secret.to_owned(), hex.to_uppercase(), hex];
    // JSON writers disagree on what else to escape: Python all but ASCII, PHP also slashes, Go the signs of HTML.
    let ascii = unicode_escaped(&in_json, |c| !c.is_ascii());
    spellings.extend([ascii.replace('/', r"\/"), ascii, unicode_escaped(&in_json, |c| "<>&".contains(c)), in_json]);
    // So do URL encoders, on the punctuation that they keep and on how to write a space.
    for kept in ["-._~", "-._~/", "-._~!*'()", "-._*", "-._"] {
        for lower_case in [false, true] {
            let encode = |byte: u8| match char::from(byte) {
                c if c.is_ascii_alphanumeric() || kept.contains(c) => c.to_string(),
                _ if lower_case => format!("%{byte:02x}"),
                _ => format!("%{byte:02X}"),
            };
            let encoded: String = secret.bytes().map(encode).collect();
            spellings.extend([encoded.replace("%20", "+"), encoded]);
        }
    }
    spellings
}

fn unicode_escaped(text: &str, needs_escape: impl Fn(char) -> bool) -> String {
    let escape = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    text.chars().map(|c| if needs_escape(c) { escape(c) } else { c.to_string() }).collect()
}

/// The digits that the secret alone decides, at each of the three places where it can start within a longer text.
fn base64_spellings(secret: &str) -> Vec<(String, [bool; 2])> {
    let mut spellings = Vec::new();
    for offset in 0..3 {
        let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
        let (first_bit, end_bit) = (8 * offset, 8 * shifted.len());
        for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            let digits = &alphabet.encode(&shifted)[first_bit.div_ceil(6)..end_bit / 6];
            let ends_within_digit = end_bit % 6 != 0;
            spellings.push((digits.to_owned(), [offset > 0, ends_within_digit]));
            // The `base64` and `openssl` commands wrap their output, and each line is an event of its own.
            for width in [76, 64].into_iter().filter(|&width| offset == 0 && digits.len() > width) {
                for start in (0..digits.len()).step_by(width) {
                    let line = &digits[start..digits.len().min(start + width)];
                    spellings.push((line.to_owned(), [false, ends_within_digit && line.len() < width]));
                }
            }
        }
    }
    spellings
}
