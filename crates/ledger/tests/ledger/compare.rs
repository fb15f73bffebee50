use serde_json::json;
use unmoved_ledger::Class::{Extra, Missing, Reorder, Value};
use unmoved_ledger::{Case, Comparison, Counts, Divergence, Event, Kind, Site, compare};

use crate::{classes, compared, exit, ledger, log, logs, sentences, spawn, write};

fn value_pairs(comparison: &Comparison) -> Vec<(usize, usize)> {
    let values = comparison.deltas().filter(|delta| delta.class() == Value);
    values.map(|delta| (delta.old_index().unwrap(), delta.new_index().unwrap())).collect()
}

#[test]
fn sites_are_never_compared() {
    let at = |line| {
        let mut event = log("a");
        event.site = Some(Box::new(Site { file: "job.py".into(), line }));
        event
    };
    assert!(!compared([at(1)], [at(2)]).changed());
    assert_eq!(compared([], [at(2)]).deltas().next().unwrap().site().unwrap().line, 2);
}

#[test]
fn a_repeat_is_a_duplicate_with_both_counts() {
    let comparison = compared([spawn("pay 5"), log("a")], [spawn("pay 5"), log("a"), spawn("pay 5")]);
    assert_eq!(comparison.deltas().next().unwrap().duplicate(), Some(Counts { old: 1, new: 2 }));
    assert_eq!(sentences(&comparison), ["the run of `pay 5` is a duplicate: it now happens twice, not once"]);
    assert!(compared([], logs(&["a", "a"])).deltas().all(|delta| delta.duplicate().is_none()));
}

#[test]
fn another_target_or_another_sort_of_operation_is_missing_and_extra() {
    let op = |op| Event::new(Kind::FsWrite, "a", &json!({"op": op, "text": "1"}));
    assert_eq!(classes(&compared([write("a", "1")], [write("b", "1")])), [Missing, Extra]);
    assert_eq!(classes(&compared([op("write")], [op("delete")])), [Missing, Extra]);
    assert_eq!(classes(&compared([op("write")], [op("append")])), [Value]);
}

#[test]
fn an_event_that_moved_and_changed_is_both() {
    let old = [log("a"), log("b"), write("out", "1")];
    assert_eq!(classes(&compared(old, [write("out", "2"), log("a"), log("b")])), [Reorder, Value]);
    let comparison = compared(logs(&["total 5", "a", "b"]), logs(&["a", "b", "total 6"]));
    assert_eq!(classes(&comparison), [Reorder, Value]);
}

#[test]
fn changed_events_that_swap_places_are_not_taken_for_values_alone() {
    let charge = |who: &str, amount| spawn(&format!("pay --currency eur --now --to {who} --amount {amount}"));
    let comparison = compared([charge("ann", 5), charge("bob", 7)], [charge("bob", 8), charge("ann", 6)]);
    assert_eq!(classes(&comparison), [Reorder, Value, Value]);
    assert_eq!(value_pairs(&comparison), [(0, 1), (1, 0)]);
}

#[test]
fn the_most_similar_candidate_is_the_changed_one() {
    let comparison = compared(logs(&["total is 5"]), logs(&["starting up", "total is 6", "all done"]));
    assert_eq!(value_pairs(&comparison), [(0, 1)]);
    let comparison = compared(logs(&["total is 5", "a", "b"]), logs(&["hello", "a", "b", "total is 6"]));
    assert_eq!(value_pairs(&comparison), [(0, 3)]);
}

#[test]
fn a_chance_likeness_does_not_make_a_reorder() {
    let old = logs(&["row 7 total 10 tax 1", "row 9 total 20 tax 2"]);
    let new = logs(&["row 7 total 20 tax 2", "row 9 total 40 tax 4"]);
    assert_eq!(classes(&compared(old, new)), [Value, Value]);
}

#[test]
fn one_new_line_among_lines_that_all_changed_is_one_extra() {
    let rows = |total| (0..3000).map(|row| log(&format!("row {row} total {total}"))).collect::<Vec<_>>();
    let mut new = rows(2);
    new.insert(700, log("warning"));
    let comparison = compared(rows(1), new);
    assert_eq!(sentences(&comparison)[0], r#"the line "warning" is new"#);
    assert_eq!(classes(&comparison)[1..], [Value; 3000]);
}

#[test]
fn unrelated_lines_are_a_value_only_in_the_same_place() {
    assert_eq!(classes(&compared(logs(&["ok", "a"]), logs(&["failed", "a"]))), [Value]);
    assert_eq!(classes(&compared(logs(&["ok", "a"]), logs(&["a", "failed"]))), [Missing, Extra]);
}

#[test]
fn changed_lines_among_many_alike_changed_in_place() {
    let some_failed = logs(&["ok", "no", "ok", "ok", "no", "ok", "no", "ok"]);
    assert_eq!(value_pairs(&compared(logs(&["ok"; 8]), some_failed.clone())), [(1, 1), (4, 4), (6, 6)]);
    assert_eq!(value_pairs(&compared(some_failed, logs(&["ok"; 8]))), [(1, 1), (4, 4), (6, 6)]);
}

#[test]
fn in_a_swap_the_graver_event_is_the_one_that_moved() {
    let (line, file) = (log("done"), write("a.csv", ""));
    let comparison = compared([file.clone(), line.clone()], [line, file]);
    assert_eq!(sentences(&comparison), [r#"the write to a.csv now goes after the line "done""#]);
    assert!(comparison.reorder_only());
}

#[test]
fn a_reorder_names_the_most_telling_event_that_it_passed() {
    let old = [log("a"), write("a.csv", ""), log("b"), spawn("mail ann")];
    let new = [spawn("mail ann"), log("a"), write("a.csv", ""), log("b")];
    let expected = "the run of `mail ann` now goes before the write to a.csv and 2 other events";
    assert_eq!(sentences(&compared(old, new)), [expected]);
}

#[test]
fn the_gravest_delta_comes_first_and_the_divergence_is_the_earliest() {
    let old = [log("same"), log("total 1"), log("a"), log("b"), exit(0)];
    let new = [log("same"), log("total 2"), log("b"), log("a"), spawn("rm x"), exit(0)];
    let comparison = compared(old, new);
    assert_eq!(classes(&comparison), [Extra, Reorder, Value]);
    assert_eq!(comparison.first_divergence(), Some(Divergence { case: "command", old_index: 1, new_index: 1 }));
}

#[test]
fn cases_are_matched_by_name() {
    let with_cases = |names: &[&str]| {
        let mut ledger = ledger([]);
        ledger.cases = names.iter().map(|name| Case { name: name.to_string(), events: vec![log(name)] }).collect();
        ledger
    };
    let comparison = compare(with_cases(&["a", "b", "c"]), with_cases(&["d", "b", "a"])).unwrap();
    let deltas: Vec<_> = comparison.deltas().map(|delta| (delta.case(), delta.class())).collect();
    assert_eq!(deltas, [("c", Missing), ("d", Extra)]);
}
