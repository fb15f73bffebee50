//! Whether the two sides of `--against` really ran different code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::git::Revision;
use crate::problem::{Problem, Result, some_of};
use crate::report::Against;

const LOCKFILES: [&str; 20] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "bun.lockb",
    "deno.lock",
    "poetry.lock",
    "uv.lock",
    "pdm.lock",
    "Pipfile.lock",
    "pylock.toml",
    "requirements.txt",
    "Gemfile.lock",
    "composer.lock",
    "Cargo.lock",
    "go.sum",
    "gradle.lockfile",
    "packages.lock.json",
    "mix.lock",
];

/// Runtimes and launchers read these on every start, whichever code they then run.
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "pom.xml", "composer.json"];

const PROSE_EXTENSIONS: [&str; 5] = ["md", "markdown", "mdx", "rst", "adoc"];
const PROSE_NAMES: [&str; 9] =
    ["README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGES", "CONTRIBUTING"];
const PROSE_FOLDERS: [&str; 3] = ["docs", "doc", ".github"];
const HOUSEKEEPING: [&str; 4] = [".gitignore", ".gitattributes", ".editorconfig", ".mailmap"];

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|name| names.iter().any(|known| name == *known))
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let is_prose = PROSE_EXTENSIONS.contains(&extension.to_lowercase().as_str())
        || extension == "txt" && PROSE_NAMES.iter().any(|known| stem.starts_with(known))
        || PROSE_FOLDERS.iter().any(|folder| path.starts_with(folder));
    !is_prose && !is_named(path, &HOUSEKEEPING)
}

/// Installed dependencies are not in git, so both sides get today's. A lockfile elsewhere in a large repository counts
/// only if a run opened something in its folder.
pub(super) fn require_same_dependencies(
    name: &str,
    old: &Revision,
    project: &Path,
    opened: &BTreeSet<PathBuf>,
) -> Result<()> {
    let is_in_use = |lockfile: &&PathBuf| {
        let folder = old.layer.root.join(lockfile.parent().expect("a file is in a folder"));
        project.starts_with(&folder)
            || folder.starts_with(project)
            || opened.iter().any(|file| file.starts_with(&folder))
    };
    let lockfiles: Vec<_> = old.changed.iter().filter(|path| is_named(path, &LOCKFILES)).filter(is_in_use).collect();
    if lockfiles.is_empty() {
        return Ok(());
    }
    let lockfiles = some_of(lockfiles.iter().map(|path| path.display()));
    Err(Problem::new(format!(
        "{lockfiles} changed since {name}, but one set of installed dependencies serves both sides"
    ))
    .fix(format!("`unmoved record` on {name} with its own dependencies, then upgrade and `unmoved check`")))
}

/// Whatever a run opened is source to that run, even a Markdown file.
pub(super) fn survey(name: &str, old: &Revision, opened: &BTreeSet<PathBuf>) -> Against {
    let was_opened = |path: &PathBuf| {
        let path = old.layer.root.join(path);
        // Opening through a link is seen as opening the file that it leads to.
        let real = path.canonicalize().ok().filter(|_| path.is_symlink());
        opened.contains(&path) || real.is_some_and(|real| opened.iter().any(|file| file.starts_with(&real)))
    };
    let (opened, mut unopened): (Vec<_>, Vec<_>) = old.changed.iter().cloned().partition(was_opened);
    unopened.retain(|path| is_source(path));
    Against { revision: name.to_owned(), commit: old.commit.clone(), opened, unopened }
}

pub(super) fn require_changes_opened(against: &Against) -> Result<()> {
    let is_evidence = |path: &PathBuf| is_source(path) && !is_named(path, &MANIFESTS);
    if against.unopened.is_empty() || against.opened.iter().any(is_evidence) {
        return Ok(());
    }
    let (name, files) = (&against.revision, some_of(against.unopened.iter().map(|path| path.display())));
    Err(Problem::new(format!(
        "no run opened any source that changed since {name}, so both sides ran the same code: {files}"
    ))
    .fix("if the command runs something built from it, build that in `setup`; else use a command that reaches it"))
}
