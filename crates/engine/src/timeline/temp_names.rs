//! Finds names that were made up from randomness, the pid or the time, and gives each a stable placeholder.
//!
//! Only a name that the run created can be one, and only if it is gone by the end or was created the way `mkstemp`
//! does it. Among those, the name's shape decides, so that a fixed `job.lock` or `index.json.new` stays.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use aho_corasick::AhoCorasick;
use unmoved_sandbox::{FileChange, PROGRAM_PIDS};

use super::drafts::{Draft, Sited, last_effect};

const TEMP_WORDS: [&str; 9] = ["tmp", "temp", "part", "new", "swp", "scratch", "stage", "draft", "work"];
const TEMP_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
/// Python writes this to a file in the temp folder to see whether it can.
const PYTHON_TRIAL: &[u8] = b"blat";

#[derive(Default)]
pub struct TempNames {
    /// By file name.
    pub placeholders: HashMap<Vec<u8>, String>,
}

struct Creation<'a> {
    path: &'a Path,
    private: bool,
    born: usize,
    /// When the name was deleted, or renamed to another.
    gone: Option<usize>,
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().map_or(&[], OsStr::as_encoded_bytes)
}

pub fn is_lock(path: &Path) -> bool {
    let name = String::from_utf8_lossy(name_of(path)).to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).any(|word| ["lock", "lck", "pid", "lockfile"].contains(&word))
}

pub fn find<'a>(drafts: impl Iterator<Item = &'a Draft>) -> TempNames {
    let creations = creations(drafts);
    let (candidates, others): (Vec<_>, Vec<_>) = creations.iter().partition(|creation| creation.looks_made_up());
    if candidates.is_empty() {
        return TempNames::default();
    }
    // A name that lives on in a result, as `x.csv` does in `x.csv.gz`, is data.
    let names =
        AhoCorasick::new(candidates.iter().map(|creation| name_of(creation.path))).expect("file names are short");
    let results = others.iter().filter(|creation| creation.gone.is_none());
    let lasting: HashSet<usize> = results
        .flat_map(|result| names.find_overlapping_iter(name_of(result.path)))
        .map(|found| found.pattern().as_usize())
        .collect();

    // Numbers only tell apart the temp files that one folder holds at once, so one more shifts no later one.
    let mut placeholders = HashMap::new();
    let mut folders: HashMap<Option<&Path>, Numbers> = HashMap::new();
    for (_, creation) in candidates.iter().enumerate().filter(|(index, c)| c.private || !lasting.contains(index)) {
        placeholders.entry(name_of(creation.path).to_vec()).or_insert_with(|| {
            let placeholder = match folders.entry(creation.path.parent()).or_default().take(creation) {
                1 => "<tmp>".to_owned(),
                number => format!("<tmp {number}>"),
            };
            creation
                .fixed_parts()
                .map_or(placeholder.clone(), |(prefix, suffix)| format!("{prefix}{placeholder}{suffix}"))
        });
    }
    TempNames { placeholders }
}

#[derive(Default)]
struct Numbers {
    free: BTreeSet<usize>,
    /// When each number that is in use becomes free.
    in_use: BTreeSet<(usize, usize)>,
}

impl Numbers {
    fn take(&mut self, creation: &Creation) -> usize {
        while self.in_use.first().is_some_and(|(until, _)| *until <= creation.born) {
            self.free.extend(self.in_use.pop_first().map(|(_, number)| number));
        }
        let number = self.free.pop_first().unwrap_or(self.in_use.len() + 1);
        self.in_use.insert((creation.gone.unwrap_or(usize::MAX), number));
        number
    }
}

fn creations<'a>(drafts: impl Iterator<Item = &'a Draft>) -> Vec<Creation<'a>> {
    let mut creations: Vec<Creation> = Vec::new();
    let mut living: HashMap<&Path, usize> = HashMap::new();
    for (now, draft) in drafts.enumerate() {
        let (ended, born) = match draft {
            Draft::Write(write) if write.created => (None, Some((&write.path, write.private))),
            Draft::File { path, change } => match change {
                FileChange::MadeFolder { mode } => (None, Some((path, *mode == 0o700))),
                FileChange::MadeNode { .. } | FileChange::LinkedTo(_) | FileChange::SymlinkedTo(_) => {
                    (None, Some((path, false)))
                }
                FileChange::RenamedFrom(from) => (Some(Path::new(from)), Some((path, false))),
                FileChange::Deleted => (Some(path.as_path()), None),
                _ => continue,
            },
            _ => continue,
        };
        if let Some(index) = ended.and_then(|path| living.remove(path)) {
            creations[index].gone = Some(now);
        }
        if let Some((path, private)) = born {
            living.insert(path, creations.len());
            creations.push(Creation { path, private, born: now, gone: None });
        }
    }
    creations
}

