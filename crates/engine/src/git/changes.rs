//! Which paths may differ between a commit and the working tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::command::{Git, path_from};
use crate::problem::{Problem, Result};
use crate::project::is_own_file;

const SUBMODULE: &str = "160000";

pub(super) struct Changes {
    /// The commit's files that are probably different now. Their bytes have the last word.
    pub suspects: BTreeMap<PathBuf, Suspect>,
    /// On disk and not in the commit: tracked, or untracked and not ignored.
    pub added: BTreeSet<PathBuf>,
    /// Every folder of the commit.
    pub folders: BTreeSet<PathBuf>,
}

pub(super) struct Suspect {
    /// A file or link still stands at this path.
    pub on_disk: bool,
    pub same_mode: bool,
}

impl Changes {
    pub fn since(git: &Git, commit: &str) -> Result<Self> {
        let (blobs, folders) = tree(git, commit)?;
        let mut candidates = unwatched(git)?;
        candidates.extend(flagged(git, commit)?);
        candidates.retain(|path, _| !is_own_file(path));

        let metadata = |path: &Path| git.folder().join(path).symlink_metadata().ok();
        let is_added = |path: &&PathBuf| !blobs.contains_key(*path) && metadata(path).is_some();
        let added: BTreeSet<_> = candidates.keys().filter(is_added).cloned().collect();

        let mut suspects = BTreeMap::new();
        let mut maybe_touched = Vec::new();
        for (path, same_mode) in candidates.into_iter().filter(|(path, _)| blobs.contains_key(path)) {
            // A folder that became a link would let the path resolve to some other file.
            let found = metadata(&path).filter(|_| !path.ancestors().any(|folder| added.contains(folder)));
            if same_mode && found.as_ref().is_some_and(|found| found.is_file()) {
                maybe_touched.push(path.clone());
            }
            let on_disk = found.is_some_and(|found| found.is_file() || found.is_symlink());
            suspects.insert(path, Suspect { on_disk, same_mode });
        }
        for (path, blob) in maybe_touched.iter().zip(hashes(git, &maybe_touched)?) {
            if blobs[path] == blob {
                suspects.remove(path);
            }
        }
        Ok(Self { suspects, added, folders })
    }
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The commit's files with their blob ids, and its folders.
fn tree(git: &Git, commit: &str) -> Result<(BTreeMap<PathBuf, String>, BTreeSet<PathBuf>)> {
    let (mut blobs, mut folders) = (BTreeMap::new(), BTreeSet::new());
    for record in records(&git.output(&["ls-tree", "-r", "-t", "-z", commit])?) {
        let tab = record.iter().position(|byte| *byte == b'\t').expect("ls-tree puts a tab before the path");
        let path = path_from(&record[tab + 1..]);
        if let Some((_, blob)) = String::from_utf8_lossy(&record[..tab]).split_once(" blob ") {
            blobs.insert(path, blob.to_owned());
        } else {
            folders.insert(path);
        }
    }
    Ok((blobs, folders))
}

/// Tracked paths that differ from the commit or were merely touched, and whether each kept its mode.
fn flagged(git: &Git, commit: &str) -> Result<BTreeMap<PathBuf, bool>> {
    let listing = git.output(&["diff-index", "-z", "--no-renames", "--ignore-submodules=untracked", commit, "--"])?;
    let mut paths = BTreeMap::new();
    let mut records = records(&listing);
    while let (Some(modes), Some(path)) = (records.next(), records.next()) {
        let (path, modes) = (path_from(path), String::from_utf8_lossy(modes));
        let (old_mode, new_mode) = (&modes[1..7], &modes[8..14]);
        if old_mode == SUBMODULE || new_mode == SUBMODULE {
            let cause = format!("the submodule {} changed, and its old files cannot be laid out", path.display());
            return Err(Problem::new(cause).fix("record a baseline on the old revision, and check against that"));
        }
        paths.insert(path, old_mode == new_mode);
    }
    Ok(paths)
}

/// Files on disk that `diff-index` does not look at: untracked, assume-unchanged and skip-worktree ones.
fn unwatched(git: &Git) -> Result<BTreeMap<PathBuf, bool>> {
    let listing = git.output(&["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"])?;
    let paths = records(&listing).filter(|record| record[0] != b'H').map(|record| path_from(&record[2..]));
    Ok(paths.filter(|path| git.folder().join(path).symlink_metadata().is_ok()).map(|path| (path, true)).collect())
}

/// The blob id that each file would get if it were committed, so line endings and clean filters count as git has them.
fn hashes(git: &Git, paths: &[PathBuf]) -> Result<Vec<String>> {
    // `--stdin-paths` has no `-z`, but takes C quoting, and octal escapes suit any name.
    let quoted = |path: &PathBuf| {
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        format!("\"{}\"\n", bytes.map(|byte| format!("\\{byte:03o}")).collect::<String>())
    };
    let listing =
        git.filter(&["hash-object", "--stdin-paths"], paths.iter().map(quoted).collect::<String>().as_bytes())?;
    Ok(String::from_utf8_lossy(&listing).lines().map(str::to_owned).collect())
}
