//! Names paths so that a baseline holds in another checkout and for another user.

use std::path::{Path, PathBuf};

pub struct Places {
    project: PathBuf,
    /// The repository, which is the project or a folder above it.
    tree: PathBuf,
    home: Option<PathBuf>,
}

impl Places {
    pub fn new(project: PathBuf, tree: PathBuf, home: Option<PathBuf>) -> Self {
        // A container's user often has one of these for a home, and they keep their own names.
        let home =
            home.filter(|home| home.is_absolute() && !["/", "/tmp"].iter().any(|common| home == Path::new(common)));
        Self { project, tree, home }
    }

    pub fn is_project(&self, folder: &Path) -> bool {
        folder == self.project
    }

    pub fn in_project<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let inside = path.strip_prefix(&self.project).ok()?;
        Some(if inside.as_os_str().is_empty() { ".".as_ref() } else { inside })
    }

    /// Relative to the project or to `~`, else absolute.
    pub fn target(&self, path: &Path) -> PathBuf {
        let in_home = self.home.as_ref().and_then(|home| Some((path.strip_prefix(home).ok()?, home)));
        let mut folders = self.project.ancestors().take_while(|folder| folder.starts_with(&self.tree)).enumerate();
        let in_tree = folders.find_map(|(up, folder)| Some((up, path.strip_prefix(folder).ok()?)));
        match (in_tree, in_home) {
            // A home inside the project, as some CI systems have, is still the home.
            (_, Some((inside, home)))
                if in_tree.is_none() || (home.starts_with(&self.tree) && !self.project.starts_with(home)) =>
            {
                Path::new("~").join(inside)
            }
            (Some((0, inside)), _) if inside.as_os_str().is_empty() => ".".into(),
            (Some((up, inside)), _) => Path::new(&"../".repeat(up)).join(inside),
            _ => path.into(),
        }
    }

    /// What stands for each of the folders where text mentions it. Of two that are the same, the first applies.
    pub fn mentions(&self) -> impl Iterator<Item = (&[u8], &str)> {
        [(Some(&self.project), "<project>"), (Some(&self.tree), "<repository>"), (self.home.as_ref(), "~")]
            .into_iter()
            .filter_map(|(path, name)| {
                Some((path.filter(|path| path.parent().is_some())?.as_os_str().as_encoded_bytes(), name))
            })
    }
}
