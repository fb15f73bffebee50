use serde_json::json;
use unmoved_ledger::{Case, Class, Event, Kind, LOAD_CASE, Ledger, Redactor, Rules, Site, Vault, compare, compare_by};

use crate::{classes, file_of, headers, log, sentences};

fn suite(names: &[&str]) -> Ledger {
    let passed = Event::new(Kind::Exit, "test", &json!({"outcome": "passed"}));
    let test = |name: &&str| Case { name: name.to_string(), events: vec![log(name), passed.clone()] };
    Ledger::new(headers()[0].clone(), names.iter().map(test).collect())
}

#[test]
fn a_new_test_is_a_remark_a_vanished_one_is_one_delta_and_their_order_is_nothing() {
    let comparison = compare(suite(&["a", "b"]), suite(&["c", "b", "a"])).unwrap();
    assert!(!comparison.changed() && comparison.remarks().new_tests == ["c"]);
    assert_eq!(sentences(&compare(suite(&["a", "b"]), suite(&["a"])).unwrap()), ["the test is gone"]);

    let strict = Rules { strict_tests: true, ..Rules::default() };
    assert!(compare_by(suite(&["a"]), suite(&["a", "b"]), strict, Vault::default()).unwrap().changed());
}

#[test]
fn a_new_fixture_is_a_remark_too() {
    let mut new = suite(&["a"]);
    new.cases.push(Case { name: "(fixture db)".into(), events: vec![log("connecting")] });
    assert!(!compare(suite(&["a"]), new).unwrap().changed());
}

#[test]
fn an_absent_load_case_is_an_empty_one() {
    let mut loud = suite(&["a"]);
    loud.cases.insert(0, Case { name: LOAD_CASE.into(), events: vec![log("loading")] });
    assert_eq!(classes(&compare(suite(&["a"]), loud.clone()).unwrap()), [Class::Extra]);
    assert_eq!(classes(&compare(loud, suite(&["a"])).unwrap()), [Class::Missing]);
}

#[test]
fn a_snippet_is_stored_as_a_digest_on_its_case_line() {
    let mut ledger = suite(&["a", "b"]);
    ledger.set_snippet("a", "total([1])");
    let file = file_of(&ledger);
    assert!(file.contains(r#"{"case":"a","snippet":""#) && !file.contains("total"));
    assert_eq!(Ledger::read(file.as_bytes()).unwrap(), ledger);
}

#[test]
fn a_ledger_that_follows_another_differs_only_in_the_lines_that_count() {
    let at_line = |mut ledger: Ledger, line| {
        let events = ledger.cases.iter_mut().flat_map(|case| &mut case.events);
        events.for_each(|event| event.site = Some(Box::new(Site { file: "a.py".into(), line })));
        ledger
    };
    let (old, mut new) = (at_line(suite(&["a", "b"]), 1), suite(&["b", "a"]));
    new.cases[0].events.insert(0, log("more"));
    let mut new = at_line(new, 2);
    new.follow(&old);
    let added = r#"{"kind":"log","target":"stdout","payload":"more","site":{"file":"a.py","line":2}}"#;
    assert_eq!(file_of(&new).replace(&format!("{added}\n"), ""), file_of(&old));
}

#[test]
fn a_secret_in_the_name_of_a_test_is_redacted() {
    let mut ledger = suite(&["test_login[hunter2222]"]);
    ledger.redact(&Redactor::new([("PASSWORD", "hunter2222")]));
    assert_eq!(ledger.cases[0].name, "test_login[<secret PASSWORD>]");
}
