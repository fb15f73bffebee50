//! What probes say. The tracer passes it on unread, but for the marks that begin and end a case.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::Instant;

use serde::Deserialize;

use super::call::Data;
use super::{Caller, Fault, Next, Tracer};
use crate::world::random::Randomness;
use crate::{Act, Spec};

const LARGEST_PIECE: usize = 1 << 28;

#[derive(Deserialize)]
struct Mark {
    case: Option<String>,
    #[serde(default)]
    isolated: bool,
}

pub struct Channel {
    identity: (u64, u64),
    /// The index of the next isolated case.
    pub next_case: usize,
    pub in_isolated_case: bool,
    pub files_changed: bool,
    files_changed_by_a_case: bool,
}

impl Channel {
    pub fn new(spec: &Spec) -> io::Result<Self> {
        let file = std::fs::metadata(&spec.channel)?;
        Ok(Self {
            identity: (file.dev(), file.ino()),
            next_case: spec.cases.start,
            in_isolated_case: false,
            files_changed: false,
            files_changed_by_a_case: false,
        })
    }

    pub fn is(&self, file: &Metadata) -> bool {
        (file.dev(), file.ino()) == self.identity
    }

    pub fn note_file_change(&mut self) {
        self.files_changed = true;
        self.files_changed_by_a_case |= self.in_isolated_case;
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_say(&mut self, caller: Caller, data: Data) -> Result<Next, Fault> {
        let bytes = data.read(caller.tracee, LARGEST_PIECE)?;
        if !self.process(caller.pid).is_recorded() {
            return Ok(Next::Answer(bytes.len() as i64));
        }
        self.recorder.count_said(bytes.len() as u64).map_err(Fault::Fatal)?;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let said = &mut self.thread(caller.tracee).said;
            said.extend(piece);
            if !said.ends_with(b"\n") {
                break;
            }
            let message = std::mem::take(said);
            let mark = message.starts_with(b"{\"case\"").then(|| serde_json::from_slice(&message).ok()).flatten();
            if let Some(mark) = mark {
                self.report_mappings(true)?;
                if !self.on_mark(caller, mark) {
                    self.command.cut_short = true;
                    return Ok(Next::Hold);
                }
            }
            self.report(caller, Act::Said(message))?;
        }
        Ok(Next::Answer(bytes.len() as i64))
    }

    /// Gives each case the same world, whatever ran before it. Returns false if that takes a fresh sandbox.
    fn on_mark(&mut self, caller: Caller, mark: Mark) -> bool {
        self.command.deadline = Instant::now() + self.spec.limits.time;
        let Some(name) = mark.case else {
            if std::mem::take(&mut self.channel.in_isolated_case) {
                // For a driver that forks the next case.
                self.births.pids.restart_at(1);
            }
            return true;
        };
        if mark.isolated {
            if self.channel.files_changed_by_a_case {
                return false;
            }
            self.channel.next_case += 1;
            self.channel.in_isolated_case = true;
            self.clock.set(0);
        }
        self.clock.rewind_date();
        self.births.pids.restart_at(100);
        self.randomness = Randomness::new(self.spec.seed).branch(name.as_bytes());
        self.process(caller.pid).randomness = self.randomness.branch(b"the case itself");
        true
    }
}
