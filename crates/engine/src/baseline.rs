//! Where a scenario's baseline is kept: `.unmoved/NAME/ledger.jsonl`, with its vault in `private/` beside it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use unmoved_ledger::{Ledger, ReadError, Vault};

use crate::problem::{Problem, Result};
use crate::project::{Lock, STORE};

const LEDGER: &str = "ledger.jsonl";
const PRIVATE: &str = "private";
const VAULT: &str = "vault.jsonl";

pub(crate) struct Baseline<'a> {
    name: &'a str,
    path: PathBuf,
}

impl<'a> Baseline<'a> {
    pub fn of(root: &Path, name: &'a str) -> Self {
        Self { name, path: root.join(STORE).join(name).join(LEDGER) }
    }

    /// Relative to the project.
    pub fn shown_path(&self) -> PathBuf {
        Path::new(STORE).join(self.name).join(LEDGER)
    }

    pub fn exists(&self) -> bool {
        self.path.symlink_metadata().is_ok()
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.path.metadata().map_err(Problem::cannot("read", &self.path))?.len())
    }

    pub fn read(&self) -> Result<Ledger, ReadError> {
        let mut ledger = read_ledger(&self.path)?;
        // The folder names the scenario, so renaming both is all that a rename takes.
        ledger.header.scenario = self.name.to_owned();
        Ok(ledger)
    }

    pub fn load(&self) -> Result<Ledger> {
        self.read().map_err(|error| self.explain(error))
    }

    pub fn explain(&self, error: ReadError) -> Problem {
        let (name, path) = (self.name, self.shown_path());
        let replace = format!("or replace it with `unmoved accept {name} --reason TEXT`");
        let fix = match &error {
            ReadError::Io(_) if !self.exists() => {
                return Problem::new(format!("there is no baseline at {}", path.display()))
                    .fix(format!("restore it from git, or run `unmoved record {name}` on the code as it was"));
            }
            ReadError::Io(_) => return Problem::cannot("read", &path)(error),
            ReadError::NewerFormat { .. } => "upgrade unmoved".to_owned(),
            ReadError::MergeConflict { .. } => {
                format!("take one side with `git checkout --ours` or `--theirs`, {replace}")
            }
            _ => format!("restore it from git, {replace}"),
        };
        Problem::cannot("read", &path)(error).fix(fix)
    }

    pub fn vault(&self) -> Vault {
        vault_beside(&self.path)
    }

    /// The ledger goes last: once it is there, the baseline is whole.
    pub fn save(&self, lock: &Lock, ledger: &Ledger, vault: &Vault) -> Result<()> {
        let folder = self.path.parent().expect("a ledger is in a folder");
        fs::create_dir_all(folder).map_err(Problem::cannot("make", folder))?;
        let private = folder.join(PRIVATE);
        if !vault.is_empty() || private.exists() {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&private)
                .map_err(Problem::cannot("make", &private))?;
            lock.write(&private.join(".gitignore"), |file| file.write_all(b"*\n"))?;
            lock.write(&private.join(VAULT), |file| vault.write(file))?;
        }
        lock.write(&self.path, |file| ledger.write(file))
    }
}

/// The names under which the project holds a baseline.
pub(crate) fn recorded_names(root: &Path) -> Vec<String> {
    let entries = root.join(STORE).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| Baseline::of(root, name).exists());
    names.sort();
    names
}

pub(crate) fn read_ledger(path: &Path) -> Result<Ledger, ReadError> {
    Ledger::read(buffered(path)?)
}

/// A clone has no vault, so one that is missing or damaged only means that less can be explained.
pub(crate) fn vault_beside(ledger: &Path) -> Vault {
    let file = buffered(&ledger.with_file_name(PRIVATE).join(VAULT));
    file.ok().and_then(|file| Vault::read(file).ok()).unwrap_or_default()
}

fn buffered(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(path)?))
}
