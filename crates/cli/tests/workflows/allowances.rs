use crate::support::Project;

#[test]
fn the_printed_entry_allows_that_delta_and_no_other() {
    let project = Project::recorded("echo 1 > 'a[1]'");
    project.write("job.sh", "echo 2 > 'a[1]'");
    let report = project.unmoved(&["check"]).exits(1).stdout;
    let entry = &report[report.find("[[allow]]").unwrap()..];

    let config = project.read("unmoved.toml");
    project.append("unmoved.toml", entry).unmoved(&["check"]).exits(2).says("needs a `reason`");
    project.write("unmoved.toml", config + &entry.replace("reason = \"\"", "reason = \"new rate\""));
    project.unmoved(&["check"]).exits(0).says("but for 1 allowed delta").says("new rate");
    let report = project.unmoved(&["check", "--format", "json"]).exits(0).json();
    assert_eq!(report["scenarios"][0]["deltas"][0]["allowed"], true);

    project.write("job.sh", "echo 3 > 'a[1]'").unmoved(&["check"]).exits(1).says("stale allowance");
}

#[test]
fn an_entry_is_stale_only_once_its_scenarios_have_been_checked() {
    let project = Project::with_job("echo a");
    project.append("unmoved.toml", "[scenario.other]\nrun = \"true\"\n").unmoved(&["record"]).exits(0);
    let entry = |scope: &str| format!("[[allow]]\n{scope}\nclass = \"value\"\nreason = \"x\"\n");
    project.append("unmoved.toml", &["scenario = \"other\"", "", "scenario = \"removed\""].map(entry).concat());
    let stale_lines = |names: &[&str]| {
        let report = project.unmoved(&[&["check", "--format", "json"], names].concat()).exits(0).json();
        report["stale_allowances"].as_array().unwrap().iter().map(|stale| stale["line"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(stale_lines(&["job"]), [13]);
    assert_eq!(stale_lines(&["other"]), [5, 13]);
    assert_eq!(stale_lines(&[]), [5, 9, 13]);
}
