//! Values are copied whole, and without running the program's code.

use crate::{NONE, cases};

const SAME: (&str, &str) = ("m.js", "const same = (value) => value");

#[test]
fn every_kind_of_value_keeps_its_type() {
    let forms = [
        ("NaN", r#"{"$":"number","value":"NaN"}"#),
        ("-0", r#"{"$":"number","value":"-0"}"#),
        ("-Infinity", r#"{"$":"number","value":"-Infinity"}"#),
        ("2n ** 70n", r#"{"$":"bigint","value":"1180591620717411303424"}"#),
        ("0.1 + 0.2", "0.30000000000000004"),
        (r#""\ud800""#, r#"{"$":"string","hex":"00d8"}"#),
        ("new Date(0)", r#"{"$":"Date","value":"1970-01-01T00:00:00.000Z"}"#),
        ("Buffer.from('a')", r#"{"$":"Buffer","hex":"61"}"#),
        ("new Map([[1, new Set([2])]])", r#"{"$":"Map","entries":[[1,{"$":"Set","members":[2]}]]}"#),
        ("{ b: 1, a: 2 }", r#"{"b":1,"a":2}"#),
        ("{ $: 1 }", r#"{"$":"Object","entries":[["$",1]]}"#),
        ("[, 1]", r#"{"$":"Array","fields":{"1":1,"length":2}}"#),
        ("((a) => (a.a = a))({})", r#"{"a":{"$":"cycle","up":1}}"#),
        ("new Error('e', { cause: 1 })", r#"{"$":"Error","fields":{"message":"e","cause":1}}"#),
        ("spy('db')", r#"{"$":"spy","value":"db"}"#),
    ];
    let snippets = forms.map(|(code, _)| format!("same({code})"));
    let ledger = cases(&snippets.each_ref().map(String::as_str), &[SAME]).ledger();
    assert_eq!(ledger, forms.map(|(_, json)| format!(r#"return case {{"value":{json}}}"#)));
}

#[test]
fn copying_runs_no_getter_or_trap_and_consumes_no_generator() {
    let source = "const say = () => console.log('ran');
        class Lazy { get #rows() { say() } toJSON() { say() } toString() { say() } }
        const lazy = () => [new Lazy(), { get rows() { say() } }, new Proxy({ a: 1 }, { get: say, ownKeys: say })];
        function* once() { yield 1 }
        const use = (_, items) => [...items]";
    assert_eq!(cases(&["use(lazy(), once())"], &[("m.js", source)]).ledger(), [r#"return case {"value":[1]}"#]);
}

#[test]
fn a_change_at_the_far_end_of_a_long_chain_is_seen() {
    let source = "function chain() { let head = 'end'; for (let i = 0; i < 20000; i++) head = { head }; return head }";
    let project = cases(&["chain()"], &[("m.js", source)]);
    project.ledger();
    assert_eq!(project.deltas_after("m.js", "'end'", "'End'"), ["value return case"]);
}

#[test]
fn naming_a_callback_changes_nothing_and_regrouping_a_sum_does() {
    let project =
        cases(&["f(spy('bus'))"], &[("m.js", "function f(bus) { bus.on(() => {}); return 0.1 + 0.2 + 0.3 }")]);
    project.ledger();
    assert_eq!(project.deltas_after("m.js", "() => {}", "function listen() {}"), NONE);
    assert_eq!(project.deltas_after("m.js", "0.2 + 0.3", "(0.2 + 0.3)"), ["value return case"]);
}
