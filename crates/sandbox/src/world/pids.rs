//! Chooses process ids. Programs count up in a range of their own, so that neither a runtime's threads nor a
//! launcher's helpers shift them.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// Below the smallest usual `pid_max`.
pub const PROGRAM_PIDS: Range<i32> = 21_347..32_700;
const OTHER_PIDS: Range<i32> = 400..21_000;

pub struct Pids {
    last_pid: File,
    next_program: i32,
    next_other: i32,
}

impl Pids {
    pub fn new() -> io::Result<Self> {
        let last_pid = File::options().write(true).open("/proc/sys/kernel/ns_last_pid")?;
        Ok(Self { last_pid, next_program: PROGRAM_PIDS.start, next_other: OTHER_PIDS.start })
    }

    pub fn restart_at(&mut self, offset: i32) {
        self.next_program = PROGRAM_PIDS.start + offset;
    }

    /// Decides the id of the next process or thread. The kernel skips one that is in use.
    pub fn choose(&mut self, for_program: bool) -> io::Result<()> {
        let (next, range) =
            if for_program { (&mut self.next_program, PROGRAM_PIDS) } else { (&mut self.next_other, OTHER_PIDS) };
        self.last_pid.write_all_at((*next - 1).to_string().as_bytes(), 0)?;
        *next = if *next + 1 == range.end { range.start } else { *next + 1 };
        Ok(())
    }
}
