//! One suite under each runner.

use crate::{NONE, Project, project};

const CODE: &str = "const rate = () => { throw new Error('offline') };
    function pay(db, mail) {
        console.log('paying');
        db.save(rate()); mail.send(Math.random() < 2);
    }\n";

/// `MOCK` and `SPY_ON` stand for the runner's own spelling.
const TESTS: &str = "describe('pay', () => {
        beforeAll(() => console.error('ready'));
        test('stays green', () => {
            const mail = { send() {} };
            SPY_ON(mail, 'send');
            pay({ save: MOCK() }, mail);
        });
        test('fails', () => { throw new RangeError('no') });
        test.skip('waits', () => {});
    });\n";

fn suite(run: &str, export: &str, imports: &str, mock: &str, spy_on: &str) -> Project {
    let tests = TESTS.replace("MOCK", mock).replace("SPY_ON", spy_on);
    let project = project(&format!("run = '{run}'\nstub = {{ 'pay.js:rate' = '3' }}"), &[("package.json", "{}")]);
    project.write("pay.js", format!("{CODE}{export}")).write("pay.test.js", format!("{imports}\n{tests}"));
    project
}

#[track_caller]
fn is_a_gate(project: &Project) {
    assert_eq!(
        project.ledger(),
        [
            "log stderr ready",
            "log stdout paying",
            r#"call rate {"args":[]}"#,
            r#"call save {"args":[3]}"#,
            "random random null",
            r#"call send {"args":[true]}"#,
            r#"exit test {"outcome":"passed"}"#,
            r#"exit test {"outcome":"failed","error":"RangeError"}"#,
            r#"exit test {"outcome":"skipped"}"#,
        ]
    );
    assert_eq!(project.sites()[1..4], ["log pay.js:3", "call pay.js:4", "call pay.js:4"]);
    assert!(project.read(".unmoved/job/ledger.jsonl").contains("pay.test.js > pay > stays green"));
    assert_eq!(project.deltas_after("pay.js", "db.save(rate());", "\nconst due = rate(); db.save(due);"), NONE);
    let swapped = "const due = rate(); mail.send(Math.random() < 2); db.save(due);";
    let deltas = project.deltas_after("pay.js", "db.save(rate()); mail.send(Math.random() < 2);", swapped);
    assert!(deltas.len() == 1 && deltas[0].starts_with("reorder call"), "{deltas:?}");
}

#[test]
fn node_test_is_a_gate() {
    let imports =
        "const { describe, test, before: beforeAll, mock } = require('node:test'), { pay } = require('./pay');";
    is_a_gate(&suite("node --test", "exports.pay = pay", imports, "mock.fn", "mock.method"));
}

#[test]
fn jest_is_a_gate() {
    let imports = "const { pay } = require('./pay');";
    let project = suite("node_modules/.bin/jest", "exports.pay = pay", imports, "jest.fn", "jest.spyOn");
    is_a_gate(&project.with_package("jest@29.7.0"));
}

#[test]
fn vitest_is_a_gate() {
    let imports = "import { describe, test, beforeAll, vi } from 'vitest'; import { pay } from './pay.js';";
    let project = suite("node_modules/.bin/vitest run", "export { pay }", imports, "vi.fn", "vi.spyOn");
    is_a_gate(&project.with_package("vitest@3.2.4"));
}

#[test]
fn files_take_turns_and_a_new_subtest_is_no_delta() {
    let file = "const { test } = require('node:test'), fs = require('node:fs');
        test('holds the lock', async (t) => {
            fs.mkdirSync('lock');
            for (const name of ['x']) await t.test(name, () => new Promise((go) => setTimeout(go, 500)));
            fs.rmdirSync('lock');
        });";
    let project = project("run = 'node --test --test-concurrency=2'", &[("a.test.js", file), ("b.test.js", file)]);
    let ledger = project.ledger();
    assert_eq!(ledger.iter().filter(|event| event.ends_with(r#"{"outcome":"passed"}"#)).count(), 4, "{ledger:#?}");
    assert_eq!(project.deltas_after("a.test.js", "['x']", "['w', 'x']"), NONE);
}

#[test]
fn a_call_on_an_automatic_mock_of_a_class_is_one_event() {
    let test = "jest.mock('./mail'); const Mail = require('./mail');
        test('sends', () => { const mail = new Mail(); mail.send(1); mail.send(1) })";
    let files = [("package.json", "{}"), ("mail.js", "module.exports = class Mail { send() {} }"), ("a.test.js", test)];
    let ledger = project("run = 'node_modules/.bin/jest'", &files).with_package("jest@29.7.0").ledger();
    assert_eq!(ledger.iter().filter(|event| event.starts_with("call send")).count(), 2, "{ledger:#?}");
}
