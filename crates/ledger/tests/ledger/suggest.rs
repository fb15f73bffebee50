use serde_json::json;
use unmoved_ledger::{Cause, Event, Kind, Mask, Suggestion, suggest};

use crate::{compared, exit, from_entry, ledger, log, logs, spawn, write};

/// The suggestions for two runs, after checking that their masks, read back from TOML, settle both and a third.
fn settled(runs: [Vec<Event>; 3]) -> Vec<Suggestion> {
    let suggestions = suggest(&compared(runs[0].clone(), runs[1].clone()));
    let masks: Vec<Mask> = suggestions.iter().map(|found| from_entry(&toml_of(found))).collect();
    let [first, second, third] = runs.map(|events| {
        let mut ledger = ledger(events);
        ledger.mask(&masks);
        ledger
    });
    assert_eq!((&first, &first), (&second, &third), "{:?}", suggestions.iter().map(toml_of).collect::<Vec<_>>());
    suggestions
}

fn toml_of(suggestion: &Suggestion) -> String {
    suggestion.mask.as_ref().unwrap_or_else(|| panic!("{suggestion:?}")).to_toml()
}

#[test]
fn the_mask_keeps_the_words_around_it() {
    let found = settled([12, 7, 130].map(|ms| vec![log(&format!("5 rows took {ms} ms"))]));
    let expected = "[[mask]]\nscenario = \"nightly\"\nkind = \"log\"\ntarget = \"stdout\"\npattern = '^\\d+ rows took (\\d+) ms$'\n";
    assert_eq!(found.iter().map(toml_of).collect::<Vec<_>>(), [expected]);
}

#[test]
fn a_mask_outlives_the_numbers_around_it_and_does_not_hide_them() {
    let run = |wall: u32, rest: &str| vec![log(&format!("wall {wall} ms, {rest} free"))];
    let found = suggest(&compared(run(12, "user 0.5s, 3MB"), run(7, "user 0.5s, 3MB")));
    let mut third = ledger(run(9, "user 11s, 40MB"));
    third.mask(&[from_entry(&toml_of(&found[0]))]);
    assert_eq!(third.cases[0].events, [log("wall <masked> ms, user 11s, 40MB free")]);
}

#[test]
fn the_cause_is_judged_from_the_text() {
    let uuids = ["1a", "2b", "3c"].map(|end| format!("123e4567-e89b-12d3-a456-4266141740{end}"));
    for (cause, template, values) in [
        (Cause::Duration, "done in {}s.", ["0.52", "1.3", "12"]),
        (Cause::Duration, "elapsed: {}", ["0.52", "0.61", "0.7"]),
        (Cause::Timestamp, "[{}] up", ["2026-01-01T10:00:01", "2026-01-01T10:00:02", "2027-02-03T04:05:06"]),
        (Cause::Timestamp, "at {}", ["1767225600", "1767225601", "1767229999"]),
        (Cause::Address, "<Job at {}>", ["0x7f3a10", "0x7f9b20", "0x55aa"]),
        (Cause::Address, "Job@{}", ["1b6d3586", "4554617c", "74a14482"]),
        (Cause::RandomId, "run {}", [&uuids[0], &uuids[1], &uuids[2]].map(String::as_str)),
        (Cause::RandomId, "got {} (new)", ["a8Xk-3_pQz9", "Zq7Kw2Xm9Pv", "k_9-aa0Pq1x"]),
        (Cause::Port, "on 127.0.0.1:{}/", ["40123", "51999", "33001"]),
        (Cause::Memory, "peak {}MB", ["120", "118", "99"]),
        (Cause::ProcessId, "pid={}", ["12", "13", "140"]),
        (Cause::Unknown, "picked {}", ["red", "green", "pink"]),
    ] {
        let found = settled(values.map(|value| vec![log(&template.replace("{}", value))]));
        assert_eq!(found.iter().map(|found| found.cause).collect::<Vec<_>>(), [cause], "{template}");
    }
}

#[test]
fn many_lines_that_vary_alike_share_one_mask() {
    let name = |row: usize| "abcdefghijklmnopqrstuvwxyz"[row..=row].repeat(3);
    let lines = |run| (0..26).map(|row| log(&format!("{} {row} took {} ms", name(row), row + run))).collect();
    assert_eq!(settled([1, 2, 3].map(lines)).len(), 1);

    let table = |run| (0..26).map(|row| format!("{row},{},0.{},{row}\r\n", name(row), row + run)).collect::<String>();
    let found = settled([1, 2, 3].map(|run| vec![write("out/a[1].csv", &table(run))]));
    assert_eq!(found.iter().map(|found| found.field.as_deref()).collect::<Vec<_>>(), [Some("text")]);
}

#[test]
fn targets_arguments_and_numbers_can_be_masked() {
    let run = |port: u32| {
        let gzip = Event::new(Kind::FsWrite, "a.gz", &json!({"op": "write", "gzip": {"mtime": port}}));
        vec![write(&format!("run-{port}00.log"), &format!("port {port}")), spawn(&format!("curl -p {port}")), gzip]
    };
    let fields: Vec<_> = settled([40001, 40002, 50003].map(run)).into_iter().filter_map(|found| found.field).collect();
    assert_eq!(fields, ["target", "text", "gzip.mtime", "args.1"]);
}

#[test]
fn no_mask_is_offered_where_none_can_help() {
    for (old, new, cause) in [
        (logs(&["a", "b", "c"]), logs(&["c", "b", "a"]), Cause::Order),
        (vec![write("a", "1\n2\n")], vec![write("a", "2\n1\n")], Cause::Order),
        (logs(&["a"]), logs(&["a", "retry"]), Cause::Occurrence),
        (vec![write("a.csv", "")], vec![write("b.csv", "")], Cause::Occurrence),
        (logs(&["all is well"]), logs(&["it broke"]), Cause::Unknown),
        (vec![exit(0)], vec![exit(1)], Cause::Unknown),
    ] {
        let found: Vec<_> =
            suggest(&compared(old, new)).iter().map(|found| (found.cause, found.mask.is_some())).collect();
        assert_eq!(found, [(cause, false)]);
    }
}
