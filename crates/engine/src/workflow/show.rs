//! `show`: a baseline, to read.

use std::path::{Path, PathBuf};

use unmoved_ledger::Ledger;

use crate::baseline::Baseline;
use crate::problem::Result;
use crate::project::Project;

#[derive(Debug)]
pub struct Shown {
    /// Relative to the project.
    pub path: PathBuf,
    /// Unsealed, where the private copy allows.
    pub ledger: Ledger,
}

pub fn show(folder: &Path, name: &str) -> Result<Shown> {
    let project = Project::open(folder)?;
    let baseline = Baseline::of(&project.root, &project.config.scenario(name)?.name);
    let mut ledger = baseline.load()?;
    ledger.unseal(&baseline.vault());
    Ok(Shown { path: baseline.shown_path(), ledger })
}
