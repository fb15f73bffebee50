//! Builds a root in which the machine's files are visible and every write stays private, in memory.
//!
//! The kernel refuses an overlay of a folder that has a mount below it, which rules out one overlay of `/`. Such a
//! folder is *mirrored* instead: made anew in memory, with each of its entries placed in turn.

use std::ffi::{CString, OsString};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, OFlags};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};

use super::laying::Laying;
use crate::failure::Step;
use crate::{Failure, Spec};

/// Where the new root is assembled. The sandbox gets terminals of its own, so covering the machine's hides nothing.
const STAGE: &str = "/dev/pts";
const SPACE: &std::ffi::CStr = c"size=4g,nr_inodes=2m,mode=755";
/// These start empty, so that what other programs left there cannot change a run.
const FRESH: [(&str, u32); 5] =
    [("/tmp", 0o1777), ("/var/tmp", 0o1777), ("/run", 0o755), ("/run/lock", 0o1777), ("/dev/shm", 0o1777)];
const NOT_FROM_THE_MACHINE: [&str; 6] = ["/proc", "/sys", "/dev", "/tmp", "/var/tmp", "/run"];
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];
/// A larger file of a mirrored folder is shown read-only instead of being copied.
const LARGEST_COPY: u64 = 1 << 20;

pub fn build_root(spec: &Spec) -> Result<(), Failure> {
    rustix::process::umask(Mode::from_raw_mode(0o022));
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).step("detach its mounts")?;
    let mount_points = mount_points().step("list the mounts")?;
    mount::mount("unmoved", STAGE, "tmpfs", MountFlags::empty(), SPACE).step("mount its private space")?;
    let root = Path::new(STAGE).join("root");
    fs::create_dir(&root).step("make its root")?;
    mount::mount_bind(&root, &root).step("mount its root")?;

    let mut builder = Builder { root, mount_points, laying: Laying::new(spec), overlaid: Vec::new() };
    builder.mirror(Path::new("/"))?;
    builder.system_folders().step("mount /proc, /sys and /dev")?;
    for folder in own_overlays(spec) {
        if !builder.overlaid.contains(&folder) {
            builder.place(&folder)?;
        }
    }
    builder.laying.lay_rest(&builder.root).step("lay its own files")?;

    std::env::set_current_dir(&builder.root).step("enter its root")?;
    rustix::process::pivot_root(".", ".").step("switch to its root")?;
    mount::unmount(".", UnmountFlags::DETACH).step("drop the machine's root")
}

/// Folders that get an overlay to themselves, outermost first. An ordinary user cannot write through an overlay to
/// anything below a folder that someone else owns, so one that starts further up would not do.
fn own_overlays(spec: &Spec) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in spec.shown.iter().chain([&spec.tree]).map(Path::new) {
        // Within a fresh folder, show the whole entry: a toolchain needs the files beside it.
        let entry =
            path.ancestors().find(|above| FRESH.iter().any(|(fresh, _)| above.parent() == Some(fresh.as_ref())));
        let writable = rustix::fs::access(path, Access::WRITE_OK).is_ok();
        let own = path == spec.tree || (entry.is_none() && writable && !rustix::process::geteuid().is_root());
        folders.extend(entry.into_iter().chain(own.then_some(path)).map(Path::to_path_buf));
    }
    folders.retain(|folder| folder.parent().is_some() && folder.exists());
    folders.retain(|folder| folder == &spec.tree || FRESH.iter().all(|(fresh, _)| folder != Path::new(fresh)));
    folders.sort();
    folders.dedup();
    folders
}

struct Builder<'a> {
    root: PathBuf,
    mount_points: Vec<PathBuf>,
    laying: Laying<'a>,
    overlaid: Vec<PathBuf>,
}

