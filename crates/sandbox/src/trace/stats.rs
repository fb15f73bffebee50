//! What a program learns by looking at files: their times, and the order of a listing.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::exec::Runtime;
use super::place::{self, Place};
use super::{Caller, Fault, Next, Tracer};
use crate::world::file_times::Dating;
use crate::world::listing::{self, Entry};
use crate::world::{Nanos, nanos, timespec};

const BLOCK: u64 = 4096;
/// The device number by which glibc knows a terminal without asking it.
const TERMINAL_MAJOR: u32 = 136;

pub struct OpenListing {
    inode: u64,
    entries: Vec<Entry>,
}

/// The fields that the tracer replaces.
struct Shown {
    mode: u32,
    size: u64,
    accessed: Nanos,
    modified: Nanos,
    changed: Nanos,
    device_major: Option<u32>,
}

impl Tracer<'_, '_> {
    pub(super) fn dating(&mut self, pid: i32, path: &Path) -> Dating {
        let Ok(inside) = path.strip_prefix(&self.spec.tree) else { return Dating::Real };
        if inside.iter().any(|name| self.spec.toolchain_folders.iter().any(|folder| name == folder.as_str())) {
            return Dating::Real;
        }
        let process = self.process(pid);
        if process.is_setup || process.runtime == Runtime::BuildTool { Dating::Aged } else { Dating::Frozen }
    }

    /// The tracer looks for itself, which takes one stop where correcting the kernel's answer would take two.
    pub(super) fn on_stat(&mut self, caller: Caller, place: Place, buffer: u64, extended: bool) -> Result<Next, Fault> {
        let route = place.route(caller.tracee)?;
        let link = route.is_descriptor.then(|| route.path.read_link()).transpose()?;
        if self.is_untouched_system_file(link.as_ref().unwrap_or(&route.path)) {
            return Ok(Next::Run);
        }
        let file = route.handle()?;
        let metadata = file.metadata()?;
        let (modified, changed) =
            (nanos(metadata.mtime(), metadata.mtime_nsec()), nanos(metadata.ctime(), metadata.ctime_nsec()));
        let now = self.clock.wall();
        let mut shown = Shown {
            mode: metadata.mode(),
            size: metadata.len(),
            accessed: now,
            modified: now,
            changed: now,
            device_major: None,
        };

        if route.is_descriptor && self.output.stream_of(&metadata).is_some() {
            // glibc flushes each line to what looks like a terminal here, while `isatty` still says no. Go programs
            // do not buffer, and take this very mode to mean a terminal.
            if self.process(caller.pid).runtime != Runtime::Go {
                (shown.mode, shown.device_major) = (libc::S_IFCHR | 0o600, Some(TERMINAL_MAJOR));
            }
        } else {
            let path = link.map_or_else(|| place::path_of(&file), Ok)?;
            let dating = self.dating(caller.pid, &path);
            let tie_break = self.process(caller.pid).tie_break;
            let files = &mut self.clock.files;
            let Some(time) = files.translate(modified, dating).filter(|_| !path.starts_with("/proc")) else {
                return Ok(Next::Run);
            };
            let accessed = nanos(metadata.atime(), metadata.atime_nsec());
            shown.modified = time + if files.is_explicit(modified) { 0 } else { files.tie_break(&metadata, tie_break) };
            shown.accessed = if files.is_explicit(accessed) { accessed } else { time };
            shown.changed =
                if files.is_explicit(modified) { files.translate(changed, dating).unwrap_or(time) } else { time };
            if metadata.is_dir() {
                shown.size = BLOCK;
            }
            // Whether the group may write to a checkout depends on the umask of whoever made it.
            if dating != Dating::Real && !metadata.is_symlink() && !files.is_from_this_run(changed) {
                shown.mode &= !0o022;
            }
        }
        caller.tracee.write(buffer, &if extended { shown.statx(&file)? } else { shown.stat(&file)? })?;
        Ok(Next::Answer(0))
    }

