//! Opening a file: notes what was read, and reports what was created or emptied.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::place::Place;
use super::{Caller, Fault, Next, Tracer};
use crate::{FileChange, Opening};

impl Tracer<'_, '_> {
    pub(super) fn on_open(&mut self, caller: Caller, place: Place, flags: i32) -> Result<Next, Fault> {
        let route = place.route(caller.tracee)?;
        let only_reads = flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) == 0;
        if only_reads && self.is_untouched_system_file(&route.path) {
            return Ok(Next::Run);
        }
        let existing = route.resolve().ok();
        let existed = existing.is_some();
        if let Some(path) = existing.filter(|_| flags & libc::O_ACCMODE != libc::O_WRONLY) {
            if let Some(next) = self.before_opening_randomness(caller, &path)? {
                return Ok(next);
            }
            self.note_opened(path);
        }
        if only_reads {
            return Ok(Next::Run);
        }
        Ok(Next::then(move |tracer, caller, fd| {
            tracer.clock.files.note_change();
            if tracer.check_result(caller, &route, fd)? {
                let link = caller.tracee.descriptor(fd as i32);
                let file = fs::metadata(&link)?;
                let opening = Opening {
                    created: (!existed).then_some(file.mode() & 0o7777),
                    appending: flags & (libc::O_APPEND | libc::O_TRUNC) == libc::O_APPEND,
                    exclusive: flags & libc::O_EXCL != 0,
                };
                let is_new = !existed || flags & libc::O_TRUNC != 0;
                if is_new {
                    tracer.clock.files.note_write(&file);
                }
                if file.is_file() && file.nlink() > 0 {
                    tracer.report_file(
                        caller,
                        &fs::read_link(link)?,
                        if is_new { FileChange::Opened(opening) } else { FileChange::Reopened },
                    )?;
                }
            }
            Ok(None)
        }))
    }

    pub(super) fn note_opened(&mut self, path: PathBuf) {
        if path.starts_with(&self.spec.tree) {
            self.opened.insert(path);
        }
    }
}