impl Builder<'_> {
    fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path.as_ref().strip_prefix("/").expect("the path is absolute"))
    }

    /// Shows the machine's entry at `path` at the same path inside.
    fn place(&mut self, path: &Path) -> Result<(), Failure> {
        // What the user cannot look at outside, the command cannot either.
        let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
        let inside = self.inside(path);
        let step = format_args!("show {}", path.display());
        if !metadata.is_dir() {
            return place_file(path, &inside, &metadata).step(step);
        }
        fs::create_dir_all(&inside).step(step)?;
        if self.mount_points.iter().any(|point| point.starts_with(path) && point != path) {
            self.overlaid.push(path.to_path_buf());
            return self.mirror(path);
        }
        match self.overlay(path, &inside) {
            Ok(()) => Ok(()),
            Err(error) if self.laying.reaches_into(path) => Err(error).step(format_args!("overlay {}", path.display())),
            // Some file systems cannot lie under an overlay. A write there is refused, and reported.
            Err(_) => bind_read_only(path, &inside).step(step),
        }
    }

    fn mirror(&mut self, folder: &Path) -> Result<(), Failure> {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if !NOT_FROM_THE_MACHINE.iter().any(|name| path == Path::new(name)) && !self.laying.replaces(&path) {
                self.place(&path)?;
            }
        }
        imitate(folder, &self.inside(folder)).step(format_args!("show {}", folder.display()))
    }

    fn overlay(&mut self, folder: &Path, inside: &Path) -> io::Result<()> {
        let layer = |name| format!("{STAGE}/{name}{}", self.overlaid.len());
        let (upper, work) = (layer("upper"), layer("work"));
        self.overlaid.push(folder.to_path_buf());
        fs::create_dir(&upper)?;
        fs::create_dir(&work)?;
        self.laying.lay_in_upper(folder, upper.as_ref())?;
        imitate(folder, upper.as_ref())?;
        // Through a descriptor, so that commas and colons in the name need no escaping.
        let lower = rustix::fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let options = format!("lowerdir=/proc/self/fd/{},upperdir={upper},workdir={work},userxattr", lower.as_raw_fd());
        Ok(mount::mount("overlay", inside, "overlay", MountFlags::empty(), CString::new(options)?.as_c_str())?)
    }

    fn system_folders(&self) -> io::Result<()> {
        for folder in ["/proc", "/sys", "/dev/pts"] {
            fs::create_dir_all(self.inside(folder))?;
        }
        let fresh = self.root.with_file_name("fresh");
        for (index, (folder, mode)) in FRESH.into_iter().enumerate() {
            let inside = self.inside(folder);
            // Below an overlay there may be something to cover.
            if inside.exists() {
                let empty = fresh.join(index.to_string());
                fs::create_dir_all(&empty)?;
                mount::mount_bind(&empty, &inside)?;
            }
            if fs::create_dir_all(&inside).is_ok() {
                fs::set_permissions(&inside, Permissions::from_mode(mode))?;
            }
        }
        let plain = MountFlags::NOSUID | MountFlags::NOEXEC;
        mount::mount("proc", self.inside("/proc"), "proc", plain | MountFlags::NODEV, None)?;
        // Root keeps its power over the kernel's settings in any namespace.
        let counter = self.inside("/proc/sys/kernel/ns_last_pid");
        mount::mount_bind(&counter, &counter)?;
        let (settings, trigger) = (self.inside("/proc/sys"), self.inside("/proc/sysrq-trigger"));
        mount::mount_bind_recursive(&settings, &settings)?;
        set_read_only(&settings, 0)?;
        if trigger.exists() {
            bind_read_only(&trigger, &trigger)?;
        }
        bind_read_only("/sys".as_ref(), &self.inside("/sys"))?;

        let dev = self.inside("/dev");
        mount::mount("devpts", dev.join("pts"), "devpts", plain, c"ptmxmode=666")?;
        for name in DEVICES {
            File::create(dev.join(name))?;
            bind_read_only(&Path::new("/dev").join(name), &dev.join(name))?;
        }
        DEVICE_LINKS.into_iter().try_for_each(|(name, target)| symlink(target, dev.join(name)))
    }
}

fn place_file(path: &Path, inside: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_symlink() {
        return symlink(fs::read_link(path)?, inside);
    }
    if !metadata.is_file() {
        return Ok(());
    }
    let mut copy = File::create(inside)?;
    if metadata.len() > LARGEST_COPY || rustix::fs::access(path, Access::READ_OK | Access::WRITE_OK).is_err() {
        return bind_read_only(path, inside);
    }
    io::copy(&mut File::open(path)?, &mut copy)?;
    copy.set_permissions(metadata.permissions())?;
    copy.set_modified(metadata.modified()?)
}

/// The stand-in belongs to the user, so it gets the owner's bits that the user really has on the original.
fn imitate(original: &Path, stand_in: &Path) -> io::Result<()> {
    let metadata = original.metadata()?;
    File::open(stand_in)?.set_modified(metadata.modified()?)?;
    let owner = [(Access::READ_OK, 0o400), (Access::WRITE_OK, 0o200), (Access::EXEC_OK, 0o100)]
        .into_iter()
        .filter_map(|(access, bit)| rustix::fs::access(original, access).is_ok().then_some(bit));
    fs::set_permissions(stand_in, Permissions::from_mode(metadata.mode() & 0o7077 | owner.sum::<u32>()))
}

fn bind_read_only(path: &Path, inside: &Path) -> io::Result<()> {
    mount::mount_bind_recursive(path, inside)?;
    set_read_only(inside, libc::AT_RECURSIVE)
}

fn set_read_only(mount_point: &Path, flags: i32) -> io::Result<()> {
    let path = CString::new(mount_point.as_os_str().as_bytes())?;
    let change = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: both pointers are valid for the call, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &change, size_of_val(&change))
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    Ok(table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4))
        .map(unescape)
        .collect())
}

/// The kernel writes white space and backslashes in a mount point as `\ooo`.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| byte * 8 + (digit - b'0')));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}
