use serde_json::json;

use crate::support::Project;

const JSON: [&str; 3] = ["check", "--format", "json"];

#[test]
fn a_true_refactor_passes_and_the_pass_says_what_it_covered() {
    let project = Project::recorded("echo a > out; echo done");
    project.commit().write("job.sh", "say() { printf '%s\\n' \"$1\"; }; say a > out; say done");
    project.unmoved(&["check"]).exits(0).says("3 events (1 fs.write, 1 log, 1 exit)").says("1 project file");
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), " M job.sh\n");
}

#[test]
fn an_omitted_file_and_an_added_one_are_one_missing_and_one_extra() {
    let project = Project::recorded("echo 1 > a; echo 2 > b");
    project.write("job.sh", "echo 1 > a; echo 3 > c");
    assert_eq!(project.unmoved(&JSON).exits(1).deltas(), ["extra fs.write c", "missing fs.write b"]);
}

#[test]
fn a_move_is_drawn_as_an_arrow() {
    let project = Project::recorded("echo start; echo 1 > a; echo 2 > b; echo 3 > mail");
    project.write("job.sh", "echo start; echo 3 > mail; echo 1 > a; echo 2 > b");
    let report = project.unmoved(&["check"]).exits(1).says("Same events, another order; first at event 2");
    let margins: Vec<String> =
        report.stdout.lines().skip(1).take(5).map(|line| line.chars().take(7).collect()).collect();
    assert_eq!(margins, ["      1", "  ┌─> 2", "  │   3", "  │   4", "  └──  "]);
    assert_eq!(project.unmoved(&JSON).exits(1).json()["scenarios"][0]["reorder_only"], true);
}

#[test]
fn a_long_move_downwards_keeps_both_ends_of_its_arrow_in_sight() {
    let project = Project::recorded("echo 1 > lock; seq 100");
    project.write("job.sh", "seq 100; echo 1 > lock");
    let report = project.unmoved(&["check"]).exits(1).says("┌──      was here").says("└─> 102  fs.write");
    assert!(report.stdout.lines().count() < 30, "{}", report.stdout);
}

#[test]
fn the_gravest_delta_comes_first_and_a_value_names_its_line() {
    let project = Project::recorded("printf 'a\\nb\\nc\\n' > out; echo 1 > charge; echo done");
    project.write("job.sh", "printf 'a\\nB\\nc\\n' > out; echo 1 > charge; echo done; echo 1 > charge");
    let report = project.unmoved(&["check"]).exits(1).says("line 2").stdout;
    assert!(report.find("extra: ").unwrap() < report.find("value: ").unwrap());

    let scenario = &project.unmoved(&JSON).exits(1).json()["scenarios"][0];
    assert_eq!(scenario["first_divergence"]["new_event"], 1);
    assert_eq!(scenario["deltas"][0]["duplicate"], json!({"old": 1, "new": 2}));
    let value = &scenario["deltas"][1];
    assert_eq!([&value["old"]["text"], &value["new"]["text"], &value["case"]], ["a\nb\nc\n", "a\nB\nc\n", "command"]);
    assert_eq!([&value["allowed"], &value["site"]], [&json!(false), &json!(null)]);
}

#[test]
fn thousands_of_deltas_are_abridged_for_people_and_whole_in_json() {
    let project = Project::recorded("seq 3000");
    project.write("job.sh", "seq 0");
    assert!(project.unmoved(&["check"]).exits(1).says("--all lists them").stdout.lines().count() < 150);
    assert!(project.unmoved(&JSON).exits(1).deltas().len() >= 3000);
}

#[test]
fn nothing_to_check_is_never_a_pass() {
    let project = Project::new();
    project.unmoved(&["check"]).exits(2).says("there is no unmoved.toml");
    project.write("unmoved.toml", "").unmoved(&["check"]).exits(2).says("has no scenario");
    let project = Project::recorded("true");
    project.unmoved(&["check", "job", "jop"]).exits(2).says("did you mean `job`?");
    project.unmoved(&["show", "other"]).exits(2).says("the scenarios are job");
}

#[test]
fn could_not_tell_outranks_moved_and_both_are_reported() {
    let project = Project::recorded("echo old");
    project.write("job.sh", "echo new").append("unmoved.toml", "[scenario.unrecorded]\nrun = \"true\"\n");
    project.unmoved(&["check"]).exits(2).says("job: moved").says("unrecorded: could not tell");
    let report = project.unmoved(&JSON).exits(2).json();
    let verdicts = [&report["verdict"], &report["scenarios"][0]["verdict"], &report["scenarios"][1]["verdict"]];
    assert_eq!(verdicts, ["error", "changed", "error"]);
    project.unmoved(&["check", "job"]).exits(1);
}

#[test]
fn many_scenarios_are_reported_in_the_order_of_the_file() {
    let project = Project::new();
    let names = ["z", "y", "x", "w", "v", "u"];
    project.write("unmoved.toml", names.map(|name| format!("[scenario.{name}]\nrun = \"echo {name}\"\n")).concat());
    project.unmoved(&["record"]).exits(0);
    let report = project.unmoved(&JSON).exits(0).json();
    let reported: Vec<_> = report["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario["name"]).collect();
    assert_eq!(reported, names);
}
