//! What to run, and what it should see.
//!
//! Paths are `OsString`s because serde refuses a `PathBuf` that is not UTF-8.

use std::ffi::OsString;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Launcher;

/// Tells the driver of isolated cases where to begin.
pub const FIRST_CASE_VARIABLE: &str = "UNMOVED_FIRST_CASE";

#[derive(Debug, Serialize, Deserialize)]
pub struct Spec {
    /// Argument lists that run first, in order. What they do stays in place and is not recorded.
    pub setup: Vec<Vec<String>>,
    pub command: Vec<String>,
    pub folder: OsString,
    pub stdin: Option<OsString>,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    /// The user's code and data. Its files follow the virtual clock, and reading them is reported.
    pub tree: OsString,
    /// Folders that must be writable, or visible although they lie in a temp folder.
    pub shown: Vec<OsString>,
    /// What to see at these absolute paths in place of what is on disk.
    pub laid: Vec<(OsString, Laid)>,
    /// Names of folders in the tree that hold installed packages, whose files keep their real times.
    pub toolchain_folders: Vec<String>,
    /// Changes to a path that contains one of these are not recorded.
    pub caches: Vec<String>,
    pub launchers: Vec<Launcher>,
    /// The file, one of those laid, through which probes speak.
    pub channel: OsString,
    /// The isolated cases that the command is the driver of. It is started again for the rest while no file changed.
    pub cases: Range<usize>,
    /// Where the wall clock starts, as the time since the Unix epoch.
    pub clock: Duration,
    pub seed: u64,
    pub limits: Limits,
}

/// What a run sees at a path in place of what is on disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Laid {
    File {
        #[serde(with = "serde_bytes")]
        content: Vec<u8>,
        executable: bool,
    },
    Symlink(OsString),
    /// Hides a file or a whole folder.
    Absent,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Real time for each command, and each case.
    pub time: Duration,
    /// Lines of output and other acts, not counting writes to files.
    pub events: u64,
    pub output_bytes: u64,
    pub written_bytes: u64,
}
