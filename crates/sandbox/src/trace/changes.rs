//! Changes to files that carry no content: names, modes, owners, sizes and times.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::RenameFlags;

use super::call::{Change, Unit};
use super::place::{self, Route};
use super::{Caller, Fault, Next, Tracer, waits};
use crate::world::{Nanos, nanos};
use crate::{Failure, FileChange, Opening};

impl Tracer<'_, '_> {
    pub(super) fn on_change(&mut self, caller: Caller, change: Change) -> Result<Next, Fault> {
        let route = |place: place::Place| place.route(caller.tracee);
        let mode = |path: &Path| path.symlink_metadata().map(|file| file.mode());
        match change {
            Change::MakeFolder(place) => {
                on_entry(route(place)?, move |path| Ok(FileChange::MadeFolder { mode: mode(path)? & 0o1777 }))
            }
            Change::MakeNode(place) => {
                on_entry(route(place)?, move |path| Ok(FileChange::MadeNode { mode: mode(path)? }))
            }
            Change::Delete(place) => on_entry(route(place)?, |_| Ok(FileChange::Deleted)),
            Change::Symlink(place) => {
                on_entry(route(place)?, |path| Ok(FileChange::SymlinkedTo(fs::read_link(path)?.into())))
            }
            Change::Rename { from, to, flags } => {
                on_rename(route(from)?, route(to)?, RenameFlags::from_bits_retain(flags))
            }
            Change::Link { existing, new } => on_link(route(existing)?, route(new)?),
            Change::Metadata(place) => {
                on_file(route(place)?, |_, before, file| Ok(differences(before, &file.metadata()?)))
            }
            Change::Truncate(place) => on_file(route(place)?, |_, before, file| {
                // Emptying an empty file still starts its content anew.
                let size = file.metadata()?.len();
                Ok(Vec::from_iter((size == 0 || size != before.len()).then_some(FileChange::Resized(size))))
            }),
            Change::Sync(place) => on_file(route(place)?, |_, _, _| Ok(vec![FileChange::Synced])),
            Change::Lock { place, shared } => {
                on_file(route(place)?, move |_, _, _| Ok(vec![FileChange::Locked { shared }]))
            }
            Change::Times(place, times) => self.on_times(caller, route(place)?, times),
            Change::Attribute(place, name) => {
                let name = caller.tracee.read_string(name)?;
                on_file(route(place)?, move |_, before, file| {
                    // Access lists are another way to set the mode, and labels differ from machine to machine.
                    let mut changes = differences(before, &file.metadata()?);
                    if name.as_encoded_bytes().starts_with(b"user.") {
                        changes.push(FileChange::Attribute { value: attribute(file, &name), name });
                    }
                    Ok(changes)
                })
            }
        }
    }

    fn on_times(&mut self, caller: Caller, route: Route, times: Option<(u64, Unit)>) -> Result<Next, Fault> {
        let dating = self.dating(caller.pid, &route.resolve()?);
        let shown = move |tracer: &mut Tracer, file: &Metadata| {
            let stamp = nanos(file.mtime(), file.mtime_nsec());
            tracer.clock.files.translate(stamp, dating).unwrap_or(stamp)
        };
        let before = shown(self, &route.handle()?.metadata()?);
        if let Some((address, unit)) = times {
            for address in [address, address + unit.size()] {
                self.clock.files.note_explicit(waits::read_time(caller.tracee, address, unit)?);
            }
        }
        on_file(route, move |tracer, _, file| {
            tracer.clock.files.note_write(&file.metadata()?);
            let after: Nanos = shown(tracer, &file.metadata()?);
            // Whether a copy keeps its source's time is no event while all sources have the same one.
            let telling = after != before && after != tracer.clock.files.project_time();
            Ok(Vec::from_iter(telling.then_some(FileChange::Touched(after))))
        })
    }

    /// Whether a call on a file succeeded. A failure that only the sandbox causes ends the run, since the program
    /// would go on to do what it never does outside.
    pub(super) fn check_result(&mut self, caller: Caller, route: &Route, result: i64) -> Result<bool, Fault> {
        let why = match -result as i32 {
            _ if result >= 0 => return Ok(true),
            libc::EOVERFLOW => "it, or a folder above it, belongs to another user or group",
            libc::EROFS => "the sandbox can only show it read-only",
            libc::EXDEV => "it would be linked across two of the sandbox's file systems",
            libc::ENOSPC => "the sandbox's private space is full",
            libc::EIO => "the kernel's overlay refused (Linux 6.6 or later is needed to replace a folder)",
            _ => return Ok(false),
        };
        let path = Route { path: route.path.clone(), follow: false, ..*route }.resolve().unwrap_or(route.path.clone());
        if path.starts_with("/sys") || !self.is_observable(&path) || self.process(caller.pid).launcher.is_some() {
            return Ok(false);
        }
        Failure::Unsupported(format!("it changes {}, and {why}", path.display())).fatal()
    }
}

