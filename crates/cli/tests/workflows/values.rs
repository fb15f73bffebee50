//! Which differences in a program's values and reads count.

use crate::support::Project;

const CASE: &str = "cases.only = 'f()'";

#[test]
fn the_order_of_a_returned_map_follows_the_setting_and_that_of_a_csv_header_always_counts() {
    let code = "def f():\n    row = dict(id=1, total=2)\n    with open('a.csv', 'w') as file: file.write(','.join(row))\n    return row\n";
    let project = Project::recorded_calls(code, CASE);
    assert!(project.read(".unmoved/job/ledger.jsonl").contains(r#"{"id":1,"total":2}"#));
    let deltas = || project.unmoved(&["check", "--format", "json"]).exits(1).deltas();
    project.replace("job.py", "id=1, total=2", "total=2, id=1");
    assert_eq!(deltas(), ["value fs.write a.csv"]);
    project.append("unmoved.toml", "strict_order = true");
    assert_eq!(deltas(), ["value fs.write a.csv", "value return case"]);
    project.unmoved(&["check"]).says(r#"in the result, the order of keys is now "total, id", not "id, total""#);
}

#[test]
fn floats_are_exact_until_a_tolerance_names_their_field() {
    let project = Project::recorded_calls("def f(): return dict(sum=(.1 + .2) + .3, tax=(.1 + .2) + .3)", CASE);
    project.replace("job.py", "sum=(.1 + .2) + .3", "sum=.1 + (.2 + .3)");
    project.unmoved(&["check"]).exits(1).says("value.sum: 0.6000000000000001 -> 0.6");
    project.append("unmoved.toml", "[[tolerance]]\nfield = 'value.sum'\nrelative = 1e-9\n");
    project.unmoved(&["check"]).exits(0).says(r#"tolerance (unmoved.toml:4): field = "value.sum", relative = 1e-9"#);
    project.replace("job.py", "tax=(.1 + .2) + .3", "tax=.1 + (.2 + .3)").unmoved(&["check"]).exits(1);
}

#[test]
fn a_tolerance_holds_for_a_large_value_in_a_clone() {
    let project = Project::recorded_calls("def f(): return [(.1 + .2) + .3] * 2000", CASE);
    project.append("unmoved.toml", "[[tolerance]]\nrelative = 1e-9\n");
    project.unmoved(&["check"]).exits(0).says("only where the private copy is");
    project.unmoved(&["accept", "job", "--reason", "tolerance"]).exits(0);
    std::fs::remove_dir_all(project.path(".unmoved/job/private")).unwrap();
    project.replace("job.py", "(.1 + .2) + .3", ".1 + (.2 + .3)");
    project.unmoved(&["check"]).exits(0).never_says("private copy");
}

#[test]
fn odd_numbers_match_themselves_and_nothing_else() {
    let code = "def f(): return [float('nan'), float('inf'), -0.0, 10**30 + 1, 2.0]";
    let project = Project::recorded_calls(code, CASE);
    project.unmoved(&["check"]).exits(0);
    for (old, new) in [("'inf'", "'-inf'"), ("-0.0", "0.0"), ("+ 1", "+ 2"), ("2.0", "2")] {
        project.write("job.py", code.replace(old, new)).unmoved(&["check"]).exits(1);
    }
}

#[test]
fn one_more_read_of_the_clock_is_a_note_unless_reads_are_strict() {
    let project = Project::recorded_calls("import time\ndef f():\n    return time.time()\n", CASE);
    project.replace("job.py", "    return", "    time.time()\n    return");
    project.unmoved(&["check"]).exits(0).says("changed in number or position in only");
    project.append("unmoved.toml", "strict_reads = true").unmoved(&["check"]).exits(1).says("read of the clock");
}
