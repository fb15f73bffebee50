//! A folder of our own that goes away when dropped.

use std::path::Path;

use tempfile::TempDir;

use crate::problem::{Problem, Result};

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let temp = std::env::temp_dir();
        let folder = temp.canonicalize().and_then(|temp| TempDir::with_prefix_in("unmoved-", temp));
        folder.map(Self).map_err(Problem::cannot("make a folder in", &temp))
    }

    /// Absolute, with links resolved.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
