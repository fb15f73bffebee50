//! Folds calls into what they amount to: output into lines, and the writes that follow one another into one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use unmoved_sandbox::{Act, FileChange, Stream};

/// What a new file gets under the fixed umask.
const USUAL_MODE: u32 = 0o644;
/// A wider gap in a file starts a new event, and is not filled with zeroes.
const WIDEST_HOLE: u64 = 1 << 20;

/// An event whose names and bytes are still as the program gave them.
pub enum Draft {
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

pub fn fold(acts: Vec<Act>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    let mut open_lines: BTreeMap<Stream, Vec<u8>> = BTreeMap::new();
    let mut command_has_started = false;
    for act in acts {
        match act {
            Act::Forked { .. } => {}
            // The command is not an effect of itself.
            Act::Started { .. } if !command_has_started => command_has_started = true,
            Act::Started { program, arguments, folder } => {
                drafts.push(Draft::Spawn { program: program.into(), arguments, folder: folder.into() });
            }
            Act::Printed { stream, bytes } => {
                let line = open_lines.entry(stream).or_default();
                for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                    line.extend(piece);
                    if line.pop_if(|last| *last == b'\n').is_some() {
                        drafts.push(Draft::Line { stream, bytes: std::mem::take(line), ended: true });
                    }
                }
            }
            Act::File { path, change } => fold_change(&mut drafts, path.into(), change),
            Act::LeftRunning { program } => drafts.push(Draft::LeftRunning { program: program.into() }),
        }
    }
    let unended = open_lines.into_iter().filter(|(_, bytes)| !bytes.is_empty());
    drafts.extend(unended.map(|(stream, bytes)| Draft::Line { stream, bytes, ended: false }));
    drafts
}

fn fold_change(drafts: &mut Vec<Draft>, path: PathBuf, change: FileChange) {
    let current = match drafts.last_mut() {
        Some(Draft::Write(write)) if write.path == path => Some(write),
        _ => None,
    };
    match (change, current) {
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
            drafts.push(Draft::Write(write));
        }
        (FileChange::Resized(0), _) => drafts.push(Draft::Write(Write::new(path, Manner::Whole, 0))),
        (FileChange::Resized(size), Some(write)) if write.manner == Manner::Whole && write.reaches(size) => {
            write.bytes.resize(size as usize, 0);
        }
        (FileChange::Wrote { offset, bytes, .. }, Some(write)) if write.reaches(offset) => write.put(offset, &bytes),
        (FileChange::Wrote { offset, at_end, bytes }, _) => {
            let manner = if at_end { Manner::Append } else { Manner::Patch };
            drafts.push(Draft::Write(Write { bytes, ..Write::new(path, manner, offset) }));
        }
        (change, _) => drafts.push(Draft::File { path, change }),
    }
}
