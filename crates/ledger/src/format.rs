//! The ledger file: JSON lines, each tagged by its first key. `docs/ledger.md` describes it.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, BufWriter, Write};

use serde::{Deserialize, Serialize};

use crate::{Case, Event, Header, Ledger, visible};

/// The newest version that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u64 = 1;

const FORMAT_NAME: &str = "unmoved-ledger";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the file is empty")]
    Empty,
    #[error("line {line} is not the header of a ledger")]
    NotALedger { line: usize },
    #[error("the file has format version {version}, and this unmoved reads up to version {FORMAT_VERSION}")]
    NewerFormat { version: u64 },
    #[error("line {line} is the marker of an unresolved merge conflict")]
    MergeConflict { line: usize },
    #[error("the file is truncated: it stops at line {line}, without its closing line")]
    Truncated { line: usize },
    #[error("line {line} is malformed: {cause}")]
    Malformed { line: usize, cause: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The part of the first line that every version of the format keeps.
#[derive(Serialize, Deserialize)]
struct Signature {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct FirstLine<'a> {
    #[serde(flatten)]
    signature: Signature,
    #[serde(flatten)]
    header: &'a Header,
}

/// A line that is not an event.
#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Marker {
    Case {
        case: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        snippet: Option<String>,
    },
    End {
        end: Scope,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scope {
    Ledger,
}

impl Ledger {
    pub fn read(input: impl BufRead) -> Result<Self, ReadError> {
        let mut lines = Lines::new(input);
        let header = read_header(&mut lines)?;
        let mut cases: Vec<Case> = Vec::new();
        let mut snippets = BTreeMap::new();
        let mut names = HashSet::new();
        loop {
            if !lines.advance()? {
                return Err(ReadError::Truncated { line: lines.number });
            }
            match serde_json::from_slice::<Event>(lines.text()) {
                Ok(event) => match cases.last_mut() {
                    Some(case) => case.events.push(event),
                    None => return Err(lines.malformed("an event comes before the first case")),
                },
                Err(as_event) => match serde_json::from_slice(lines.text()).map_err(|_| lines.error(&as_event))? {
                    Marker::Case { case, snippet } if names.insert(case.clone()) => {
                        snippets.extend(snippet.map(|snippet| (case.clone(), snippet)));
                        cases.push(Case { name: case, events: Vec::new() });
                    }
                    Marker::Case { case, .. } => {
                        return Err(lines.malformed(&format!("a second case is named `{case}`")));
                    }
                    Marker::End { end: Scope::Ledger } => break,
                },
            }
        }
        if lines.advance()? {
            return Err(lines.malformed("it comes after the closing line"));
        }
        Ok(Self { header, cases, snippets })
    }

    /// Buffers its writes, and flushes at the end.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        let signature = Signature { format: FORMAT_NAME.into(), version: FORMAT_VERSION };
        write_line(&mut output, &FirstLine { signature, header: &self.header })?;
        for case in &self.cases {
            let snippet = self.snippets.get(&case.name).cloned();
            write_line(&mut output, &Marker::Case { case: case.name.clone(), snippet })?;
            case.events.iter().try_for_each(|event| write_line(&mut output, event))?;
        }
        write_line(&mut output, &Marker::End { end: Scope::Ledger })?;
        output.flush()
    }
}

fn read_header(lines: &mut Lines<impl BufRead>) -> Result<Header, ReadError> {
    if !lines.advance()? {
        return Err(ReadError::Empty);
    }
    match serde_json::from_slice::<Signature>(lines.text()) {
        Ok(Signature { format, version }) if format == FORMAT_NAME => match version {
            0 => Err(lines.malformed("format versions start at 1")),
            1..=FORMAT_VERSION => serde_json::from_slice(lines.text()).map_err(|error| lines.error(&error)),
            _ => Err(ReadError::NewerFormat { version }),
        },
        Err(error) if starts_like_a_header(lines.text()) => Err(lines.error(&error)),
        _ => Err(ReadError::NotALedger { line: lines.number }),
    }
}

fn starts_like_a_header(line: &[u8]) -> bool {
    let opening = format!(r#"{{"format":"{FORMAT_NAME}""#);
    line.len() > 1 && line.iter().zip(opening.as_bytes()).all(|(found, expected)| found == expected)
}

pub(crate) fn write_line(output: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *output, line)?;
    output.write_all(b"\n")
}

/// The lines of a file that hold something, without what editors and git may add around them.
pub(crate) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), number: 0 }
    }

    /// Moves to the next line, and tells whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, ReadError> {
        loop {
            self.buffer.clear();
            if self.input.read_until(b'\n', &mut self.buffer)? == 0 {
                return Ok(false);
            }
            self.number += 1;
            match self.text().first_chunk() {
                Some(b"<<<<<<<" | b"|||||||" | b"=======" | b">>>>>>>") => {
                    return Err(ReadError::MergeConflict { line: self.number });
                }
                _ if self.text().is_empty() => {}
                _ => return Ok(true),
            }
        }
    }

    pub(crate) fn text(&self) -> &[u8] {
        self.buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.buffer).trim_ascii()
    }

    /// Why the current line did not parse. A last line that stops short is a truncation.
    pub(crate) fn error(&mut self, error: &serde_json::Error) -> ReadError {
        let line = self.number;
        // Each line is parsed alone, so the parser's own line number is always 1.
        let malformed = self.malformed(&error.to_string().replace(" at line 1 column ", " at column "));
        let stops_short = serde_json::from_slice::<serde::de::IgnoredAny>(self.text()).is_err_and(|e| e.is_eof())
            || !self.buffer.ends_with(b"\n") && error.is_syntax() && error.column() >= self.text().len();
        if stops_short && matches!(self.advance(), Ok(false)) { ReadError::Truncated { line } } else { malformed }
    }

    fn malformed(&self, cause: &str) -> ReadError {
        ReadError::Malformed { line: self.number, cause: visible(cause) }
    }
}
