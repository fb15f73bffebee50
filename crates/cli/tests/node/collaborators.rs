//! `spy`, `stub` and `watch`.

use crate::{NONE, cases, project};

#[test]
fn a_spy_replies_in_series_raises_and_can_be_awaited_or_chained() {
    let source = "async function f(db, done) {
        const got = [db.get(), await db.get(), await db.get(1).then((n) => -n), db.other(), done.call(null, 5)];
        try { db.put() } catch (error) { return [...got, error.message] } }";
    let snippet = "f(spy('db', { get: series(1, 2), put: raises(new Error('full')) }), spy('done', { '()': 9 }))";
    let ledger = cases(&[snippet], &[("m.js", source)]).ledger();
    assert_eq!(ledger[4], r#"call done {"args":[5]}"#);
    assert_eq!(ledger[6], r#"return case {"value":[1,2,-2,{"$":"undefined"},9,"full"]}"#);
}

#[test]
fn a_stub_holds_however_the_function_is_defined() {
    let forms = [
        "function rate() { throw 1 }\nmodule.exports = { rate }",
        "'use strict'\nconst rate = () => { throw 1 }, other = 1\nexports.rate = rate",
        "exports.rate = function () { throw 1 }",
        "module.exports = { rate() { throw 1 } }",
    ];
    let source = "const { rate } = require('./rates'); const f = () => rate('EUR')";
    let project = cases(&["f()"], &[("m.js", source), ("rates.js", forms[0])]);
    let project = project.with_keys("stub = { 'rates.js:rate' = '1.25' }");
    assert_eq!(project.ledger(), [r#"call rate {"args":["EUR"]}"#, r#"return case {"value":1.25}"#]);
    for form in &forms[1..] {
        assert_eq!(project.deltas_after("rates.js", forms[0], form), NONE, "{form}");
    }
    assert_eq!(project.deltas_after("m.js", source, "const f = () => 1.25"), ["missing call rate"]);
}

#[test]
fn a_command_has_its_methods_and_inner_calls_watched_in_either_kind_of_module() {
    let mail = "class Mailer { async send(to) { return this.sign(trim(to)) } sign = (text) => text + '!' }
        function trim(text) { return text.trim() }\n";
    for (extension, export, import) in [
        ("cjs", "exports.Mailer = Mailer", "const { Mailer } = require('./mail.cjs')"),
        ("mjs", "export { Mailer }", "import { Mailer } from './mail.mjs'"),
    ] {
        let watched = ["Mailer.send", "Mailer.sign", "trim"].map(|name| format!("mail.{extension}:{name}"));
        let job = project(&format!("run = 'node job.{extension}'\nwatch = {watched:?}"), &[]);
        job.write(&format!("mail.{extension}"), format!("{mail}{export}"));
        job.write(&format!("job.{extension}"), format!("{import}\nnew Mailer().send(' a')"));
        assert_eq!(
            job.ledger()[..6],
            [
                r#"call Mailer.send {"args":[" a"]}"#,
                r#"call trim {"args":[" a"]}"#,
                r#"return trim {"value":"a"}"#,
                r#"call Mailer.sign {"args":["a"]}"#,
                r#"return Mailer.sign {"value":"a!"}"#,
                r#"return Mailer.send {"value":"a!"}"#,
            ]
        );
    }
}

#[test]
fn a_spy_can_be_a_listener_and_can_have_a_method_named_call() {
    let source = "function f(heard, rpc) { const bus = new (require('events'))();
        bus.on('x', heard).emit('x', 1); heard.call(bus, 2); rpc.call({ id: 3 }) }";
    assert_eq!(
        cases(&["f(spy('heard'), spy('rpc'))"], &[("m.js", source)]).ledger()[..3],
        [r#"call heard {"args":[1]}"#, r#"call heard {"args":[2]}"#, r#"call rpc.call {"args":[{"id":3}]}"#]
    );
}

#[test]
fn a_function_inside_a_modules_wrapper_can_be_stubbed() {
    let source = "(function () { function rate() { throw 1 } exports.f = () => rate() })()";
    let project = cases(&["f()"], &[("m.js", source)]).with_keys("stub = { 'm.js:rate' = '2' }");
    assert_eq!(project.ledger(), [r#"call rate {"args":[]}"#, r#"return case {"value":2}"#]);
}

#[test]
fn a_reply_can_be_chained_from_a_variable_or_a_helper_but_a_lost_return_shows() {
    let body = "return db.get(1).then((n) => db.put(n).then(() => n)).catch(() => db.bad().catch(() => 0))";
    let source = format!("function f(db) {{ {body} }}");
    let snippets = ["f(spy('db', { get: 2 }))", "f(spy('db', { get: raises(Error), bad: raises(Error) }))"];
    let project = cases(&snippets, &[("m.js", &source)]);
    let ledger = project.ledger();
    assert_eq!([&ledger[2], &ledger[5]], [r#"return case {"value":2}"#, r#"return case {"value":0}"#]);
    assert_eq!(project.deltas_after("m.js", "return db.get(1)", "const got = db.get(1); return got"), NONE);
    assert_eq!(project.deltas_after("m.js", "return db.get(1)", "const get = () => db.get(1); return(get())"), NONE);
    let put = "db.put(n).then(() => n)";
    assert_eq!(project.deltas_after("m.js", put, "{ const p = db.put(n); return p.then(() => n) }"), NONE);
    assert_ne!(project.deltas_after("m.js", "db.put(n)", "(() => { db.put(n) })()"), NONE);
}

#[test]
fn a_watched_function_is_followed_behind_a_re_export() {
    let fee = "export function fee(n) { return n * 2 }";
    let files = [
        ("m.mjs", "import { fee } from './fees.mjs'; const f = () => fee(2)"),
        ("fees.mjs", fee),
        ("pricing.mjs", "export const price = (n) => n * 2;\nexport * from './moved.js'"),
        ("moved.js", fee),
    ];
    let project = cases(&["f()"], &files).with_keys("watch = ['fees.mjs:fee']");
    assert_eq!(project.ledger()[0], r#"call fee {"args":[2]}"#);
    for moved in ["export { fee } from './pricing.mjs'", "import { price as fee } from './pricing.mjs'; export { fee }"]
    {
        assert_eq!(project.deltas_after("fees.mjs", fee, moved), NONE, "{moved}");
    }
}
