//! The folder that holds unmoved.toml.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::config::{Config, FILE};
use crate::problem::{Problem, Result};
use crate::run::Command;

/// Holds the baselines.
pub(crate) const STORE: &str = ".unmoved";

#[derive(Debug)]
pub(crate) struct Project {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub config: Config,
}

impl Project {
    /// The project that `folder` is in.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::at(find_root(folder).ok_or_else(|| {
            Problem::new(format!("there is no {FILE} in {} or above it", folder.display())).fix(
                "start with `unmoved record NAME -- COMMAND`, or use `unmoved check --against REV -- COMMAND`, \
                 which needs no files",
            )
        })?)
    }

    /// A missing unmoved.toml counts as an empty one.
    pub fn at(root: &Path) -> Result<Self> {
        Ok(Self { config: Config::parse(&read_config(root)?)?, root: root.to_owned() })
    }
}

/// The nearest folder with an unmoved.toml. One outside the git repository belongs to some other project.
pub(crate) fn find_root(folder: &Path) -> Option<&Path> {
    let has = |folder: &Path, name| folder.join(name).symlink_metadata().is_ok();
    folder.ancestors().find(|folder| has(folder, FILE) || has(folder, ".git")).filter(|folder| has(folder, FILE))
}

pub(crate) fn is_own_file(path: &Path) -> bool {
    path.iter().any(|part| part == STORE || part == FILE)
}

pub(crate) fn read_config(root: &Path) -> Result<String> {
    let path = root.join(FILE);
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(String::new()),
        text => text.map_err(Problem::cannot("read", &path)),
    }
}

/// The right to write a project's files. It makes "look, then write" one step among unmoved's processes.
pub(crate) struct Lock {
    root: PathBuf,
    /// Locking the folder itself leaves no file behind, and the kernel lets go when the process dies.
    _folder: File,
}

impl Lock {
    pub fn take(root: &Path) -> Result<Self> {
        let folder = File::open(root).and_then(|folder| folder.lock().map(|()| folder));
        Ok(Self { _folder: folder.map_err(Problem::cannot("lock", root))?, root: root.to_owned() })
    }

    /// The file has no name until it is whole, so a kill leaves nothing of it.
    pub fn write(&self, path: &Path, fill: impl FnOnce(&mut AtomicWriteFile) -> io::Result<()>) -> Result<()> {
        let write = || {
            let mut file = AtomicWriteFile::open(path)?;
            fill(&mut file)?;
            file.commit()
        };
        write().map_err(Problem::cannot("write", path))
    }

    pub fn write_config(&self, text: &str) -> Result<()> {
        let path = self.root.join(FILE);
        // Through a link, not over it.
        self.write(&path.canonicalize().unwrap_or(path), |file| file.write_all(text.as_bytes()))
    }
}

/// The command that the user typed in `folder`, as one that starts at `root`.
pub(crate) fn typed_command(words: &[String], folder: &Path, root: &Path) -> Result<Command> {
    let is_shell_syntax = |c: char| c.is_whitespace() || r#"|&;<>()$`\"'*?[#~="#.contains(c);
    let command = match words {
        _ if words.first().is_none_or(|word| word.trim().is_empty()) => {
            return Err(Problem::new("the command after `--` is empty"));
        }
        [line] if line.contains(is_shell_syntax) && !folder.join(line).is_file() => Command::Shell(line.clone()),
        _ => Command::Arguments(words.to_vec()),
    };
    let Some(below) = folder.strip_prefix(root).ok().filter(|_| folder != root) else { return Ok(command) };
    let below = below.to_str().ok_or_else(|| Problem::new("the current folder's name is not UTF-8"))?;
    let quoted = |word: &str| shlex::try_quote(word).expect("arguments and paths hold no NUL").into_owned();
    let below = quoted(&format!("./{below}"));
    Ok(Command::Shell(match command {
        Command::Shell(line) => format!("cd {below} || exit; {line}"),
        Command::Arguments(words) => {
            format!("cd {below} && {}", words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
        }
    }))
}
