//! Renames that the overlays refuse and a plain disk would not: of a folder that existed before the run, and from one
//! overlay to another. The tracer makes them by copying, so the program sees one file system on any machine.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, lchown, symlink};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType, Mode, RenameFlags, Timespec, Timestamps};

use super::{Caller, Tracer};
use crate::world::{nanos, timespec};

impl Tracer<'_, '_> {
    /// Returns what the rename would have.
    pub(super) fn move_by_copying(&mut self, caller: Caller, from: &Path, to: &Path, flags: RenameFlags) -> i64 {
        // A real rename puts the copy in place, and so gives the right error if the destination is in the way.
        let copy = to.with_file_name(".unmoved-in-transit");
        let mut originals = Vec::new();
        let moved = self
            .copy(caller, from, &copy, &mut originals)
            .and_then(|()| Ok(rustix::fs::renameat_with(CWD, &copy, CWD, to, flags)?))
            .and_then(|()| remove(from));
        match moved {
            Ok(()) => {
                self.moved.extend(originals);
                0
            }
            Err(error) => {
                remove(&copy).ok();
                -i64::from(error.raw_os_error().unwrap_or(libc::EXDEV))
            }
        }
    }

    fn copy(&mut self, caller: Caller, from: &Path, to: &Path, originals: &mut Vec<(u64, u64)>) -> io::Result<()> {
        let metadata = from.symlink_metadata()?;
        originals.push((metadata.dev(), metadata.ino()));
        match FileType::from_raw_mode(metadata.mode()) {
            FileType::Directory => {
                fs::create_dir(to)?;
                for entry in fs::read_dir(from)? {
                    let name = entry?.file_name();
                    self.copy(caller, &from.join(&name), &to.join(&name), originals)?;
                }
            }
            FileType::RegularFile => drop(fs::copy(from, to)?),
            FileType::Symlink => symlink(fs::read_link(from)?, to)?,
            special => rustix::fs::mknodat(CWD, to, special, Mode::empty(), metadata.rdev())?,
        }
        // An owner that has no id in the namespace cannot be kept.
        lchown(to, Some(metadata.uid()), Some(metadata.gid())).ok();
        if !metadata.is_symlink() {
            fs::set_permissions(to, metadata.permissions())?;
        }
        let (stamp, dating) = (nanos(metadata.mtime(), metadata.mtime_nsec()), self.dating(caller.pid, from));
        let shown = self.clock.files.translate(stamp, dating).unwrap_or(stamp);
        self.clock.files.note_explicit(shown);
        let [tv_sec, tv_nsec] = timespec(shown);
        let time = Timespec { tv_sec, tv_nsec };
        let times = Timestamps { last_access: time, last_modification: time };
        Ok(rustix::fs::utimensat(CWD, to, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}
