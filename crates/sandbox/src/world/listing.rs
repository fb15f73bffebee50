//! The order of a directory listing: the same on every file system, and on purpose not sorted.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::io;
use std::path::Path;

use rustix::fs::{Dir, Mode, OFlags};

pub struct Entry {
    name: CString,
    inode: u64,
    kind: u8,
}

pub fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in Dir::new(rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)? {
        let entry = entry?;
        let kind = (entry.file_type().as_raw_mode() >> 12) as u8;
        entries.push(Entry { name: entry.file_name().to_owned(), inode: entry.ino(), kind });
    }
    arrange(&mut entries);
    Ok(entries)
}

/// Descending, so that a dropped sort shows in any part of the listing; then, among three or more names of one
/// extension, the first two change places, so that a dropped descending sort shows too. A new file of another
/// extension leaves the order of the rest alone.
fn arrange(entries: &mut [Entry]) {
    let is_dot = |name: &CStr| name == c"." || name == c"..";
    entries.sort_by(|a, b| is_dot(&b.name).cmp(&is_dot(&a.name)).then_with(|| b.name.cmp(&a.name)));
    let mut families: HashMap<Vec<u8>, Vec<usize>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !is_dot(&entry.name)) {
        let name = entry.name.to_bytes();
        let extension = name.iter().rposition(|&byte| byte == b'.').map_or(&[][..], |dot| &name[dot..]);
        families.entry(extension.to_vec()).or_default().push(index);
    }
    for family in families.values() {
        if let [first, second, _, ..] = family[..] {
            entries.swap(first, second);
        }
    }
}

/// Entries from `position` on as `linux_dirent64` records, as many as fit, and the position after them.
pub fn encode(entries: &[Entry], mut position: usize, room: usize) -> (Vec<u8>, usize) {
    let mut bytes = Vec::new();
    for entry in entries.iter().skip(position) {
        let name = entry.name.to_bytes_with_nul();
        let length = (19 + name.len()).next_multiple_of(8);
        let end = bytes.len() + length;
        if end > room {
            break;
        }
        position += 1;
        bytes.extend(entry.inode.to_ne_bytes());
        bytes.extend((position as u64).to_ne_bytes());
        bytes.extend((length as u16).to_ne_bytes());
        bytes.push(entry.kind);
        bytes.extend(name);
        bytes.resize(end, 0);
    }
    (bytes, position)
}
