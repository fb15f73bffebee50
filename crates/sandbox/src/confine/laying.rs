//! Puts the spec's laid files in place. Under an overlay they go into the upper layer before it is mounted, which
//! works whoever owns the originals, and hides a folder of any size in one step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, CWD, FileType, Mode, Timespec, Timestamps};

use crate::{Laid, Spec};

pub struct Laying<'a> {
    tree: &'a Path,
    files: BTreeMap<&'a Path, &'a Laid>,
    /// Newer than any build product on disk, and older than anything that the run writes.
    time: SystemTime,
}

impl<'a> Laying<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let files = spec.laid.iter().map(|(path, laid)| (Path::new(path), laid)).collect();
        Self { tree: spec.tree.as_ref(), files, time: SystemTime::now() - Duration::from_millis(20) }
    }

    pub fn replaces(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub fn reaches_into(&self, folder: &Path) -> bool {
        folder.starts_with(self.tree) || self.below(folder).next().is_some()
    }

    fn below(&self, folder: &Path) -> impl Iterator<Item = (&'a Path, &'a Laid)> {
        // The tree is covered by an overlay of its own, so a copy of its files in an outer one would never be seen.
        let covered = !folder.starts_with(self.tree);
        self.files
            .iter()
            .filter(move |(path, _)| !(covered && path.starts_with(self.tree)))
            .filter_map(move |(path, laid)| Some((path.strip_prefix(folder).ok()?, *laid)))
    }

    pub fn lay_in_upper(&self, folder: &Path, upper: &Path) -> io::Result<()> {
        let mut made = BTreeSet::<PathBuf>::new();
        for (relative, laid) in self.below(folder) {
            if matches!(laid, Laid::Absent) && folder.join(relative).symlink_metadata().is_err() {
                continue;
            }
            let path = upper.join(relative);
            let parent = path.parent().expect("a laid path has a parent");
            // Below a laid file or a hidden folder, nothing is left to hide.
            if relative.ancestors().skip(1).any(|above| self.hides_below(&folder.join(above), laid)) {
                continue;
            }
            fs::create_dir_all(parent)?;
            made.extend(parent.ancestors().take_while(|above| *above != upper).map(Path::to_path_buf));
            match laid {
                Laid::Absent if self.has_laid_below(&folder.join(relative)) => {}
                // A character device numbered 0 is the overlay's mark for a deleted entry.
                Laid::Absent => rustix::fs::mknodat(CWD, &path, FileType::CharacterDevice, Mode::empty(), 0)?,
                _ => self.write(&path, laid)?,
            }
        }
        made.iter().try_for_each(|folder| self.stamp(folder))
    }

    fn hides_below(&self, above: &Path, laid: &Laid) -> bool {
        matches!(laid, Laid::Absent) && self.replaces(above)
    }

    /// A file that the laid tree has as a folder needs no hiding: the folder covers it.
    fn has_laid_below(&self, path: &Path) -> bool {
        let mut below = self.files.range::<&Path, _>(path..).take_while(|(other, _)| other.starts_with(path));
        below.any(|(_, laid)| !matches!(laid, Laid::Absent))
    }

    /// Lays the files that fell under no overlay: those of mirrored and fresh folders.
    pub fn lay_rest(&self, root: &Path) -> io::Result<()> {
        for (path, laid) in &self.files {
            let inside = root.join(path.strip_prefix("/").expect("a laid path is absolute"));
            if !matches!(laid, Laid::Absent) && inside.symlink_metadata().is_err() {
                fs::create_dir_all(inside.parent().expect("a laid path has a parent"))?;
                self.write(&inside, laid)?;
            }
        }
        Ok(())
    }

    fn write(&self, path: &Path, laid: &Laid) -> io::Result<()> {
        match laid {
            Laid::File { content, executable } => {
                let mut file = File::create(path)?;
                file.write_all(content)?;
                file.set_permissions(Permissions::from_mode(if *executable { 0o755 } else { 0o644 }))?;
            }
            Laid::Symlink(target) => symlink(target, path)?,
            Laid::Absent => return Ok(()),
        }
        self.stamp(path)
    }

    fn stamp(&self, path: &Path) -> io::Result<()> {
        let since_epoch = self.time.duration_since(SystemTime::UNIX_EPOCH).map_err(io::Error::other)?;
        let time = Timespec::try_from(since_epoch).map_err(io::Error::other)?;
        let times = Timestamps { last_access: time, last_modification: time };
        Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }
}
