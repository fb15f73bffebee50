use crate::*;

#[track_caller]
fn refused(project: &Project, cause: &str) {
    project.unmoved(&["record"]).exits(2).says(cause);
    assert!(!project.has(".unmoved/job/ledger.jsonl"));
}

#[test]
fn a_case_must_parse_and_name_what_exists() {
    let source = "class Cart:\n    def total(self): return 0";
    for (case, cause) in [
        ("Cart(", "does not parse"),
        ("cart = Cart()", "must end in a call"),
        ("Kart().total()", "'Kart' is not defined"),
        ("Cart().totl()", "no attribute 'totl'"),
        ("print(spy({}))", "spy() takes a name"),
    ] {
        refused(&calling(source, case), cause);
    }
}

#[test]
fn an_undefined_name_in_the_program_is_its_behaviour() {
    assert_eq!(calling("def run(): typo", "run()").effects(), [r#"raise case {"type":"NameError"}"#]);
}

#[test]
fn the_source_must_import() {
    refused(&calling("\nimport not_installed", "f()"), "No module named 'not_installed' (at job.py:2)");
    refused(&calling("def f(:", "f()"), "SyntaxError");
    refused(&project(&[], "source = 'gone.py'\ncases.only = 'f()'"), "gone.py");
}

#[test]
fn a_stub_or_watch_must_name_a_function() {
    for (line, cause) in [
        ("watch = ['job.py:gone']", "no function gone"),
        ("watch = ['job.py:LIMIT']", "no function LIMIT"),
        ("watch = ['unused.py:gone']", "no function gone"),
        ("watch = ['gone.py:f']", "gone.py"),
        ("stub = { 'job.py:f' = '1 +' }", "does not parse"),
        ("stub = { 'job.py:f' = 'typo' }", "'typo' is not defined"),
    ] {
        let project = calling("LIMIT = 1\ndef f(): pass", "f()");
        refused(project.write("unused.py", "").append("unmoved.toml", line), cause);
    }
}
