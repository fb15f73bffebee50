//! What the old side of `--against` sees.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::Project;

/// What `line` prints among the files of HEAD.
fn seen_in_head(project: &Project, line: &str) -> String {
    // The working tree has a marker, so the two sides always differ in `seen`, and the report holds the old one.
    project.write("marker", "");
    let line = format!("if [ -e marker ]; then echo new; else {line}; fi > seen 2>&1");
    let report = project.unmoved(&["check", "--against", "HEAD", "--format", "json", "--", &line]).exits(1).json();
    let mut deltas = report["scenarios"][0]["deltas"].as_array().unwrap().iter();
    let seen = deltas.find(|delta| delta["target"] == "seen" && delta["old"]["text"].is_string());
    seen.unwrap_or_else(|| panic!("{report:#}"))["old"]["text"].as_str().unwrap().to_owned()
}

const LIST: &str = r#"echo "$(find . -path ./.git -prune -o ! -name seen -print | sort | tr '\n' ' ')""#;

#[test]
fn deleted_files_are_back_added_ones_are_hidden_and_ignored_ones_stay() {
    let project = Project::new();
    project.write(".gitignore", "*.log\n__pycache__\n").write("old/gone", "").write("unstaged", "").commit();
    fs::remove_dir_all(project.path("old")).unwrap();
    project.git(&["rm", "-q", "--cached", "unstaged"]);
    project.write("staged", "").git(&["add", "staged"]);
    project.write("package/deep/a.py", "").write("package/__pycache__/a.pyc", "");
    project.write("mixed/new", "").write("mixed/kept.log", "");
    assert_eq!(seen_in_head(&project, LIST), ". ./.gitignore ./mixed ./mixed/kept.log ./old ./old/gone ./unstaged \n");
}

#[test]
fn files_folders_and_links_may_have_changed_places() {
    let project = Project::new();
    project.write("was_file", "1").write("was_folder/inner", "2").write("now_link/inner", "3").commit();
    fs::remove_file(project.path("was_file")).unwrap();
    fs::remove_dir_all(project.path("was_folder")).unwrap();
    fs::rename(project.path("now_link"), project.path("moved")).unwrap();
    symlink("moved", project.path("now_link")).unwrap();
    project.write("was_file/inner", "").write("was_folder", "");
    assert_eq!(seen_in_head(&project, r#"echo "$(cat was_file was_folder/inner now_link/inner)""#), "123\n");
}

#[test]
fn executable_bits_and_links_are_the_revisions() {
    let project = Project::new();
    project.write_executable("tool", "");
    symlink("first", project.path("current")).unwrap();
    project.commit();
    fs::remove_file(project.path("tool")).unwrap();
    fs::remove_file(project.path("current")).unwrap();
    symlink("second", project.path("current")).unwrap();
    project.write("tool", "");
    assert_eq!(seen_in_head(&project, r#"[ -x tool ] && echo "$(readlink current)""#), "first\n");
}

#[test]
fn line_endings_and_filters_are_applied_as_in_a_checkout() {
    let project = Project::new();
    project.commit().git(&["config", "filter.loud.smudge", "tr a-z A-Z"]);
    project.git(&["config", "filter.loud.clean", "tr A-Z a-z"]);
    project.write(".gitattributes", "*.csv eol=crlf\n*.loud filter=loud\n");
    project.write("edited.csv", "a\r\n").write("touched.csv", "b\n").write("word.loud", "HEY\n").commit();
    project.write("edited.csv", "z\r\n").write("touched.csv", "b\n").write("word.loud", "HO\n");
    assert_eq!(seen_in_head(&project, r#"echo "$(cat edited.csv touched.csv word.loud)""#), "a\r\nb\nHEY\n");
}

#[test]
fn an_edit_that_git_was_told_to_overlook_and_an_odd_name_still_count() {
    let project = Project::new();
    let odd = "\"caf\u{e9}\n*";
    project.write("quiet", "1").write(odd, "2").commit().git(&["update-index", "--assume-unchanged", "quiet"]);
    project.write("quiet", "8").write(odd, "9");
    assert_eq!(seen_in_head(&project, r#"echo "$(cat quiet ?caf*)""#), "12\n");
}
