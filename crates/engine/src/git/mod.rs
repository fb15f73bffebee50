//! A git revision, as files to lay over the working tree.
//!
//! Only plumbing commands are used. `git diff` and `git status` refresh the index, which is not ours to write.

mod changes;
mod command;
mod hiding;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use self::changes::Changes;
use self::command::{Git, path_from};
use crate::problem::{Problem, Result};
use crate::run::{Laid, Layer};
use crate::scratch::Scratch;

pub(crate) use self::command::version;

#[derive(Debug)]
pub(crate) struct Revision {
    pub commit: String,
    pub layer: Layer,
    /// Files that the working tree has and the revision lacks, relative to the layer's root.
    pub added: BTreeSet<PathBuf>,
    /// Files that were added, edited or deleted since.
    pub changed: BTreeSet<PathBuf>,
}

impl Revision {
    /// Reads `name` from the repository that holds `folder`.
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let top = Git::at(folder).output(&["rev-parse", "--show-toplevel"]).map_err(|problem| {
            problem.fix("--against needs git, and a repository that holds the code; `unmoved record` needs neither")
        })?;
        let root = path_from(top.strip_suffix(b"\n").unwrap_or(&top));
        let root = root.canonicalize().map_err(Problem::cannot("find", &root))?;
        let git = Git::at(&root);
        let commit = git.output(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| {
            Problem::new(format!("git knows no commit called `{name}`"))
                .fix("name a branch, tag or commit; a shallow clone, as in CI, has to fetch it first")
        })?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();

        let changes = Changes::since(&git, &commit)?;
        let mut files = check_out(&git, &commit, &changes)?;
        let changed = files.keys().chain(&changes.added).cloned().collect();
        let hidden = hiding::paths_to_hide(&root, &changes, &files);
        if hidden.iter().any(|path| folder.starts_with(root.join(path))) {
            return Err(Problem::new(format!("the folder {} does not exist in {name}", folder.display()))
                .fix("name a revision that has it"));
        }
        files.extend(hidden.into_iter().map(|path| (path, Laid::Absent)));
        Ok(Self { commit, layer: Layer { root, files }, added: changes.added, changed })
    }
}

/// The revision's side of each file that differs, exactly as a checkout would write it.
///
/// `cat-file --batch --filters` would spare the scratch folder, but it announces each file's size before filtering,
/// so its output cannot be split, and it reads today's attributes instead of the revision's.
fn check_out(git: &Git, commit: &str, changes: &Changes) -> Result<BTreeMap<PathBuf, Laid>> {
    let mut files = BTreeMap::new();
    if changes.suspects.is_empty() {
        return Ok(files);
    }
    let scratch = Scratch::new()?;
    let tree = scratch.path().join("tree");
    let apart = git.with_index(scratch.path().join("index"));
    apart.output(&["read-tree", "--no-recurse-submodules", commit])?;
    let paths = changes.suspects.keys().flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\0"]);
    let prefix = format!("--prefix={}/", tree.display());
    apart.filter(&["checkout-index", "-z", "--stdin", &prefix], &paths.collect::<Vec<_>>().concat())?;

    for (path, suspect) in &changes.suspects {
        let mut old = read(&tree.join(path)).map_err(Problem::cannot("check out", path))?;
        let new = if suspect.on_disk { read(&git.folder().join(path)).ok() } else { None };
        let same = match (&mut old, new) {
            (Laid::File { content, executable }, Some(Laid::File { content: now, executable: runs_now })) => {
                // Under `core.fileMode = false` the bit on disk is not git's, and serves both sides.
                if suspect.same_mode {
                    *executable = runs_now;
                }
                *content == now && *executable == runs_now
            }
            (Laid::Symlink(target), Some(Laid::Symlink(now))) => *target == now,
            _ => false,
        };
        if !same {
            files.insert(path.clone(), old);
        }
    }
    Ok(files)
}

fn read(path: &Path) -> std::io::Result<Laid> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_symlink() {
        return fs::read_link(path).map(|target| Laid::Symlink(target.into()));
    }
    Ok(Laid::File { content: fs::read(path)?, executable: metadata.permissions().mode() & 0o100 != 0 })
}
