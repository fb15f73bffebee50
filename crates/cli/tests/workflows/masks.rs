use crate::support::Project;

/// Prints the machine's count of context switches, which the frozen world has no say in.
const UNSTABLE: &str =
    r#"while read -r key count; do case $key in ctxt) echo "batch $count ok"; esac; done < /proc/stat"#;

#[test]
fn an_unstable_command_is_kept_and_the_printed_mask_settles_it() {
    let project = Project::new();
    let record = ["record", "job", "--", "bash", "job.sh"];
    project.write("job.sh", UNSTABLE);
    let refusal = project.unmoved(&record).exits(2).says("event 1 (log stdout").says("likely cause").stderr;
    assert!(project.has("unmoved.toml") && !project.has(".unmoved"));

    let mask = &refusal[refusal.find("[[mask]]").unwrap()..];
    project.append("unmoved.toml", &mask[..mask.find("\n\n").unwrap()]);
    project.unmoved(&record).exits(0).says("batch <masked> ok");
    project.unmoved(&["check"]).exits(0).says("mask (unmoved.toml:3)");
    project.write("job.sh", UNSTABLE.replace("ok", "failed")).unmoved(&["check"]).exits(1);
}

#[test]
fn a_new_mask_applies_to_the_baseline_too() {
    let project = Project::recorded("echo took 12 ms");
    project.write("job.sh", "echo took 9 ms").unmoved(&["check"]).exits(1);
    project.append("unmoved.toml", "[[mask]]\npattern = 'took (\\d+)'\n[[mask]]\npattern = 'never'\n");
    project.unmoved(&["check"]).exits(0).says("unmoved.toml:5, matched nothing");
}

#[test]
fn a_new_mask_reaches_into_a_digest_and_says_that_a_clone_could_not() {
    let project = Project::recorded("printf 'took 12 ms %9000s' . > log");
    project.write("job.sh", "printf 'took 9 ms %9000s' . > log");
    project.append("unmoved.toml", "[[mask]]\npattern = 'took (\\d+)'\n");
    project.unmoved(&["check"]).exits(0).says("private copy");
    project.unmoved(&["accept", "job", "--reason", "mask"]).exits(0);
    project.unmoved(&["check"]).exits(0).never_says("private copy");
}

#[test]
fn an_unstable_scenario_cannot_be_accepted_and_is_no_alarm_against_a_revision() {
    let project = Project::recorded("echo steady");
    project.write("job.sh", UNSTABLE).commit().append("job.sh", "\n# a comment");
    project.unmoved(&["accept", "job", "--reason", "x"]).exits(2).says("two runs of the same code differ");
    let report = project.unmoved(&["check", "--against", "HEAD", "--format", "json"]).exits(2).json();
    assert_eq!(report["scenarios"][0]["error"]["unstable"]["variations"][0]["event"], 1);
}
