use serde_json::Value;

use crate::support::{Finished, Project};

fn printed(project: &Project, scenario: &str) -> Vec<Value> {
    let events = project.events(scenario).into_iter();
    events.filter(|event| event["kind"] == "log").map(|event| event["payload"].clone()).collect()
}

#[test]
fn every_mistake_gives_its_line_and_what_was_probably_meant() {
    const JOB: &str = "[scenario.job]\nrun = \"true\"\n";
    for (more, line, words) in [
        ("timout = 5", 3, "did you mean `timeout`?"),
        ("environment = {}", 3, "did you mean `env`?"),
        ("zzzzzz = 1", 3, "the keys here are run, stdin"),
        ("timeout = \"soon\"", 3, "\"90s\""),
        ("timeout = 0", 3, "above zero"),
        ("clock = \"yesterday\"", 3, "2026-01-01T00:00:00Z"),
        ("clock = 1969-12-31T00:00:00Z", 3, "from 1970"),
        ("seed = -1", 3, "whole number"),
        ("payloads = \"hashed\"", 3, "\"digest\""),
        ("secrets = \"TOKEN\"", 3, "a list"),
        ("setup = []", 3, "a shell line"),
        ("env = { PORT = 80 }", 3, "`PORT` must be a string"),
        ("env = { A = \"1\" }\nsecrets = [\"A\"]", 3, "both `env` and `secrets`"),
        ("stdin = \"unclosed", 3, "string"),
        ("run = \"again\"", 3, "duplicate"),
        ("<<<<<<< HEAD", 3, "merge conflict"),
        ("[scenarios.other]\nrun = \"true\"", 3, "did you mean `scenario`?"),
        ("[scenario.other]\ncommand = \"true\"", 4, "did you mean `run`?"),
        ("[scenario.other]\nseed = 1", 3, "has no `run`"),
        ("[scenario.\"../up\"]\nrun = \"true\"", 3, "cannot name a scenario"),
        ("[scenario.JOB]\nrun = \"true\"", 3, "only in case"),
        ("[allow]\nreason = \"x\"", 3, "[[allow]]"),
        ("[[allow]]\nclass = \"value\"", 3, "needs a `reason`"),
        ("[[allow]]\nreason = \"x\"\nclas = \"value\"", 5, "did you mean `class`?"),
        ("[[allow]]\nclass = \"valve\"\nreason = \"x\"", 4, "`value`"),
        ("[[mask]]\nkind = \"log\"\npattern = \"(\"", 5, "unclosed group"),
        ("[[mask]]\npattern = \"x\"\nscenario = \"jbo\"", 5, "did you mean `job`?"),
        ("[[mask]]\npattern = \"x\"\ntimeout = 5", 5, "top of the file"),
    ] {
        let project = Project::new();
        project.write("unmoved.toml", format!("{JOB}{more}\n"));
        project.unmoved(&["record"]).exits(2).says(&format!("unmoved.toml, line {line}:")).says(words);
        assert!(!project.has(".unmoved"));
    }
}

#[test]
fn a_mistake_in_a_call_scenario_is_refused_with_its_line() {
    for (lines, line, words) in [
        ("run = 'true'\nsource = 'a.py'", 3, "both `run` and `source`"),
        ("run = 'true'\ncases.a = 'f()'", 3, "this scenario has `run`"),
        ("source = 'a.py'", 1, "has no `cases`"),
        ("cases.a = 'f()'\nsource = 'b.py'", 3, "names b.py, and there is no such file"),
        ("cases.a = 'f()'\nsource = '../a.py'", 3, "not a path within the project"),
        ("source = 'a.py'\ncases.'(load)' = 'f()'", 3, "reserved"),
        ("source = 'a.py'\ncases.a = 3", 3, "must be a string"),
        ("run = 'true'\nwatch = ['a.py']", 3, "is not FILE:NAME"),
        ("run = 'true'\nwatch = ['b.py:f']", 3, "no such file"),
        ("run = 'true'\nstub = { 'a.py:f' = 1.25 }", 3, "an expression"),
        ("run = 'true'\nstub = { 'a.py:f' = '1' }\nwatch = ['./a.py:f']", 4, "in both"),
        ("run = 'true'\nstrict_reads = 'yes'", 3, "true or false"),
        ("run = 'true'\n[[tolerance]]\nfield = 'value'", 3, "needs `relative`, `absolute` or both"),
        ("run = 'true'\n[[tolerance]]\nrelative = '1e-9'", 4, "a number without quotes"),
        ("run = 'true'\n[[tolerance]]\nrelative = 1e-9\nscenario = 'jbo'", 5, "did you mean `job`"),
    ] {
        let project = Project::new();
        project.write("a.py", "").write("unmoved.toml", format!("[scenario.job]\n{lines}\n"));
        project.unmoved(&["record"]).exits(2).says(&format!("unmoved.toml, line {line}:")).says(words);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let config = "[scenario.job]\nrun = '''\necho one\necho two\n'''\n";
    let project = Project::new();
    project.write("unmoved.toml", config).unmoved(&["record"]).exits(0);
    project.write("unmoved.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    project.unmoved(&["check"]).exits(0);
    project.append("unmoved.toml", "sead = 1\r\n").unmoved(&["check"]).exits(2).says("line 6").says("`seed`");
}

#[test]
fn a_scenario_adds_to_the_settings_at_the_top() {
    let project = Project::new();
    project.write(
        "unmoved.toml",
        r#"
        setup = "echo top > order"
        env = { A = "top", B = "top" }
        clock = 2020-02-03T04:05:06Z

        [scenario.plain]
        run = "echo $A $B; date +%FT%T"

        [scenario.own]
        run = "echo $A $B; date +%FT%T; cat"
        setup = ["sh", "-c", "echo own >> order"]
        stdin = "order"
        env.B = "own"
        clock = "2031-01-01T01:00:00+01:00"
        timeout = "2m"
        "#,
    );
    project.unmoved(&["record"]).exits(0);
    assert_eq!(printed(&project, "plain"), ["top top", "2020-02-03T04:05:06"]);
    assert_eq!(printed(&project, "own"), ["top own", "2031-01-01T00:00:00", "top", "own"]);
}

#[test]
fn the_file_is_found_from_a_folder_below_but_not_from_another_repository() {
    let project = Project::recorded("echo hello");
    project.write("deep/er/file", "");
    let check_below = || Finished::of(project.command(&["check"]).current_dir(project.path("deep/er")));
    check_below().exits(0);
    project.git(&["init", "-q", "deep"]);
    check_below().exits(2).says("there is no unmoved.toml");
}
