//! Translates the times that the kernel stamps on files into virtual ones.
//!
//! A real stamp tells when in the run the file changed, and the history of the clock tells what it read then. So no
//! work is needed when a file is written, and folders and mapped files are covered too.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rustix::time::ClockId;

use super::{Nanos, PROJECT_FILE_AGE, real_time};

/// How a file that is older than the run is dated.
#[derive(Clone, Copy, PartialEq)]
pub enum Dating {
    /// It keeps its time, so that caches hold.
    Real,
    /// It is as old as every other file of the project.
    Frozen,
    /// It keeps its age, so that a build tool sees what is out of date.
    Aged,
}

/// Files that were written while the clock stood still have one time. A program that only compares times is shown
/// them nanoseconds apart, so that it finds the newer one as it would outside.
#[derive(Clone, Copy)]
pub enum TieBreak {
    None,
    /// The newest is at the clock's time, for a program that complains of times in the future.
    Earlier,
    /// The oldest is, for a program that prints the second.
    Later,
}

pub struct FileTimes {
    /// From each real time on, the virtual time beside it applies.
    history: Vec<(Nanos, Nanos)>,
    real_start: Nanos,
    start: Nanos,
    changed_since_move: bool,
    /// Times that a program set by hand, which are virtual already.
    explicit: HashSet<Nanos>,
    /// Times shown as `Aged`. A copy that preserves one must not carry it into the recorded command.
    aged: HashSet<Nanos>,
    /// For each device and inode, how many writes came before its last.
    ranks: HashMap<(u64, u64), Nanos>,
    writes: Nanos,
}

impl FileTimes {
    pub fn new(start: Nanos) -> Self {
        let real_start = real_time(ClockId::RealtimeCoarse);
        let history = vec![(real_start, start)];
        Self {
            history,
            real_start,
            start,
            changed_since_move: false,
            explicit: HashSet::new(),
            aged: HashSet::new(),
            ranks: HashMap::new(),
            writes: 0,
        }
    }

    pub fn note_change(&mut self) {
        self.changed_since_move = true;
    }

    pub fn note_write(&mut self, file: &Metadata) {
        self.note_change();
        // A file that is the newest already keeps its rank, so the number of calls does not show.
        let rank = self.ranks.entry((file.dev(), file.ino())).or_insert(-1);
        if *rank != self.writes {
            self.writes += 1;
            *rank = self.writes;
        }
    }

    pub fn tie_break(&self, file: &Metadata, how: TieBreak) -> Nanos {
        match (self.ranks.get(&(file.dev(), file.ino())), how) {
            (None, _) | (_, TieBreak::None) => 0,
            (Some(rank), TieBreak::Earlier) => rank - self.writes,
            (Some(rank), TieBreak::Later) => *rank,
        }
    }

    pub fn note_explicit(&mut self, time: Nanos) {
        self.explicit.insert(time);
    }

    pub(super) fn clock_moved_to(&mut self, time: Nanos) {
        let mut boundary = real_time(ClockId::RealtimeCoarse);
        if std::mem::take(&mut self.changed_since_move) {
            // Stamps may lag by a timer tick. Wait it out, so that each one falls clearly before or after.
            let latest_stamp = real_time(ClockId::Realtime);
            while boundary <= latest_stamp {
                std::thread::sleep(Duration::from_micros(250));
                boundary = real_time(ClockId::RealtimeCoarse);
            }
        }
        match self.history.last_mut() {
            Some(last) if last.0 == boundary => last.1 = time,
            _ => self.history.push((boundary, time)),
        }
    }

    pub fn is_explicit(&self, stamp: Nanos) -> bool {
        self.explicit.contains(&stamp)
    }

    pub fn is_from_this_run(&self, stamp: Nanos) -> bool {
        stamp >= self.real_start && stamp <= real_time(ClockId::Realtime)
    }

    pub fn project_time(&self) -> Nanos {
        self.start - PROJECT_FILE_AGE.as_nanos() as Nanos
    }

    /// The time to show for a real stamp, unless that is the stamp itself.
    pub fn translate(&mut self, stamp: Nanos, dating: Dating) -> Option<Nanos> {
        if self.is_explicit(stamp) {
            return Some(if dating != Dating::Aged && self.aged.contains(&stamp) {
                self.project_time()
            } else {
                stamp
            });
        }
        if self.is_from_this_run(stamp) {
            return Some(self.history[self.history.partition_point(|(from, _)| *from <= stamp) - 1].1);
        }
        match dating {
            Dating::Real => None,
            Dating::Frozen => Some(self.project_time()),
            Dating::Aged => {
                let time = (self.project_time() - (self.real_start - stamp).max(0)).max(0);
                self.aged.insert(time);
                Some(time)
            }
        }
    }
}
