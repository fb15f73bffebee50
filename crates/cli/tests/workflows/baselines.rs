use std::fs;
use std::process::Stdio;
use std::time::Instant;

use crate::support::{Finished, Project};

const LEDGER: &str = ".unmoved/job/ledger.jsonl";

#[test]
fn a_lost_baseline_is_an_error_and_is_not_made_again() {
    let project = Project::recorded("echo hello");
    fs::remove_dir_all(project.path(".unmoved")).unwrap();
    project.unmoved(&["check"]).exits(2).says("there is no baseline").says("unmoved record job");
    project.unmoved(&["check", "nothing"]).exits(2);
    assert!(!project.has(".unmoved"));
}

#[test]
fn a_damaged_baseline_is_named_for_what_it_is_and_left_alone() {
    let project = Project::recorded("echo one; echo two");
    let whole = project.read(LEDGER);
    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for (damaged, words) in [
        (String::new(), "empty"),
        (whole[..last_line].to_owned(), "truncated"),
        (whole[..last_line - 9].to_owned(), "truncated"),
        (whole.replacen("\n", "\n<<<<<<< HEAD\n", 1), "merge conflict"),
        (whole.replacen("\"version\":1", "\"version\":99", 1), "upgrade unmoved"),
    ] {
        project.write(LEDGER, &damaged);
        for command in [&["check"][..], &["show", "job"], &["record"], &["diff", LEDGER, LEDGER], &["doctor"]] {
            let finished = project.unmoved(command).exits(2).says(LEDGER);
            assert!(finished.text().contains(words) || command[0] == "diff", "{}", finished.text());
        }
        assert_eq!(project.read(LEDGER), damaged);
    }
}

#[test]
fn converting_the_baselines_line_ends_changes_nothing_but_the_programs_are_a_value() {
    let project = Project::recorded("printf 'total\\r\\n'");
    project.write(LEDGER, format!("\u{feff}{}", project.read(LEDGER).replace('\n', "\r\n")));
    project.unmoved(&["check"]).exits(0);
    project.write("job.sh", "printf 'total\\n'");
    project.unmoved(&["check"]).exits(1).says("value: ").says("total\\r");
}

#[test]
fn a_baseline_checks_clean_from_a_clone_in_another_folder() {
    let project = Project::recorded("echo \"$PWD/data\"; echo \"in $PWD\" > \"$PWD/out\"; seq 9000 > long; date");
    project.commit();
    let clone = project.beside("somewhere else/a much longer name");
    project.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
    Finished::of(project.command(&["check"]).current_dir(clone)).exits(0);
}

#[test]
fn renaming_a_scenario_and_its_folder_keeps_its_baseline() {
    let project = Project::recorded("echo hello");
    project.write("unmoved.toml", project.read("unmoved.toml").replace("scenario.job", "scenario.task"));
    fs::rename(project.path(".unmoved/job"), project.path(".unmoved/task")).unwrap();
    project.write("job.sh", "echo bye").unmoved(&["check"]).exits(1).says("scenario = \"task\"");
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_baseline_or_the_new_one() {
    let project = Project::recorded("seq 3000");
    let accept = || project.command(&["accept", "job", "--reason", "test"]).stdout(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    assert!(accept().wait().unwrap().success());
    let whole_run = started.elapsed();
    for tenth in 3..=11 {
        let mut accepting = accept();
        std::thread::sleep(whole_run * tenth / 10);
        accepting.kill().unwrap();
        accepting.wait().unwrap();
        for file in project.path(".unmoved/job").read_dir().unwrap() {
            project.unmoved(&["diff", LEDGER, file.unwrap().path().to_str().unwrap()]).exits(0);
        }
    }
}

#[test]
fn show_lists_each_event_with_its_text() {
    let project = Project::recorded("printf 'id,total\\n7,31\\n' > out.csv; echo done");
    project.unmoved(&["show", "job"]).exits(0).says("1  fs.write").says("│ 7,31").says("2  log");
}
