use crate::support::Project;

const OLD: &str = ".unmoved/old/ledger.jsonl";
const NEW: &str = ".unmoved/new/ledger.jsonl";

fn two_ledgers(settings: &str) -> Project {
    let project = Project::new();
    project.write("unmoved.toml", settings);
    project.unmoved(&["record", "old", "--", "echo 1 > a; echo done"]).exits(0);
    project.unmoved(&["record", "new", "--", "echo 2 > a; echo done"]).exits(0);
    project
}

#[test]
fn diff_classifies_two_files_and_needs_no_project() {
    let project = two_ledgers("");
    project.write("unmoved.toml", "not toml");
    project.unmoved(&["diff", OLD, OLD]).exits(0);
    project.unmoved(&["diff", OLD, NEW]).exits(1).says("value: ").never_says("[[allow]]");
    assert_eq!(project.unmoved(&["diff", OLD, NEW, "--format", "json"]).exits(1).deltas(), ["value fs.write a"]);
}

#[test]
fn files_that_cannot_be_compared_are_an_error() {
    let project = two_ledgers("payloads = \"digest\"\n");
    project.unmoved(&["diff", OLD, NEW]).exits(2).says("different salts");
    project.unmoved(&["diff", OLD, "absent"]).exits(2).says("cannot read absent");
    project.unmoved(&["diff", "unmoved.toml", NEW]).exits(2).says("not the header of a ledger");
}
