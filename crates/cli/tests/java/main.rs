//! The Java probe, through the real binary, a real JDK, and Debian's Maven repository.

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod commands;
mod maven;

use std::fs;
use std::path::Path;

use support::Project;

const LIBRARIES: &str =
    "/usr/share/java/slf4j-api.jar:/usr/share/java/slf4j-simple.jar:/usr/share/java/sqlite-jdbc.jar";

/// A copy of a folder in `projects`.
fn copy_of(name: &str) -> Project {
    fn copy(folder: &Path, root: &Path, project: &Project) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                copy(&path, root, project);
            } else {
                project.write(path.strip_prefix(root).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
            }
        }
    }
    let project = Project::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/projects").join(name);
    copy(&root, &root, &project);
    project
}

#[track_caller]
fn replace(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{old:?} is not in {file}");
    project.write(file, text.replace(old, new));
}

/// The baseline of `job`: each case's name, then its events, indented.
fn ledger(project: &Project) -> String {
    let mut text = String::new();
    let mut case = String::new();
    for event in project.events("job") {
        let field = |name: &str| event[name].as_str().unwrap().to_owned();
        if field("case") != case {
            case = field("case");
            text += &format!("{case}\n");
        }
        text += &format!("  {} {} {}\n", field("kind"), field("target"), event["payload"]);
    }
    text
}

#[track_caller]
fn assert_ledger(project: &Project, expected: &str) {
    let found = ledger(project);
    assert!(found.trim() == expected.trim(), "the ledger is:\n{found}");
}
