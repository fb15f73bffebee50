//! Recorded text, made safe and short enough to show.

/// The most characters of one text that are shown.
const WIDTH: usize = 80;
/// How many characters are kept before a difference that lies far into a text.
const LEAD: usize = 24;

/// `text` with every character escaped that a terminal would act on or not show.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Controls, and characters that pass for a space, have no width or turn the direction of writing.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || c.is_whitespace() && c != ' '
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(super) fn short(text: &str) -> String {
    match text.char_indices().nth(WIDTH) {
        Some((end, _)) => visible(&text[..end]) + "…",
        None => visible(text),
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", short(text))
}

pub(super) fn quoted_pair(old: &str, new: &str) -> [String; 2] {
    pair(old, new).map(|text| format!("\"{text}\""))
}

/// Both texts, cut so that their first difference shows.
pub(super) fn pair(old: &str, new: &str) -> [String; 2] {
    let common = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let skipped = if common + LEAD > WIDTH && old.len().max(new.len()) > WIDTH { common - LEAD } else { 0 };
    let shown = [old, new].map(|text| text.chars().skip(skipped).take(WIDTH + 1).collect::<String>());
    // A tab and a written-out `\t` would look the same.
    let ambiguous = short(&shown[0]) == short(&shown[1]);
    shown.map(|text| {
        let text = if ambiguous { text.replace('\\', r"\\") } else { text };
        format!("{}{}", if skipped > 0 { "…" } else { "" }, short(&text))
    })
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
