use crate::support::Project;

const LEDGER: &str = ".unmoved/job/ledger.jsonl";
const ACCEPT: [&str; 4] = ["accept", "job", "--reason", "new wording"];

#[test]
fn accept_shows_what_it_replaces_and_keeps_the_reason() {
    let project = Project::recorded("echo total 1");
    project.write("job.sh", "echo total 2").unmoved(&ACCEPT).exits(0).says("total 1").says("total 2");
    project.unmoved(&["check"]).exits(0);
    project.unmoved(&["show", "job"]).exits(0).says("new wording");
}

#[test]
fn accept_needs_a_reason_a_baseline_and_a_run() {
    let project = Project::with_job("echo old");
    project.unmoved(&ACCEPT).exits(2).says("unmoved record job");
    project.unmoved(&["record"]).exits(0);
    let before = project.read(LEDGER);
    project.write("job.sh", "echo new");
    project.unmoved(&["accept", "job"]).exits(2).says("--reason");
    project.unmoved(&["accept", "job", "--reason", " "]).exits(2).says("reason is empty");
    project.append("unmoved.toml", "setup = \"exit 1\"").unmoved(&ACCEPT).exits(2).says("setup");
    assert_eq!(project.read(LEDGER), before);
}

#[test]
fn accept_replaces_a_damaged_baseline_but_not_a_newer_one() {
    let project = Project::recorded("echo hello");
    let newer = project.read(LEDGER).replacen("\"version\":1", "\"version\":99", 1);
    project.write(LEDGER, &newer).unmoved(&ACCEPT).exits(2).says("upgrade unmoved");
    assert_eq!(project.read(LEDGER), newer);
    project.write(LEDGER, "<<<<<<< HEAD\n").unmoved(&ACCEPT).exits(0).says("was damaged");
    project.unmoved(&["check"]).exits(0);
}

#[test]
fn accept_reports_its_deltas_in_json() {
    let project = Project::recorded("echo a");
    project.write("job.sh", "echo a; echo b > out");
    let report = project.unmoved(&[&ACCEPT[..], &["--format", "json"]].concat()).exits(0).json();
    assert_eq!(report["replaced"]["deltas"][0]["class"], "extra");
    assert_eq!(report["saved"]["events"], 3);
}
