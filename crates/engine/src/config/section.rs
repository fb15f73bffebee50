//! One table of unmoved.toml, read so that every mistake has a line.

use toml_edit::{Item, TableLike};

use super::FILE;
use crate::problem::{Problem, Result, nearest};

/// Keys of other tools' files, and ours for the same thing.
const SYNONYMS: [(&str, &str); 12] = [
    ("command", "run"),
    ("cmd", "run"),
    ("script", "run"),
    ("build", "setup"),
    ("before", "setup"),
    ("environment", "env"),
    ("input", "stdin"),
    ("time", "clock"),
    ("regex", "pattern"),
    ("path", "target"),
    ("why", "reason"),
    ("comment", "reason"),
];

/// The file's text, for turning a byte offset into a line.
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}

pub(super) fn mistake(line: usize, cause: impl AsRef<str>) -> Problem {
    Problem::new(format!("{FILE}, line {line}: {}", cause.as_ref()))
}

pub(super) struct Section<'a> {
    lines: &'a Lines,
    table: &'a dyn TableLike,
    /// Where it starts.
    pub line: usize,
}

impl<'a> Section<'a> {
    pub fn top(lines: &'a Lines, table: &'a dyn TableLike) -> Self {
        Self { lines, table, line: 1 }
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.table.iter().map(|(key, _)| key)
    }

    pub fn mistake(&self, key: &str, cause: impl AsRef<str>) -> Problem {
        mistake(self.line_of(key), cause)
    }

    /// Refuses any key but the `known` ones. `home` says where a key that is out of place belongs.
    pub fn refuse_unknown(&self, known: &[&str], home: impl Fn(&str) -> Option<&'static str>) -> Result<()> {
        let Some(key) = self.keys().find(|key| !known.contains(key)) else { return Ok(()) };
        if let Some(home) = home(key) {
            return Err(self.mistake(key, format!("`{key}` is out of place")).fix(format!("move it {home}")));
        }
        let synonym = SYNONYMS.iter().find(|(theirs, ours)| *theirs == key && known.contains(ours));
        let fix = match synonym.map(|(_, ours)| *ours).or_else(|| nearest(key, known.iter().copied())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        Err(self.mistake(key, format!("unknown key `{key}`")).fix(fix))
    }

    /// `read` fails with what the value should have been, as in "a string".
    pub fn get<T>(&self, key: &str, read: impl FnOnce(&Item) -> Result<T, String>) -> Result<Option<T>> {
        let value = self.table.get(key).map(read).transpose();
        value.map_err(|wanted| self.mistake(key, format!("`{key}` must be {wanted}")))
    }

    pub fn table(&self, key: &str, example: &str) -> Result<Option<Self>> {
        let Some(item) = self.table.get(key) else { return Ok(None) };
        let table = item.as_table_like();
        let table = table.ok_or_else(|| self.mistake(key, format!("`{key}` must be a table, as in {example}")))?;
        Ok(Some(Self { lines: self.lines, table, line: self.line_of(key) }))
    }

    /// The entries of `[[key]]`.
    pub fn entries(&self, key: &str) -> Result<Vec<Self>> {
        let entry = |table: &'a dyn TableLike, span: Option<std::ops::Range<usize>>| Self {
            lines: self.lines,
            table,
            line: span.map_or(self.line, |span| self.lines.at(span.start)),
        };
        let entries = match self.table.get(key) {
            None => Some(Vec::new()),
            Some(Item::ArrayOfTables(tables)) => Some(tables.iter().map(|table| entry(table, table.span())).collect()),
            Some(item) => item.as_array().and_then(|values| {
                values.iter().map(|value| Some(entry(value.as_inline_table()?, value.span()))).collect()
            }),
        };
        entries.ok_or_else(|| self.mistake(key, format!("each `{key}` entry starts with [[{key}]], in two brackets")))
    }

    pub fn line_of(&self, key: &str) -> usize {
        self.table.key(key).and_then(|key| key.span()).map_or(self.line, |span| self.lines.at(span.start))
    }
}
