use fastrand::Rng;
use serde_json::{Map, Value, json};
use unmoved_ledger::{Class, Event, Kind, Ledger, MapOrder, Rules};

use crate::{call, classes, compared, compared_by, file_of, from_entry, headers, ledger, returned, sql};

/// Whether the two differ by default and under `strict_order`, which must not depend on how they are sealed.
fn differ(old: &Event, new: &Event) -> [bool; 2] {
    let [readable, digests] = headers().map(|header| {
        [MapOrder::Ignored, MapOrder::Compared].map(|map_order| {
            let sides = [old, new].map(std::slice::from_ref);
            compared_by(&Rules { map_order, ..Rules::default() }, &header, sides[0], sides[1]).changed()
        })
    });
    assert_eq!(readable, digests, "{old:?} {new:?}");
    readable
}

#[test]
fn the_order_of_a_map_is_a_setting_and_that_of_a_set_or_an_instance_never_counts() {
    let of = |part: &str, value: Value| json!({"$": "T", part: value});
    for (old, new, expected) in [
        (json!([{"a": 1, "b": 2}]), json!([{"b": 2, "a": 1}]), [false, true]),
        (of("entries", json!([[1, 2], [3, 4]])), of("entries", json!([[3, 4], [1, 2]])), [false, true]),
        (of("entries", json!([[1, 2]])), of("entries", json!([[2, 1]])), [true, true]),
        (of("members", json!([1, 2])), of("members", json!([2, 1])), [false, false]),
        (of("fields", json!({"a": 1, "b": 2})), of("fields", json!({"b": 2, "a": 1})), [false, false]),
        (of("items", json!([1, 2])), of("items", json!([2, 1])), [true, true]),
        (json!({"members": [1, 2]}), json!({"members": [2, 1]}), [true, true]),
        (of("fields", json!({"members": [1, 2]})), of("fields", json!({"members": [2, 1]})), [true, true]),
        (json!(1), json!(1.0), [true, true]),
        (json!(null), json!({"$": "undefined"}), [true, true]),
    ] {
        assert_eq!(differ(&returned(old.clone()), &returned(new)), expected, "{old}");
    }
}

#[test]
fn the_entries_of_an_archive_keep_their_order() {
    let zip = |entries: Value| Event::new(Kind::FsWrite, "a.zip", &json!({"op": "write", "zip": entries}));
    assert_eq!(differ(&zip(json!({"a": {}, "b": {}})), &zip(json!({"b": {}, "a": {}}))), [true, true]);
}

/// `shape` decides what the value holds, and `order` only how its maps and sets are arranged.
fn random_value(shape: &mut Rng, order: &mut Rng, depth: usize) -> Value {
    let (form, count) = (shape.u8(..if depth == 0 { 2 } else { 7 }), shape.usize(..7));
    match form {
        0 => return shape.f64().into(),
        1 => return "word ".repeat(shape.usize(..200)).into(),
        _ => {}
    }
    let mut parts: Vec<_> = (0..count).map(|at| (format!("k{at}"), random_value(shape, order, depth - 1))).collect();
    if form > 2 {
        order.shuffle(&mut parts);
    }
    let values = || parts.iter().map(|part| &part.1).collect::<Vec<_>>();
    match form {
        2 => json!(values()),
        3 => json!({"$": "set", "members": values()}),
        4 => json!({"$": "Map", "entries": parts}),
        5 => json!({"$": "Cart", "fields": Map::from_iter(parts)}),
        _ => Map::from_iter(parts).into(),
    }
}

#[test]
fn no_rearranging_of_a_value_counts_at_any_size_and_any_change_does() {
    let mut sealed = 0;
    for seed in 0..80 {
        let [old, new] = [1, 2].map(|order| random_value(&mut Rng::with_seed(seed), &mut Rng::with_seed(order), 3));
        assert!(!differ(&call("f", json!([old, 1])), &call("f", json!([new, 1])))[0], "seed {seed}");
        assert!(differ(&call("f", json!([old, 1])), &call("f", json!([new, 2])))[0], "seed {seed}");

        let mut stored = ledger([returned(old)]);
        sealed += usize::from(!stored.seal().is_empty());
        assert!(file_of(&stored).lines().all(|line| line.len() < 8300), "seed {seed}");
    }
    assert!(sealed > 5, "only {sealed} values were large enough to be sealed");
}

