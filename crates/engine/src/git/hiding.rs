//! What to hide so that the old code does not find the files added since.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::changes::Changes;
use crate::project::is_own_file;
use crate::run::Laid;

/// Each added file, or the highest new folder above it that holds nothing else.
///
/// An emptied folder is not enough: Python would import it as a package, in place of the module that it replaced.
pub(super) fn paths_to_hide(root: &Path, changes: &Changes, laid: &BTreeMap<PathBuf, Laid>) -> BTreeSet<PathBuf> {
    let mut survey = Survey { root, added: &changes.added, known: HashMap::new() };
    let mut hidden = BTreeSet::new();
    // A file of the revision that stands where a folder is now already covers that folder.
    for file in changes.added.iter().filter(|file| !file.ancestors().any(|path| laid.contains_key(path))) {
        let is_new = |folder: &&Path| !folder.as_os_str().is_empty() && !changes.folders.contains(*folder);
        let folders = file.ancestors().skip(1).take_while(is_new);
        let highest = folders.take_while(|folder| survey.holds_only_additions(folder)).last();
        hidden.insert(highest.unwrap_or(file).components().collect());
    }
    hidden
}

struct Survey<'a> {
    root: &'a Path,
    added: &'a BTreeSet<PathBuf>,
    known: HashMap<PathBuf, bool>,
}

impl Survey<'_> {
    fn holds_only_additions(&mut self, folder: &Path) -> bool {
        if let Some(answer) = self.known.get(folder) {
            return *answer;
        }
        let answer = self.root.join(folder).read_dir().is_ok_and(|entries| {
            entries.flatten().all(|entry| {
                let path = folder.join(entry.file_name());
                self.added.contains(&path)
                    || entry.file_name() == "__pycache__"
                    || is_own_file(&path)
                    || entry.file_type().is_ok_and(|kind| kind.is_dir()) && self.holds_only_additions(&path)
            })
        });
        self.known.insert(folder.to_owned(), answer);
        answer
    }
}
