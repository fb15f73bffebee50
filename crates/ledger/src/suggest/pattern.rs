//! From two versions of a line to a pattern: the varying tokens widened to their class, with literal text around them.

use std::sync::LazyLock;

use regex::Regex;

use super::Cause;

const UUID: &str = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
const DATE_TIME: &str = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?";
const TIME: &str = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?";
const DECIMAL: &str = r"\d+(?:\.\d+)?";
const WORD: &str = r"[0-9A-Za-z]+";

/// Narrowest first.
const CLASSES: [&str; 10] =
    [UUID, DATE_TIME, TIME, r"0x[0-9a-fA-F]+", r"\d+", DECIMAL, r"[0-9a-f]+", WORD, r"[\w.+/=-]+", r"\S+"];

/// The most tokens of context on each side, and the most that one pattern spans.
const REACH: usize = 16;
const LONGEST: usize = 64;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?-u:{UUID}|{DATE_TIME}|{TIME}|\d+\.\d+[A-Za-z]*|{WORD})|(?s:.)")).expect("a valid pattern")
});
static WHOLE_CLASSES: LazyLock<[Regex; CLASSES.len()]> =
    LazyLock::new(|| CLASSES.map(|class| Regex::new(&format!("^(?:{class})$")).expect("a valid pattern")));

/// How much of the stable text a pattern spells out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// All but its numbers, which may have agreed in two runs by chance.
    Line,
    /// The nearest word on each side.
    Neighbours,
    /// Only its punctuation.
    Columns,
}

/// A pattern for the first place where two lines differ, and for those close after it. `None` if the lines have too
/// little in common for a pattern to be narrow.
pub(super) fn between(old: &str, new: &str, context: Context) -> Option<(String, Cause)> {
    let tokens = side_by_side(old, new);
    let varies = |at: &usize| tokens[*at][0] != tokens[*at][1];
    let first = (0..tokens.len()).find(varies)?;
    let mut last = first;
    while let Some(next) = (last + 1..tokens.len().min(last + REACH).min(first + LONGEST)).find(varies) {
        last = next;
    }
    // Context stops short of the next varying token, which gets a pattern of its own.
    let stable_end = (last + 1..tokens.len()).find(varies).unwrap_or(tokens.len());
    let (mut start, mut end) = (first.saturating_sub(REACH), stable_end.min(last + 1 + REACH));
    let text = |range: std::ops::Range<usize>| tokens[range].iter().map(|pair| pair[0].as_str()).collect::<String>();
    let cause = Cause::judge(&text(start..first), &tokens[first][0], &text(first + 1..end));
    if context == Context::Neighbours {
        let is_word = |at: &usize| tokens[*at][0].starts_with(char::is_alphabetic);
        start = (start..first).rfind(is_word).unwrap_or(start);
        end = (last + 1..end).find(is_word).map_or(end, |word| word + 1);
    }

    let mut pattern = String::from(if start == 0 { "^" } else { "" });
    for [old, new] in &tokens[start..end] {
        pattern += &if old == new { stable(old, context) } else { varying(old, new)? };
    }
    if end == tokens.len() {
        pattern.push('$');
    }
    Some((pattern, cause))
}

/// The tokens of both lines in pairs. Where the punctuation does not correspond, all that differs is one token.
fn side_by_side(old: &str, new: &str) -> Vec<[String; 2]> {
    let [old, new] = [old, new].map(|line| TOKEN.find_iter(line).map(|token| token.as_str()).collect::<Vec<_>>());
    let is_word = |token: &str| token.starts_with(|c: char| c.is_ascii_alphanumeric());
    let pairs = |old: &[&str], new: &[&str]| -> Vec<[String; 2]> {
        old.iter().zip(new).map(|(old, new)| [old.to_string(), new.to_string()]).collect()
    };
    if old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| old == new || is_word(old) && is_word(new)) {
        return pairs(&old, &new);
    }
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let middle = [old[head..old_end].concat(), new[head..new_end].concat()];
    [pairs(&old[..head], &new[..head]), vec![middle], pairs(&old[old_end..], &new[new_end..])].concat()
}

fn varying(old: &str, new: &str) -> Option<String> {
    // The unit of "12ms" is context.
    let [old_number, new_number] = [old, new].map(|token| token.trim_end_matches(|c: char| c.is_ascii_alphabetic()));
    let unit = &old[old_number.len()..];
    match class_of(old_number, new_number) {
        Some(class @ (r"\d+" | DECIMAL)) if unit == &new[new_number.len()..] => Some(format!("({class}){unit}")),
        _ => class_of(old, new).map(|class| format!("({class})")),
    }
}

fn stable(token: &str, context: Context) -> String {
    let is_widened = match context {
        Context::Line | Context::Neighbours => token.starts_with(|c: char| c.is_ascii_digit()),
        Context::Columns => token.starts_with(|c: char| c.is_ascii_alphanumeric()),
    };
    // Only the digits of "12ms" may vary, and a number may gain or lose its fraction.
    let unit = token.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if is_widened && unit.len() < token.len() && unit.len() <= 3 && unit.chars().all(|c| c.is_ascii_alphabetic()) {
        let number = if token.contains('.') { DECIMAL } else { r"\d+" };
        return format!("{number}{unit}");
    }
    match class_of(token, token).filter(|_| is_widened) {
        Some(_) if token.starts_with(char::is_alphabetic) => WORD.to_owned(),
        Some(class) => class.to_owned(),
        // These need no escape outside a class, and read better without.
        None if ["-", "#", "&", "~"].contains(&token) => token.to_owned(),
        None => regex::escape(token),
    }
}

fn class_of(old: &str, new: &str) -> Option<&'static str> {
    let fits = WHOLE_CLASSES.iter().position(|class| class.is_match(old) && class.is_match(new));
    fits.map(|index| CLASSES[index])
}
