//! ES modules, TypeScript and packages.

use crate::{NONE, cases};

const TYPESCRIPT: &str = "typescript@5.9.3";

#[test]
fn each_case_gets_fresh_modules_of_every_kind() {
    let source = "import { next } from './a.mjs'; import b from './b.cjs'; import c from 'c';
        const f = async () => [next(), b(), c(), (await import('./a.mjs')).next(), import.meta.url.endsWith('m.mjs')]";
    let counter = "let n = 0; module.exports = () => ++n";
    let files = [
        ("m.mjs", source),
        ("a.mjs", "let n = 0; export const next = () => ++n"),
        ("b.cjs", counter),
        ("node_modules/c/index.js", counter),
    ];
    let ledger = cases(&["f()", "f()", "f()"], &files).ledger();
    let results = ledger.iter().filter(|event| *event == r#"return case {"value":[1,1,1,2,true]}"#);
    assert_eq!(results.count(), 3, "{ledger:#?}");
}

#[test]
fn typescript_has_its_own_scope_and_lines_in_either_kind_of_package() {
    let source = "import type { Bell } from './types';
        import { half } from './half.js';
        import { START } from '@/start';
        interface Unused { a: 1 }
        enum Level { Low, High }
        export let rung = 0;
        class Alarm {
            constructor(private readonly bell: Bell) {}
            ring(n: number) { rung++; this.bell.ring(half(n), Level.High) }
        }";
    for manifest in ["{}", r#"{"type": "module"}"#] {
        let files = [
            ("src/alarm.ts", source),
            ("src/half.ts", "export const half = (n: number): number => n / 2"),
            ("src/start.ts", "export const START = 8"),
            ("tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#),
            ("package.json", manifest),
        ];
        let project = cases(&["new Alarm(spy('bell') as Bell).ring(half(8))"], &files).with_package(TYPESCRIPT);
        project.write("src/alarm.ts", format!("{source}\nconsole.assert(START)"));
        let ledger = project.ledger();
        assert_eq!([&ledger[0], &ledger[2]], [r#"call bell.ring {"args":[2,1]}"#, r#"state rung {"value":1}"#]);
        assert_eq!(project.sites(), ["call src/alarm.ts:9"]);
        assert_eq!(project.deltas_after("src/alarm.ts", "./half.js", "./half"), NONE);
    }
}

#[test]
fn typescript_that_does_not_parse_is_refused_with_its_line() {
    let project = cases(&["f()"], &[("m.ts", "\nfunction f(: number {}")]).with_package(TYPESCRIPT);
    project.unmoved(&["record"]).exits(2).says("m.ts:2");
}
