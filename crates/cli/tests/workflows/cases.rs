//! The cases of a call scenario, as they come, go and change.

use serde_json::json;

use crate::support::Project;

const LEDGER: &str = ".unmoved/job/ledger.jsonl";
const CODE: &str = "def bill(cents, mailer):\n    mailer.send('a@b', cents)\n    return cents * 2\n";
const CASES: &str = "cases.small = 'bill(3, spy(\"mailer\"))'\ncases.large = 'bill(900, spy(\"mailer\"))'";
const ANOTHER: &str = "cases.free = 'bill(0, spy(\"mailer\"))'\n";

#[test]
fn reports_name_the_case_and_the_source_line() {
    let project = Project::recorded_calls(CODE, CASES);
    project.unmoved(&["show", "job"]).says("2 cases, 4 events").says("  small\n").says(r#"mailer.send("a@b", 3)"#);
    assert_eq!(project.events("job")[2]["case"], "large");

    project.replace("job.py", "'a@b', cents", "'a@b', min(cents, 100)");
    let sentence =
        r#"[large] in the call mailer.send("a@b", 900), argument 2 is now 100, not 900 (event 1, at job.py:2)"#;
    project.unmoved(&["check"]).exits(1).says("first in large, at event 1").says(sentence);
    let delta = &project.unmoved(&["check", "--format", "json"]).json()["scenarios"][0]["deltas"][0];
    assert_eq!((&delta["case"], &delta["site"]), (&json!("large"), &json!({"file": "job.py", "line": 2})));
}

#[test]
fn a_case_without_a_baseline_is_no_pass_and_record_adds_only_that_one() {
    for payloads in ["readable", "digest"] {
        let project = Project::recorded_calls(CODE, &format!("payloads = '{payloads}'\n{CASES}"));
        let before = project.read(LEDGER);
        project.append("unmoved.toml", ANOTHER);
        project.unmoved(&["check"]).exits(2).says("no baseline for the case free").says("unmoved record job");

        project.replace("job.py", "* 2", "* 3").unmoved(&["record"]).exits(0).says("added to job: 1 case");
        assert!(project.read(LEDGER).starts_with(before.strip_suffix("{\"end\":\"ledger\"}\n").unwrap()));
        project.unmoved(&["check"]).exits(1).says("[small] the result is now 9, not 6").never_says("[free]");
        project.unmoved(&["record"]).exits(0).says("has a baseline already");
    }
}

#[test]
fn a_removed_case_is_a_note_until_accept_drops_it() {
    let project = Project::recorded_calls(CODE, CASES);
    project.replace("unmoved.toml", "cases.large", "# cases.large");
    project.unmoved(&["check"]).exits(0).says("no longer has the case large");
    project.unmoved(&["accept", "job", "--reason", "fewer"]).exits(0);
    project.unmoved(&["check"]).exits(0).never_says("large");
}

#[test]
fn an_edited_snippet_is_not_taken_for_changed_code() {
    let project = Project::recorded_calls(CODE, CASES);
    project.commit().replace("unmoved.toml", "bill(3", "bill(4");
    project.unmoved(&["check"]).exits(2).says("the snippet of the case small was edited").never_says("job: moved");
    project.append("job.py", "\n").unmoved(&["check", "--against", "HEAD"]).exits(0);
}

#[test]
fn a_renamed_function_is_still_checked() {
    let project = Project::recorded_calls(CODE, CASES);
    project.replace("job.py", "bill", "charge").replace("unmoved.toml", "bill", "charge");
    project.unmoved(&["check"]).exits(0).says("another snippet");
}

#[test]
fn an_effect_at_import_is_a_delta_when_it_comes_and_when_it_goes() {
    let project = Project::recorded_calls(CODE, CASES);
    project.append("job.py", "print('loading')\n").unmoved(&["check"]).exits(1).says("extra: [(load)]");
    project.unmoved(&["accept", "job", "--reason", "banner"]).exits(0);
    project.write("job.py", CODE).unmoved(&["check"]).exits(1).says("missing: [(load)]");
}

#[test]
fn accept_leaves_the_lines_whose_source_only_moved() {
    let project = Project::recorded_calls(CODE, CASES);
    let before = project.read(LEDGER);
    project.write("job.py", format!("\n\n{}", CODE.replace("cents * 2", "min(cents * 2, 1000)")));
    project.unmoved(&["accept", "job", "--reason", "cap"]).exits(0);
    let after = project.read(LEDGER);
    let changed: Vec<_> = after.lines().skip(1).filter(|line| !before.contains(line)).collect();
    assert!(matches!(changed[..], [line] if line.contains("1000")), "{changed:?}");
}

#[test]
fn a_case_that_crashes_is_named_when_it_is_recorded() {
    let project =
        Project::recorded_calls("import os\ndef f(x): return x or os.abort()", "cases.a = 'f(1)'\ncases.b = 'f(0)'");
    project.unmoved(&["check"]).exits(0).says("1 of 2 cases exited, crashed or hung (b)");
}
