//! What the tracer reports. Only calls that succeeded appear, with absolute paths whose links are resolved.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub pid: i32,
    pub thread: i32,
    pub act: Act,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Forked {
        child: i32,
    },
    /// A program began. Launchers, `sh -c` and a script's interpreter are not programs.
    Started {
        program: OsString,
        /// Without the program's own name.
        arguments: Vec<OsString>,
        folder: OsString,
    },
    Printed {
        stream: Stream,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    File {
        path: OsString,
        change: FileChange,
    },
    /// The command, or another of the project's own programs, asked the kernel for a plain sleep.
    Slept(Duration),
    /// One line from a probe.
    Said(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The command has ended. The driver of isolated cases may be started again.
    Ended(Exit),
    /// The process outlived the command, and was ended.
    LeftRunning {
        program: OsString,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
    Syslog,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileChange {
    Opened(Opening),
    /// Opened for writing, and left as it was.
    Reopened,
    Wrote {
        offset: u64,
        /// The write began at or past the end of the file.
        at_end: bool,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    Resized(u64),
    Synced,
    Locked {
        shared: bool,
    },
    MadeFolder {
        mode: u32,
    },
    MadeNode {
        mode: u32,
    },
    Deleted,
    RenamedFrom(OsString),
    ExchangedWith(OsString),
    LinkedTo(OsString),
    SymlinkedTo(OsString),
    Mode(u32),
    Owner {
        user: u32,
        group: u32,
    },
    /// The modification time became this many nanoseconds after the Unix epoch.
    Touched(i64),
    Attribute {
        name: OsString,
        value: Option<Vec<u8>>,
    },
}

/// An open that created or emptied a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// The mode, if the file is new.
    pub created: Option<u32>,
    /// Opened to append, and not emptied.
    pub appending: bool,
    pub exclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Status(i32),
    Signal(i32),
    /// An isolated case used up its time.
    TimedOut,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ending {
    /// The first isolated case that has not begun.
    pub next_case: usize,
    /// The files of the tree that were opened or run, by `setup` too.
    pub opened: Vec<OsString>,
    /// The clock was moved by the passing of real time, because the program would have hung otherwise.
    pub clock_forced: bool,
}
