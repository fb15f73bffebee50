use std::fs;

use crate::support::Project;

const LEDGER: &str = ".unmoved/job/ledger.jsonl";

fn recorded_as_digests(script: &str) -> Project {
    let project = Project::with_job(script);
    project.append("unmoved.toml", "payloads = \"digest\"\n").unmoved(&["record"]).exits(0);
    project
}

#[test]
fn only_digests_are_committed_and_the_private_copy_explains_a_delta() {
    let project = recorded_as_digests("echo owes 3150 > out");
    project.commit();
    assert_eq!(project.git(&["ls-files", ".unmoved"]).trim(), LEDGER);
    assert!(!project.read(LEDGER).contains("owes"));
    project.unmoved(&["show", "job"]).exits(0).says("owes 3150");

    project.write("job.sh", "echo owes 990 > out").unmoved(&["check"]).exits(1).says("owes 3150").says("owes 990");
}

#[test]
fn without_the_private_copy_the_verdict_is_the_same() {
    let project = recorded_as_digests("echo owes 3150 > out");
    fs::remove_dir_all(project.path(".unmoved/job/private")).unwrap();
    project.unmoved(&["check"]).exits(0);
    project.write("job.sh", "echo owes 990 > out");
    assert_eq!(project.unmoved(&["check", "--format", "json"]).exits(1).deltas(), ["value fs.write out"]);
}

#[test]
fn accepting_changes_only_the_digests_of_what_changed() {
    let project = recorded_as_digests("echo kept; echo total 1");
    let before = project.read(LEDGER);
    project.write("job.sh", "echo kept; echo total 2").unmoved(&["accept", "job", "--reason", "x"]).exits(0);
    assert_eq!(project.read(LEDGER).lines().skip(1).filter(|line| !before.contains(line)).count(), 1);
}

#[test]
fn a_change_of_the_setting_is_a_note_until_it_is_accepted() {
    let project = Project::recorded("echo owes 3150");
    project.append("unmoved.toml", "payloads = \"digest\"\n").unmoved(&["check"]).exits(0).says("asks for digest");
    project.unmoved(&["accept", "job", "--reason", "private"]).exits(0).says("the same events");
    assert!(!project.read(LEDGER).contains("owes"));
}

#[test]
fn a_large_payload_is_a_digest_and_its_changed_line_is_still_named() {
    let project = Project::recorded("seq 20000 > big");
    assert!(project.read(LEDGER).len() < 1000);
    project.write("job.sh", "seq 20001 > big").unmoved(&["check"]).exits(1).says("line 20001");
}
