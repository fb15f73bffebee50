use crate::support::{Finished, Project};

#[test]
fn doctor_tries_the_sandbox_and_the_clock_and_needs_no_project() {
    let report = Project::new().unmoved(&["doctor", "--format", "json"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let good: Vec<_> =
        findings.filter(|finding| finding["health"] == "good").map(|finding| &finding["subject"]).collect();
    assert_eq!(good, ["sandbox", "clock", "git"]);
}

#[test]
fn doctor_names_an_orphaned_baseline_and_a_broken_configuration() {
    let project = Project::recorded("true");
    project.write("unmoved.toml", "").unmoved(&["doctor"]).exits(0).says("delete .unmoved/job");
    project.write("unmoved.toml", "sede = 1").unmoved(&["doctor"]).exits(2).says("did you mean `seed`?");
}

#[test]
fn the_demo_passes_the_refactor_catches_the_slip_and_leaves_nothing() {
    let project = Project::new();
    let demo = Finished::of(project.command(&["demo"]).env("TMPDIR", project.root()));
    demo.exits(0).says("settle: unmoved").says("Same events, another order").says("receipt.eml now goes before");
    assert_eq!(project.root().read_dir().unwrap().count(), 0);
}
