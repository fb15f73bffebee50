//! A case's outcome, the state that it leaves, and its isolation from the others.

use crate::{NONE, cases};

#[test]
fn state_covers_arguments_private_fields_and_the_variables_of_every_module() {
    let cart = "const { count } = require('./tally');
        class Cart { #sum = 0; static made = 0; add(items, same) { this.#sum += items.pop(); Cart.made++; count() } }";
    let tally = "let calls = 0, idle = 0; exports.count = () => { calls++ }";
    let project = cases(&["c = new Cart(); c.add([1, 2], [3])"], &[("cart.js", cart), ("tally.js", tally)]);
    assert_eq!(
        project.ledger()[1..],
        [
            r#"state Cart.made {"value":1}"#,
            r#"state argument 1 {"value":[1]}"#,
            r#"state calls {"value":1}"#,
            r##"state receiver {"value":{"$":"Cart","fields":{"#sum":2}}}"##,
        ]
    );
    assert_eq!(project.deltas_after("cart.js", "items.pop()", "[...items].pop()"), ["missing state argument 1"]);
    assert_eq!(project.deltas_after("cart.js", "items", "prices"), NONE);
}

#[test]
fn the_runtimes_wording_is_no_behaviour_but_the_type_and_the_programs_wording_are() {
    let source = "function sum(items) { for (const item of items); }
        function check() { throw new TypeError('reply is not a function') }";
    let project = cases(&["sum(5)", "check()"], &[("m.js", source)]);
    assert_eq!(project.ledger()[0], r#"raise case {"type":"TypeError","fields":{}}"#);
    assert_eq!(project.deltas_after("m.js", "for (const item of items);", "\n\nitems.forEach(() => {})"), NONE);
    assert_eq!(project.deltas_after("m.js", "for (const item of items);", "Array(-items)"), ["value raise case"]);
    assert_eq!(project.deltas_after("m.js", "reply is", "done is"), ["value raise case"]);
}

#[test]
fn results_are_awaited_and_drained_and_late_callbacks_count() {
    let source = "async function* two() { yield 1; return 2 }
        function later(done) { setTimeout(done, 5000, 'ok') }";
    assert_eq!(
        cases(&["two()", "later(spy('done'))", "new Promise(() => {})"], &[("m.js", source)]).ledger(),
        [
            r#"return case {"yield":1}"#,
            r#"return case {"value":2}"#,
            r#"clock sleep {"seconds":5.0}"#,
            r#"return case {"value":{"$":"undefined"}}"#,
            r#"call done {"args":["ok"]}"#,
            r#"return case {"unfinished":true}"#,
        ]
    );
}

#[test]
fn no_case_sees_what_another_left() {
    for change in ["(globalThis.n = (globalThis.n ?? 0) + 1)", "(process.env.N = (process.env.N ?? '') + 1).length"] {
        let ledger = cases(&["f()", "f()"], &[("m.js", &format!("const f = () => {change}"))]).ledger();
        assert_eq!(ledger.iter().filter(|event| *event == r#"return case {"value":1}"#).count(), 2, "{ledger:#?}");
    }
}

#[test]
fn what_a_module_does_as_it_loads_happens_once_for_each_case() {
    let source = "require('fs').mkdirSync('out'); const id = Math.random(); const f = () => id";
    let ledger = cases(&["f()", "f()"], &[("m.js", source)]).ledger();
    assert_eq!(ledger[0], r#"fs.write out {"op":"mkdir"}"#);
    assert_eq!((ledger.len(), &ledger[2]), (4, &ledger[3]));
}

#[test]
fn a_case_draws_the_same_numbers_whatever_ran_before_it() {
    let source = "const first = () => 0; const draw = () => Math.random()";
    let project = cases(&["void first()", "draw()"], &[("m.js", source)]);
    project.ledger();
    assert_eq!(project.deltas_after("m.js", "() => 0", "() => [0].map(Math.random)"), NONE);
}

#[test]
fn a_case_that_exits_crashes_or_hangs_spoils_no_other() {
    let source = "function hang() { for (;;); } function crash() { Promise.reject(new RangeError('late')) }";
    let project = cases(&["process.exit(3)", "crash()", "hang()", "Number(7)"], &[("m.js", source)]);
    let ledger = project.with_keys("timeout = 3").ledger();
    assert_eq!(ledger[0], r#"exit command {"status":3}"#);
    assert_eq!(ledger[2], r#"raise uncaught {"type":"RangeError","message":"late","fields":{}}"#);
    assert_eq!(ledger.last().unwrap(), r#"return case {"value":7}"#);
}

#[test]
fn an_earlier_sleep_does_not_show_in_the_monotonic_clock() {
    let source = "const nap = () => new Promise((go) => setTimeout(go, 900)), now = () => performance.now()";
    let ledger = cases(&["now()", "nap()", "now()"], &[("m.js", source)]).ledger();
    assert_eq!(ledger[..2], ledger[4..]);
}

#[test]
fn state_covers_the_process_and_the_promises_in_a_result() {
    let source = "process.env.OLD = 'x';
        function f() { process.env.MODE = 'a'; delete process.env.OLD; process.exitCode = 61; globalThis.cfg = 1;
            return [1].map(async (n) => { await new Promise(setImmediate); return n }) }";
    assert_eq!(
        cases(&["f()"], &[("m.js", source)]).ledger()[1..],
        [
            r#"state globalThis.cfg {"value":1}"#,
            r#"state process.env.MODE {"value":"a"}"#,
            r#"state process.env.OLD {"value":{"$":"undefined"}}"#,
            r#"state process.exitCode {"value":61}"#,
            r#"state promise 1 of the result {"value":{"fulfilled":1}}"#,
        ]
    );
}