#[test]
fn order_and_every_digit_are_stored() {
    let event = returned(json!({"z": 0.1 + 0.2, "a": {"$": "int", "value": "1".repeat(40)}, "m": 1.0}));
    for header in headers() {
        let mut stored = Ledger::command(header, vec![event.clone()]);
        let vault = stored.seal();
        let mut stored = Ledger::read(file_of(&stored).as_bytes()).unwrap();
        stored.unseal(&vault);
        assert_eq!(stored.cases[0].events[0], event);
    }
}

#[test]
fn the_layout_of_a_statement_does_not_count_and_its_literals_do() {
    let long = |gap: &str| format!("SELECT {}1", format!("a,{gap}").repeat(2000));
    for (old, new, expected) in [
        ("SELECT a,b FROM t WHERE x=?;", "\n  SELECT a, b\n\tFROM t WHERE x = ? ", false),
        ("INSERT INTO t( a )VALUES(-1)", "INSERT INTO t (a) VALUES (- 1) ; ", false),
        ("SELECT 1 -- it's\n,  2", "SELECT 1 -- it's \n, 2", false),
        (&long(""), &long("      "), false),
        ("SELECT 'a  b'", "SELECT 'a b'", true),
        ("SELECT 'it''s  so'", "SELECT 'it''s so'", true),
        ("SELECT \"a  b\"", "SELECT \"a b\"", true),
        ("SELECT a b", "SELECT ab", true),
        ("SELECT 1 - -2", "SELECT 1 --2", true),
        ("DELETE FROM t -- old\nWHERE a", "DELETE FROM t -- old WHERE a", true),
    ] {
        assert_eq!(differ(&sql(old, json!([])), &sql(new, json!([]))), [expected; 2], "{old}");
    }
}

#[test]
fn unrelated_statements_are_not_taken_for_one_that_changed() {
    let insert = sql("INSERT INTO t VALUES (?)", json!([1]));
    let comparison = compared([sql("BEGIN", json!([])), insert.clone()], [insert, sql("VACUUM", json!([]))]);
    assert_eq!(classes(&comparison), [Class::Missing, Class::Extra]);
}

#[test]
fn what_a_call_left_changed_has_no_order() {
    let state = |name: &str, value: u32| Event::new(Kind::State, name, &json!({"value": value}));
    let old = [returned(json!(1)), state("b", 1), state("a", 2)];
    assert!(!compared(old.clone(), [returned(json!(1)), state("a", 2), state("b", 1)]).changed());
    assert_eq!(classes(&compared(old, [returned(json!(1)), state("a", 3), state("b", 1)])), [Class::Value]);
}

#[test]
fn the_path_of_a_change_is_one_that_a_mask_understands() {
    let rates = |entries: Value| ledger([returned(json!({"$": "Map", "entries": entries}))]);
    let (mut old, mut new) = (rates(json!([[7, "x"], [2, "y"]])), rates(json!([[2, "y"], [7, "z"]])));
    let comparison = unmoved_ledger::compare(old.clone(), new.clone()).unwrap();
    let field = comparison.deltas().next().unwrap().detail().changes.remove(0).field;
    assert_eq!(field, "value.7");

    let masks = [from_entry(&format!("[[mask]]\nfield = '{field}'"))];
    assert_eq!([old.mask(&masks), new.mask(&masks)], [[true], [true]]);
    assert!(!unmoved_ledger::compare(old, new).unwrap().changed());
}

#[test]
fn an_id_holds_when_only_the_order_of_keys_changes() {
    let id = |new| compared([returned(json!(0))], [returned(new)]).deltas().next().unwrap().id();
    assert_eq!(id(json!({"a": 1, "b": 2})), id(json!({"b": 2, "a": 1})));
}
