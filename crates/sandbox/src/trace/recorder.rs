//! Sends records to the caller, and holds a run to its limits.

use std::io::Write;
use std::path::Path;

use crate::failure::Step;
use crate::messages::{self, Message};
use crate::{Act, Failure, FileChange, Record, Spec};

const OUTPUT_KEPT: usize = 4096;

pub struct Recorder<'a> {
    spec: &'a Spec,
    pipe: &'a mut dyn Write,
    events: u64,
    output_bytes: u64,
    written_bytes: u64,
    said_bytes: u64,
    /// The end of what was printed, by `setup` and launchers too, to explain a failure.
    tail: Vec<u8>,
}

impl<'a> Recorder<'a> {
    pub fn new(spec: &'a Spec, pipe: &'a mut dyn Write) -> Self {
        Self { spec, pipe, events: 0, output_bytes: 0, written_bytes: 0, said_bytes: 0, tail: Vec::new() }
    }

    pub(super) fn send(&mut self, pid: i32, thread: i32, act: Act) -> Result<(), Failure> {
        self.events += match &act {
            Act::Printed { bytes, .. } => bytes.iter().filter(|&&byte| byte == b'\n').count() as u64,
            Act::Said(message) => message.starts_with(b"{\"event\"").into(),
            Act::Forked { .. } | Act::File { change: FileChange::Wrote { .. } | FileChange::Reopened, .. } => 0,
            _ => 1,
        };
        if self.events > self.spec.limits.events {
            return Err(Failure::Limit(format!("{} events and lines of output", self.spec.limits.events)));
        }
        messages::send(&mut self.pipe, &Message::Record(Record { pid, thread, act })).step("report")
    }

    pub(super) fn count_written(&mut self, bytes: u64) -> Result<(), Failure> {
        self.written_bytes += bytes;
        within(self.written_bytes, self.spec.limits.written_bytes, "written to files")
    }

    pub(super) fn count_said(&mut self, bytes: u64) -> Result<(), Failure> {
        self.said_bytes += bytes;
        within(self.said_bytes, self.spec.limits.written_bytes, "of calls and values")
    }

    pub(super) fn count_output(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.tail.extend(&bytes[bytes.len().saturating_sub(2 * OUTPUT_KEPT)..]);
        if self.tail.len() > 4 * OUTPUT_KEPT {
            self.tail.drain(..self.tail.len() - 2 * OUTPUT_KEPT);
        }
        self.output_bytes += bytes.len() as u64;
        within(self.output_bytes, self.spec.limits.output_bytes, "of output")
    }

    /// Grows whenever the command prints or writes, or a probe speaks.
    pub(super) fn progress(&self) -> u64 {
        self.output_bytes + self.written_bytes + self.said_bytes
    }

    pub(super) fn forget_output(&mut self) {
        self.tail.clear();
    }

    /// Whole lines only, since half of a secret would not be recognised as one.
    pub fn last_output(&self) -> String {
        let start = match self.tail.len().checked_sub(OUTPUT_KEPT) {
            None => 0,
            Some(cut) => {
                self.tail[cut..].iter().position(|&byte| byte == b'\n').map_or(self.tail.len(), |at| cut + at + 1)
            }
        };
        String::from_utf8_lossy(&self.tail[start..]).into_owned()
    }

    pub(super) fn is_cache(&self, path: &Path) -> bool {
        // A project that itself lies in a cache folder is still a project.
        let path = path.strip_prefix(&self.spec.tree).map_or(path.to_path_buf(), |inside| Path::new("/.").join(inside));
        let path = path.to_string_lossy();
        self.spec.caches.iter().any(|fragment| path.contains(fragment))
    }
}

fn within(bytes: u64, limit: u64, what: &str) -> Result<(), Failure> {
    if bytes > limit { Err(Failure::Limit(format!("{} MB {what}", limit >> 20))) } else { Ok(()) }
}
