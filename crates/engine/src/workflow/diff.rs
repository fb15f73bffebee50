//! `diff`: two ledger files, with no project around them.

use std::path::Path;

use unmoved_ledger::Rules;

use crate::baseline::{read_ledger, vault_beside};
use crate::parallel::both;
use crate::problem::{Problem, Result};
use crate::report::{Checked, Compared, Report};

pub fn diff(old_path: &Path, new_path: &Path) -> Result<Report> {
    let read = |path| read_ledger(path).map_err(Problem::cannot("read", path));
    let (old, new) = both(|| read(old_path), || read(new_path));
    let (mut old, mut new) = (old?, new?);
    let mut vault = vault_beside(old_path);
    vault.merge(vault_beside(new_path));
    // One may keep readable, for a tolerance's sake, what the other has sealed.
    vault.merge(old.seal());
    vault.merge(new.seal());
    let checked =
        Checked { name: new.header.scenario.clone(), outcome: Compared::new(old, new, Rules::default(), vault) };
    Ok(Report { scenarios: vec![checked], stale_allowances: Vec::new(), against: None })
}
