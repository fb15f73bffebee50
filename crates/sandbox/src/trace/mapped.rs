//! Files written through shared memory. No call tells of such a write, so the file is compared with a copy: before
//! each other event while that is cheap, and always when it is synced or its process ends.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use super::{Caller, Fault, Next, Tracer, place};
use crate::{Act, FileChange};

const LARGEST_WATCHED_CLOSELY: usize = 1 << 20;

pub struct Mapping {
    pid: i32,
    file: File,
    content: Vec<u8>,
}

impl Mapping {
    fn read(file: &File) -> std::io::Result<Vec<u8>> {
        let mut content = vec![0; file.metadata()?.len() as usize];
        let length = file.read_at(&mut content, 0)?;
        content.truncate(length);
        Ok(content)
    }

    /// The smallest range that holds every change since the last look. What the file grew by began as zeroes.
    fn change(&mut self) -> std::io::Result<Option<FileChange>> {
        let mut old = std::mem::replace(&mut self.content, Self::read(&self.file)?);
        old.resize(self.content.len(), 0);
        if old == self.content {
            return Ok(None);
        }
        let differing = || old.iter().zip(&self.content).map(|(old, new)| old != new);
        let range = differing().position(|differs| differs).zip(differing().rposition(|differs| differs));
        Ok(range.map(|(first, last)| FileChange::Wrote {
            offset: first as u64,
            at_end: false,
            bytes: self.content[first..=last].to_vec(),
        }))
    }
}

impl Tracer<'_, '_> {
    pub(super) fn on_map(&mut self, caller: Caller, fd: i32) -> Result<Next, Fault> {
        let writable = caller.tracee.descriptor_info(fd)?.number("flags", 8) as i32 & libc::O_ACCMODE == libc::O_RDWR;
        if !writable || !self.process(caller.pid).is_recorded() {
            return Ok(Next::Run);
        }
        let link = caller.tracee.descriptor(fd);
        let (metadata, path) = (link.metadata()?, link.read_link()?);
        // SQLite's `-shm` file holds locks and an index that it rebuilds.
        let is_data = self.is_observable(&path) && !path.as_os_str().as_encoded_bytes().ends_with(b"-shm");
        if metadata.is_file() && metadata.nlink() > 0 && is_data && self.mapping_of(&path).is_none() {
            self.recorder.count_written(metadata.len()).map_err(Fault::Fatal)?;
            let file = File::open(link)?;
            self.mappings.push(Mapping { pid: caller.pid, content: Mapping::read(&file)?, file });
        }
        Ok(Next::Run)
    }

    fn mapping_of(&mut self, path: &Path) -> Option<&mut Mapping> {
        self.mappings.iter_mut().find(|mapping| place::path_of(&mapping.file).is_ok_and(|mapped| mapped == path))
    }

    /// A plain write to a mapped file must not be reported a second time.
    pub(super) fn keep_mappings_in_step(&mut self, path: &Path, offset: u64, bytes: &[u8]) {
        if let Some(Mapping { content, .. }) = self.mapping_of(path) {
            let end = offset as usize + bytes.len();
            content.resize(content.len().max(end), 0);
            content[offset as usize..end].copy_from_slice(bytes);
        }
    }

    pub(super) fn report_mappings(&mut self, all: bool) -> Result<(), Fault> {
        let mut budget = LARGEST_WATCHED_CLOSELY;
        // The newest first, since older ones have mostly been unmapped.
        let watched = self.mappings.iter().rev().take_while(|mapping| {
            budget = budget.saturating_sub(mapping.content.len().max(LARGEST_WATCHED_CLOSELY / 16));
            all || budget > 0
        });
        let first = self.mappings.len() - watched.count();
        for mapping in &mut self.mappings[first..] {
            if let Some(change) = mapping.change()? {
                self.clock.files.note_change();
                self.channel.note_file_change();
                let path = place::path_of(&mapping.file)?.into_os_string().into_encoded_bytes();
                let path = path.strip_suffix(b" (deleted)").unwrap_or(&path);
                let path = OsStr::from_bytes(path).into();
                self.recorder.send(mapping.pid, mapping.pid, Act::File { path, change }).map_err(Fault::Fatal)?;
            }
        }
        Ok(())
    }

    /// The process's memory is gone. Its children may still share the mappings, so the files stay watched.
    pub(super) fn flush_mappings_of(&mut self, pid: i32) -> Result<(), Fault> {
        if self.mappings.iter().any(|mapping| mapping.pid == pid) { self.report_mappings(true) } else { Ok(()) }
    }
}
