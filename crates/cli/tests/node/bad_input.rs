//! Mistakes in a scenario end the run with their cause, and are never recorded.

use crate::{Project, cases};

const MODULE: (&str, &str) = ("m.js", "function f() {}");

#[track_caller]
fn refused(project: Project, cause: &str) {
    project.unmoved(&["record"]).exits(2).says(cause);
    assert!(!project.has(".unmoved/job/ledger.jsonl"));
}

#[test]
fn a_case_that_does_not_parse_or_names_nothing() {
    refused(cases(&["f()", "f(1"], &[MODULE]), "case c2 does not parse");
    refused(cases(&["const a = f()"], &[MODULE]), "must end in a call");
    refused(cases(&["g()"], &[MODULE]), "g is not defined");
    refused(cases(&["f.nothing()"], &[MODULE]), "case c1: nothing is not a function");
    refused(cases(&["f(spy())"], &[MODULE]), "a spy takes a name");
}

#[test]
fn a_module_that_fails_to_load() {
    refused(cases(&["f()"], &[("m.js", "require('./gone')")]), "Cannot find module './gone'");
    refused(cases(&["f()"], &[("m.mjs", "\nthrow new Error('no config')")]), "m.mjs:2");
    refused(cases(&["f()"], &[("m.js", "function f( {")]), "SyntaxError");
}

#[test]
fn a_stub_or_watch_that_names_nothing() {
    refused(cases(&["f()"], &[MODULE]).with_keys("watch = ['m.js:g']"), "the file has no function g");
    refused(cases(&["f()"], &[MODULE]).with_keys("stub = { 'm.js:f' = 'nothing' }"), "nothing is not defined");
}
