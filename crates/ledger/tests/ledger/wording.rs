//! How the events of a probe, and their deltas, read.

use serde_json::{Value, json};
use unmoved_ledger::{Event, Kind};

use crate::{call, compared, from_entry, log, returned, sentences, sql};

fn raised(name: &str, message: &str) -> Event {
    Event::new(Kind::Raise, "case", &json!({"type": name, "message": message, "fields": {}}))
}

fn state(value: Value) -> Event {
    Event::new(Kind::State, "argument 1", &json!({"value": value}))
}

#[test]
fn events_are_written_as_a_programmer_would() {
    let cart = json!({"$": "Cart", "fields": {"ids": {"$": "set", "members": [1]}, "at": {"$": "socket"}}});
    let insert = "INSERT INTO charges (order_id, cents, currency, created_at, created_by)\n VALUES (?, ?)";
    for (event, expected) in [
        (call("mailer.send", json!(["a@b", 3])), r#"mailer.send("a@b", 3)"#),
        (Event::new(Kind::Call, "f", &json!({"args": [1], "kwargs": {"to": null}})), "f(1, to=null)"),
        (returned(json!([{"$": "Decimal", "value": "1.50"}, {"$": "undefined"}])), "[Decimal 1.50, undefined]"),
        (
            returned(json!([{"$": "bytes", "hex": "6869"}, {"$": "bytes", "hex": "00ff"}])),
            r#"[bytes "hi", bytes 0x00ff]"#,
        ),
        (state(cart), "argument 1 = Cart {ids: set {1}, at: <socket>}"),
        (raised("ValueError", "no seats"), r#"ValueError("no seats")"#),
        (Event::new(Kind::Return, "slug", &json!({"value": "a"})), r#"slug returns "a""#),
        (sql(insert, json!(["o1", 31])), r#"INSERT INTO charges (order_id, cents, currency, created_at, … ("o1", 31)"#),
        (Event::new(Kind::Log, "logger", &json!({"level": "WARNING", "message": "late"})), r#"WARNING "late""#),
        (Event::new(Kind::Exit, "test", &json!({"outcome": "failed", "error": "KeyError"})), "test failed (KeyError)"),
    ] {
        assert_eq!(event.describe(), expected);
    }
}

#[test]
fn a_change_is_told_in_the_terms_of_the_program() {
    let price = |price: &str| json!({"$": "Cart", "fields": {"items": [{"price": {"$": "Decimal", "value": price}}]}});
    let sleep = |seconds: f64| Event::new(Kind::Clock, "sleep", &json!({"seconds": seconds}));
    let test = |outcome: &str| Event::new(Kind::Exit, "test", &json!({"outcome": outcome}));
    let set = |members: Value| returned(json!({"$": "set", "members": members}));
    for (old, new, expected) in [
        (returned(json!(1)), returned(json!(1.0)), "the result is now 1.0, not 1"),
        (
            returned(price("1.5")),
            returned(price("2")),
            "in the result, items[0].price is now Decimal 2, not Decimal 1.5",
        ),
        (set(json!([2, 1])), set(json!([1])), "the result has lost 2"),
        (returned(json!(5)), raised("KeyError", "k"), r#"the case now raises KeyError("k"), where it returned 5"#),
        (raised("A", "x"), raised("B", "x"), r#"the case now raises B("x"), where it raised A("x")"#),
        (raised("A", "x"), raised("A", "y"), r#"in the error A("x"), message is now "y", not "x""#),
        (call("f", json!([1, 2])), call("f", json!([1, 3])), "in the call f(1, 2), argument 2 is now 3, not 2"),
        (sql("SELECT ?", json!([1])), sql("SELECT  ?", json!([2])), "in SELECT ? (1), parameter 1 is now 2, not 1"),
        (state(json!([1])), state(json!([1, 2])), "in the final state of argument 1, [1] is new: 2"),
        (sql("END", json!([])), sql("ROLLBACK", json!([])), r#"the statement is now "ROLLBACK", not "END""#),
        (sleep(1.5), sleep(2.0), "the sleep now lasts 2 s, not 1.5 s"),
        (test("passed"), test("failed"), "the test's outcome is now failed, not passed"),
    ] {
        assert_eq!(sentences(&compared([old], [new])), [expected]);
    }
    assert_eq!(sentences(&compared([state(json!([1]))], [])), ["argument 1 is no longer changed; it was left as [1]"]);
}

#[test]
fn a_difference_far_into_a_value_is_shown() {
    let start = "x".repeat(300);
    let wrapped = |end: u32| returned(json!({"$": format!("T{end}"), "items": [1]}));
    let pairs = [[1, 2].map(|end| log(&format!("{start}T{end}"))), [1, 2].map(wrapped)];
    let paths = [1, 2].map(|end| returned(json!({"$": "Path", "value": format!("{start}T{end}")})));
    for [old, new] in pairs.into_iter().chain([paths]) {
        let sentence = sentences(&compared([old], [new])).remove(0);
        assert!(sentence.contains("T1") && sentence.contains("T2"), "{sentence}");
    }
}

#[test]
fn allowing_other_results_does_not_allow_an_error_to_come_or_go() {
    let allowances = [from_entry("[[allow]]\nkind = 'return'\nreason = 'new rates'")];
    let (result, error) = (returned(json!(5)), raised("KeyError", "k"));
    for (old, new) in [(result.clone(), error.clone()), (error, result)] {
        let mut comparison = compared([old], [new]);
        assert_eq!(comparison.allow(&allowances), [false]);
    }
}