    /// The descriptor's offset serves as the position in the tracer's listing, so seeking and rewinding work.
    pub(super) fn on_list(&mut self, caller: Caller, fd: i32, buffer: u64, room: usize) -> Result<Next, Fault> {
        let link = caller.tracee.descriptor(fd);
        let path = link.read_link()?;
        if self.dating(caller.pid, &path) == Dating::Real && !self.is_users_folder(&path) {
            return Ok(Next::Run);
        }
        let (position, inode) = (caller.tracee.descriptor_info(fd)?.number("pos", 10) as usize, link.metadata()?.ino());
        let listings = &mut self.process(caller.pid).listings;
        if position == 0 || listings.get(&fd).is_none_or(|open| open.inode != inode) {
            listings.insert(fd, OpenListing { inode, entries: listing::list(&link)? });
        }
        let entries = &listings[&fd].entries;
        let (bytes, next) = listing::encode(entries, position, room);
        if bytes.is_empty() {
            return Ok(if position < entries.len() { Next::error(libc::EINVAL) } else { Next::Answer(0) });
        }
        caller.tracee.write(buffer, &bytes)?;
        caller
            .registers
            .calling(libc::SYS_lseek, &[fd as u64, next as u64, libc::SEEK_SET as u64])
            .store(caller.tracee.0)?;
        Ok(Next::then(move |_, caller, sought| {
            Ok(Some(caller.registers.returning(if sought < 0 { sought } else { bytes.len() as i64 })))
        }))
    }

    /// Toolchains list their own folders often and do not care about the order.
    fn is_users_folder(&self, path: &Path) -> bool {
        let is_toolchain =
            |name: &std::ffi::OsStr| name == "lib" || self.spec.toolchain_folders.iter().any(|f| name == f.as_str());
        !["/proc", "/sys", "/usr"].iter().any(|system| path.starts_with(system)) && !path.iter().any(is_toolchain)
    }
}

impl Shown {
    fn stat(&self, file: &File) -> io::Result<Vec<u8>> {
        // SAFETY: the kernel fills the structure.
        filled(
            |stat| unsafe { libc::fstat(file.as_raw_fd(), stat) },
            |stat: &mut libc::stat| {
                (stat.st_mode, stat.st_size, stat.st_blksize) = (self.mode, self.size as i64, BLOCK as _);
                [stat.st_atime, stat.st_atime_nsec] = timespec(self.accessed);
                [stat.st_mtime, stat.st_mtime_nsec] = timespec(self.modified);
                [stat.st_ctime, stat.st_ctime_nsec] = timespec(self.changed);
                stat.st_blocks = self.blocks(stat.st_blocks as u64) as _;
                stat.st_rdev = self.device_major.map_or(stat.st_rdev, |major| libc::makedev(major, 0));
            },
        )
    }

    fn statx(&self, file: &File) -> io::Result<Vec<u8>> {
        let wanted = libc::STATX_BASIC_STATS | libc::STATX_MNT_ID;
        // SAFETY: the path is a valid string, and the kernel fills the structure.
        let fill = |stat| unsafe { libc::statx(file.as_raw_fd(), c"".as_ptr(), libc::AT_EMPTY_PATH, wanted, stat) };
        filled(fill, |stat: &mut libc::statx| {
            (stat.stx_mode, stat.stx_size, stat.stx_blksize) = (self.mode as u16, self.size, BLOCK as u32);
            stat.stx_mask |= libc::STATX_BTIME;
            for (field, time) in [
                (&mut stat.stx_atime, self.accessed),
                (&mut stat.stx_mtime, self.modified),
                (&mut stat.stx_ctime, self.changed),
                (&mut stat.stx_btime, self.changed),
            ] {
                let [seconds, nanoseconds] = timespec(time);
                (field.tv_sec, field.tv_nsec) = (seconds, nanoseconds as u32);
            }
            stat.stx_blocks = self.blocks(stat.stx_blocks);
            stat.stx_rdev_major = self.device_major.unwrap_or(stat.stx_rdev_major);
        })
    }

    fn blocks(&self, real: u64) -> u64 {
        if self.mode & libc::S_IFMT == libc::S_IFDIR { BLOCK / 512 } else { real }
    }
}

/// The bytes of a structure of plain integers, after a call has filled it and `amend` has changed it.
fn filled<T>(fill: impl FnOnce(*mut T) -> i32, amend: impl FnOnce(&mut T)) -> io::Result<Vec<u8>> {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    if fill(value.as_mut_ptr()) < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: every byte was zeroed, and any bytes are a valid structure of integers.
    unsafe {
        amend(value.assume_init_mut());
        Ok(std::slice::from_raw_parts(value.as_ptr().cast(), size_of::<T>()).to_vec())
    }
}