/// A call that makes or removes an entry of a folder.
fn on_entry(
    route: Route,
    describe: impl FnOnce(&Path) -> std::io::Result<FileChange> + 'static,
) -> Result<Next, Fault> {
    let path = route.resolve()?;
    Ok(Next::then(move |tracer, caller, result| {
        tracer.clock.files.note_change();
        if tracer.check_result(caller, &route, result)? && tracer.is_observable(&path) {
            tracer.report_file(caller, &path, describe(&path)?)?;
        }
        Ok(None)
    }))
}

/// A call that changes a file that exists. `describe` gets what the file was before, and the file.
fn on_file(
    route: Route,
    describe: impl FnOnce(&mut Tracer, &Metadata, &File) -> std::io::Result<Vec<FileChange>> + 'static,
) -> Result<Next, Fault> {
    let file = route.handle()?;
    let before = file.metadata()?;
    Ok(Next::then(move |tracer, caller, result| {
        tracer.clock.files.note_change();
        if tracer.check_result(caller, &route, result)? && before.nlink() > 0 {
            let path = place::path_of(&file)?;
            for change in describe(tracer, &before, &file)? {
                tracer.report_file(caller, &path, change)?;
            }
        }
        Ok(None)
    }))
}

fn on_rename(from: Route, to: Route, flags: RenameFlags) -> Result<Next, Fault> {
    let (source, destination) = (from.resolve()?, to.resolve()?);
    Ok(Next::then(move |tracer, caller, mut result| {
        tracer.clock.files.note_change();
        let exchange = flags.contains(RenameFlags::EXCHANGE);
        if result == -i64::from(libc::EXDEV) && !exchange {
            result = tracer.move_by_copying(caller, &source, &destination, flags);
        }
        if tracer.check_result(caller, &to, result)? && source != destination {
            let change = if exchange { FileChange::ExchangedWith } else { FileChange::RenamedFrom };
            tracer.report_file(caller, &destination, change(source.into()))?;
        }
        Ok(Some(caller.registers.returning(result)))
    }))
}

fn on_link(existing: Route, new: Route) -> Result<Next, Fault> {
    let file = existing.handle()?;
    if file.metadata()?.nlink() > 0 {
        let existing = place::path_of(&file)?;
        return on_entry(new, |_| Ok(FileChange::LinkedTo(existing.into())));
    }
    // A file that was written without a name appears whole.
    let path = new.resolve()?;
    Ok(Next::then(move |tracer, caller, result| {
        tracer.clock.files.note_change();
        if tracer.check_result(caller, &new, result)? {
            let metadata = file.metadata()?;
            tracer.recorder.count_written(metadata.len()).map_err(Fault::Fatal)?;
            let opening = Opening { created: Some(metadata.mode() & 0o7777), appending: false, exclusive: true };
            tracer.report_file(caller, &path, FileChange::Opened(opening))?;
            tracer.report_file(
                caller,
                &path,
                FileChange::Wrote { offset: 0, at_end: true, bytes: fs::read(&path)? },
            )?;
        }
        Ok(None)
    }))
}

fn differences(before: &Metadata, after: &Metadata) -> Vec<FileChange> {
    let owner = FileChange::Owner { user: after.uid(), group: after.gid() };
    [
        (after.is_file() && before.len() != after.len(), FileChange::Resized(after.len())),
        ((before.uid(), before.gid()) != (after.uid(), after.gid()), owner),
        (before.mode() != after.mode(), FileChange::Mode(after.mode() & 0o7777)),
    ]
    .into_iter()
    .filter_map(|(differs, change)| differs.then_some(change))
    .collect()
}

fn attribute(file: &File, name: &OsStr) -> Option<Vec<u8>> {
    let mut value = vec![0; 1 << 16];
    let length = rustix::fs::getxattr(place::link_to(file), name, &mut value[..]).ok()?;
    value.truncate(length);
    Some(value)
}
