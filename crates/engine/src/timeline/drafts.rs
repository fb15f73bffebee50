//! Folds calls into what they amount to: output into lines, and the writes that follow one another into one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use serde_json::json;
use unmoved_ledger::Kind;
use unmoved_sandbox::{Act, Exit, FileChange, Stream};

use super::narration::{Deed, Site, Step, Told};

/// What a new file gets under the fixed umask.
const USUAL_MODE: u32 = 0o644;
/// A wider gap in a file starts a new event, and is not filled with zeroes.
const WIDEST_HOLE: u64 = 1 << 20;

pub type Sited = (Draft, Site);

/// An event whose names and bytes are still as the program gave them.
pub enum Draft {
    Told(Told),
    Ended(Exit),
    Line {
        stream: Stream,
        bytes: Vec<u8>,
        ended: bool,
    },
    Spawn {
        program: PathBuf,
        arguments: Vec<OsString>,
        folder: PathBuf,
    },
    Write(Write),
    /// Any change but an open or a write.
    File {
        path: PathBuf,
        change: FileChange,
    },
    LeftRunning {
        program: PathBuf,
    },
}

pub struct Write {
    pub path: PathBuf,
    pub manner: Manner,
    /// Where in the file `bytes` begin.
    pub offset: u64,
    pub bytes: Vec<u8>,
    pub created: bool,
    pub exclusive: bool,
    /// Created so that nobody else can open or have chosen it, as temp files are.
    pub private: bool,
    /// The mode that the content went in under, unless that goes without saying.
    pub mode: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Whole,
    Append,
    Patch,
}

impl Write {
    fn new(path: PathBuf, manner: Manner, offset: u64) -> Self {
        Self { path, manner, offset, bytes: Vec::new(), created: false, exclusive: false, private: false, mode: None }
    }

    pub fn set_mode(&mut self, mode: u32) {
        self.mode = Some(mode).filter(|&mode| !(self.created && mode == USUAL_MODE));
    }

    fn reaches(&self, offset: u64) -> bool {
        let gap = if self.manner == Manner::Whole { WIDEST_HOLE } else { 0 };
        (self.offset..=self.offset + self.bytes.len() as u64 + gap).contains(&offset)
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) {
        let start = (offset - self.offset) as usize;
        self.bytes.resize(self.bytes.len().max(start + bytes.len()), 0);
        self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// The last draft that is not a read.
pub fn last_effect(drafts: &mut [Sited]) -> Option<(usize, &mut Draft)> {
    let mut drafts = drafts.iter_mut().map(|(draft, _)| draft).enumerate();
    drafts.rfind(|(_, draft)| !matches!(draft, Draft::Told(told) if told.is_read()))
}

pub fn fold(steps: Vec<Step>) -> Vec<Sited> {
    let mut drafts = Vec::new();
    let mut open_lines: BTreeMap<Stream, (Vec<u8>, Site)> = BTreeMap::new();
    let mut exit = None;
    for Step { deed, site, .. } in steps {
        let last = last_effect(&mut drafts).map(|(_, draft)| draft);
        let draft = match deed {
            Deed::Told(told) => fold_told(last, told),
            Deed::Traced(Act::File { path, change }) => fold_change(last, path.into(), change),
            Deed::Traced(Act::Slept(length)) => fold_told(
                last,
                Told { kind: Kind::Clock, target: "sleep".into(), payload: json!({"seconds": length.as_secs_f64()}) },
            ),
            Deed::Traced(Act::Forked { .. } | Act::Said(_)) => None,
            Deed::Traced(Act::Started { program, arguments, folder }) => {
                Some(Draft::Spawn { program: program.into(), arguments, folder: folder.into() })
            }
            Deed::Traced(Act::LeftRunning { program }) => Some(Draft::LeftRunning { program: program.into() }),
            Deed::Traced(Act::Ended(ended)) => exit.replace(Draft::Ended(ended)),
            Deed::Traced(Act::Printed { stream, bytes }) => {
                let (line, line_site) = open_lines.entry(stream).or_default();
                *line_site = site;
                for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                    line.extend(piece);
                    if line.pop_if(|last| *last == b'\n').is_some() {
                        drafts.push((
                            Draft::Line { stream, bytes: std::mem::take(line), ended: true },
                            line_site.clone(),
                        ));
                    }
                }
                continue;
            }
        };
        drafts.extend(draft.map(|draft| (draft, site)));
    }
    // A test's outcome stays last.
    let outcome = drafts.pop_if(|(draft, _)| matches!(draft, Draft::Told(told) if told.kind == Kind::Exit));
    let unended = open_lines.into_iter().filter(|(_, (bytes, _))| !bytes.is_empty());
    drafts.extend(unended.map(|(stream, (bytes, site))| (Draft::Line { stream, bytes, ended: false }, site)));
    drafts.extend(outcome.into_iter().chain(exit.map(|exit| (exit, None))));
    drafts
}

/// Sleeps with no effect between them are one sleep.
fn fold_told(last: Option<&mut Draft>, mut told: Told) -> Option<Draft> {
    let slept = |told: &Told| told.payload["seconds"].as_f64().filter(|_| told.kind == Kind::Clock);
    let Some(seconds) = slept(&told) else { return Some(Draft::Told(told)) };
    let sleep = |seconds: f64| json!({"seconds": (seconds * 1e6).round() / 1e6});
    if let Some(Draft::Told(earlier)) = last
        && let Some(before) = slept(earlier)
    {
        earlier.payload = sleep(before + seconds);
        return None;
    }
    told.payload = sleep(seconds);
    // Sleeping for no time only lets other tasks run.
    (seconds > 0.0).then_some(Draft::Told(told))
}

/// The new draft, unless the change continues the last one.
fn fold_change(last: Option<&mut Draft>, path: PathBuf, change: FileChange) -> Option<Draft> {
    let current = match last {
        Some(Draft::Write(write)) if write.path == path => Some(write),
        _ => None,
    };
    match (change, current) {
        (FileChange::Reopened, _) => {}
        // Until there is content, making the file and emptying it are one step.
        (FileChange::Opened(_) | FileChange::Resized(0), Some(write)) if write.bytes.is_empty() => {
            write.manner = Manner::Whole
        }
        (FileChange::Mode(mode), Some(write)) if write.bytes.is_empty() => write.set_mode(mode),
        (FileChange::Opened(opening), _) => {
            let mut write = Write::new(path, if opening.appending { Manner::Append } else { Manner::Whole }, 0);
            write.exclusive = opening.exclusive;
            if let Some(mode) = opening.created {
                (write.created, write.private) = (true, opening.exclusive && mode & 0o077 == 0);
                write.set_mode(mode);
            }
            return Some(Draft::Write(write));
        }
        (FileChange::Resized(0), _) => return Some(Draft::Write(Write::new(path, Manner::Whole, 0))),
        (FileChange::Resized(size), Some(write)) if write.manner == Manner::Whole && write.reaches(size) => {
            write.bytes.resize(size as usize, 0);
        }
        (FileChange::Wrote { offset, bytes, .. }, Some(write)) if write.reaches(offset) => write.put(offset, &bytes),
        (FileChange::Wrote { offset, at_end, bytes }, _) => {
            let manner = if at_end { Manner::Append } else { Manner::Patch };
            return Some(Draft::Write(Write { bytes, ..Write::new(path, manner, offset) }));
        }
        (change, _) => return Some(Draft::File { path, change }),
    }
    None
}
