//! Running git so that it leaves the repository as it is.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::problem::{Problem, Result};

/// Each of these would have git start a program of the user's, or write beside the real index.
const QUIET_SETTINGS: [&str; 4] =
    ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.untrackedCache=keep"];

pub(super) struct Git {
    folder: PathBuf,
    index: Option<PathBuf>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), index: None }
    }

    pub fn with_index(&self, index: PathBuf) -> Self {
        Self { folder: self.folder.clone(), index: Some(index) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn output(&self, args: &[&str]) -> Result<Vec<u8>> {
        self.filter(args, &[])
    }

    pub fn filter(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env("GIT_OPTIONAL_LOCKS", "0");
        command.args(QUIET_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index).args(["-c", "core.sparseCheckout=false"]);
        }
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let finished = command.spawn().and_then(|mut child| {
            let mut stdin = child.stdin.take().expect("stdin is piped");
            std::thread::scope(|scope| {
                // A git that stops reading has failed, and its status says so.
                scope.spawn(move || stdin.write_all(input));
                child.wait_with_output()
            })
        });
        let finished = finished.map_err(|error| Problem::new(format!("cannot run git: {error}")))?;
        if !finished.status.success() {
            let complaint = String::from_utf8_lossy(&finished.stderr);
            return Err(Problem::new(format!("git {} failed: {}", args[0], complaint.trim())));
        }
        Ok(finished.stdout)
    }
}

/// Such as "git version 2.47.3".
pub(crate) fn version(folder: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&Git::at(folder).output(&["version"])?).trim().to_owned())
}

pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