impl Creation<'_> {
    fn is_in_temp_folder(&self) -> bool {
        TEMP_FOLDERS.iter().any(|folder| self.path.parent() == Some(folder.as_ref()))
    }

    /// What stands before and after the random part of a name that stays where others will look, as in a spool folder.
    fn fixed_parts(&self) -> Option<(&str, &str)> {
        let name = self.path.file_name()?.to_str().filter(|_| self.gone.is_none() && !self.is_in_temp_folder())?;
        let runs = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let random =
            runs.filter(|run| run.len() >= 6).max_by_key(|run| (!reads_as_word(run, 3), changes_of_class(run)))?;
        name.rsplit_once(random)
    }
    fn looks_made_up(&self) -> bool {
        if !self.private && self.gone.is_none() {
            return false;
        }
        let name = String::from_utf8_lossy(name_of(self.path));
        let tokens = || name.split(|c: char| !c.is_ascii_alphanumeric());
        let numbers = || name.split(|c: char| !c.is_ascii_digit());
        let has_digits = |count: usize| numbers().any(|number| number.len() >= count);
        let has_pid = numbers().any(|number| number.parse().is_ok_and(|pid| PROGRAM_PIDS.contains(&pid)));
        let scrambled = tokens().any(|token| token.len() >= 6 && changes_of_class(token) >= 3);
        let unreadable = tokens().any(|token| token.len() >= 6 && !reads_as_word(token, 5));
        // Python's random part may hold underscores.
        let mut runs = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let not_plain_words =
            runs.any(|run| run.len() >= 6 && !(run.chars().all(char::is_alphabetic) && reads_as_word(run, 3)));
        let in_temp_folder = self.is_in_temp_folder();
        let says_temp = in_temp_folder || TEMP_WORDS.iter().any(|word| name.to_lowercase().contains(word));

        match (self.private, self.gone.is_some()) {
            (true, true) if is_lock(self.path) => has_pid || scrambled,
            (true, true) => not_plain_words || has_pid || (name.starts_with("tmp") && name.len() >= 9),
            (true, false) => {
                scrambled
                    || (unreadable && !has_digits(4))
                    || (says_temp && (has_digits(9) || (in_temp_folder && not_plain_words && !has_digits(4))))
            }
            (false, _) if is_lock(self.path) => false,
            (false, _) => has_pid || scrambled || has_digits(9) || (says_temp && (unreadable || has_digits(3))),
        }
    }
}

/// How often the token goes between letters and digits, or into capitals other than to begin a word.
fn changes_of_class(token: &str) -> usize {
    let changes = token.as_bytes().windows(2).filter(|pair| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    });
    changes.count()
}

/// Letters in one case or with a first capital, that could be said aloud, and perhaps a small number after them.
fn reads_as_word(token: &str, most_consonants: usize) -> bool {
    let letters = token.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut rest = letters.chars().skip(1);
    let one_case = letters.chars().all(|c| c.is_ascii_uppercase()) || rest.all(|c| c.is_ascii_lowercase());
    let has_inner_digit = letters.contains(|c: char| c.is_ascii_digit());
    let lower = letters.to_ascii_lowercase();
    let has_rare_letters = lower.matches(['q', 'x', 'z', 'j']).count() > 1;
    let pronounceable = !has_rare_letters
        && lower.split(['a', 'e', 'i', 'o', 'u', 'y']).all(|consonants| consonants.len() <= most_consonants);
    one_case && !has_inner_digit && pronounceable && token.len() - letters.len() <= 2
}

impl TempNames {
    /// Drops what nobody could have seen of a temp file.
    pub fn simplify(&self, drafts: Vec<Sited>) -> Vec<Sited> {
        let mut kept: Vec<Sited> = Vec::with_capacity(drafts.len());
        for (draft, site) in drafts {
            if let Draft::File { path, change } = &draft
                && let Some((index, Draft::Write(write))) = last_effect(&mut kept)
                && write.path == *path
                && write.created
            {
                let is_temp = self.placeholders.contains_key(name_of(path));
                match change {
                    FileChange::Mode(mode) if is_temp => write.set_mode(*mode),
                    FileChange::Deleted if write.bytes == PYTHON_TRIAL || (is_temp && write.bytes.is_empty()) => {
                        drop(kept.remove(index))
                    }
                    _ => kept.push((draft, site)),
                }
            } else {
                kept.push((draft, site));
            }
        }
        kept
    }
}
