//! Finds the file that a call names, as the calling thread sees it.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::tracee::Tracee;

/// A name in the thread's memory, relative to one of its descriptors, with `AT_*` flags.
#[derive(Clone, Copy)]
pub struct Place {
    pub folder: i32,
    pub name: u64,
    pub flags: i32,
}

/// A path by which the tracer reaches the same file.
pub struct Route {
    pub path: PathBuf,
    pub follow: bool,
    /// The call named a descriptor alone.
    pub is_descriptor: bool,
}

/// Paths that mean something else in each process.
const OWN: [(&str, &str); 6] = [
    ("/proc/self", ""),
    ("/proc/thread-self", ""),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

impl Place {
    pub fn route(self, tracee: Tracee) -> io::Result<Route> {
        let name = if self.name == 0 { PathBuf::new() } else { tracee.read_string(self.name)?.into() };
        let base = || if self.folder == libc::AT_FDCWD { tracee.proc("cwd") } else { tracee.descriptor(self.folder) };
        if name.as_os_str().is_empty() {
            let allowed = self.flags & libc::AT_EMPTY_PATH != 0 || (self.name == 0 && self.folder != libc::AT_FDCWD);
            return if allowed { Ok(Route::to_descriptor(base())) } else { Err(io::ErrorKind::NotFound.into()) };
        }
        let own = OWN.iter().find_map(|(prefix, inside)| Some((name.strip_prefix(prefix).ok()?, inside)));
        let path = match own {
            Some((rest, inside)) => tracee.proc(inside).components().chain(rest.components()).collect(),
            None if name.is_absolute() => name,
            None => base().join(name),
        };
        Ok(Route { path, follow: self.flags & libc::AT_SYMLINK_NOFOLLOW == 0, is_descriptor: false })
    }
}

impl Route {
    pub fn to_descriptor(link: PathBuf) -> Self {
        Self { path: link, follow: true, is_descriptor: true }
    }

    /// A handle that can only be asked about the file.
    pub fn handle(&self) -> io::Result<File> {
        handle(&self.path, self.follow)
    }

    /// The absolute path without links. The file itself need not exist if links in it are not followed.
    pub fn resolve(&self) -> io::Result<PathBuf> {
        match (self.path.parent(), self.path.file_name()) {
            _ if self.is_descriptor => fs::read_link(&self.path),
            (Some(folder), Some(name)) if !self.follow => Ok(resolve(folder)?.join(name)),
            _ => resolve(&self.path),
        }
    }
}

fn handle(path: &Path, follow: bool) -> io::Result<File> {
    let links = if follow { OFlags::empty() } else { OFlags::NOFOLLOW };
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | links, Mode::empty())?.into())
}

/// As `fs::canonicalize`, in three calls instead of one for each folder on the way.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    path_of(&handle(path, true)?)
}

pub fn path_of(file: &File) -> io::Result<PathBuf> {
    fs::read_link(link_to(file))
}

pub fn link_to(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}
