use serde_json::json;
use unmoved_ledger::{Event, Kind};

use crate::{compared, exit, log, sentences, spawn, write};

fn changes(old: Event, new: Event) -> Vec<String> {
    compared([old], [new]).deltas().next().unwrap().detail().changes.iter().map(ToString::to_string).collect()
}

fn text_changes(old: &str, new: &str) -> Vec<String> {
    changes(write("a", old), write("a", new))
}

#[test]
fn changed_lines_are_numbered_and_their_invisible_parts_show() {
    assert_eq!(text_changes("a\nb\nc\n", "a\nc\nd\n"), [r#"line 2: removed "b""#, r#"line 3: added "d""#]);
    assert_eq!(text_changes("a\r\nb\n", "a\nb \n"), [r#"line 1: "a\r" -> "a""#, r#"line 2: "b" -> "b ""#]);
    assert_eq!(text_changes("a\n", "a"), [r#"line 1: "a\n" -> "a""#]);
    assert_eq!(text_changes("a\tb", r"a\tb"), [r#"text: "a\tb" -> "a\\tb""#]);
    assert_eq!(text_changes("1 0", "1\u{a0}0"), [r#"text: "1 0" -> "1\u{a0}0""#]);
}

#[test]
fn json_texts_are_explained_by_path_or_else_by_layout() {
    assert_eq!(text_changes(r#"{"a":[{"n":1}]}"#, r#"{"a":[{"n":1.0}]}"#), ["$.a[0].n: 1 -> 1.0"]);
    assert_eq!(text_changes(r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#), [r#"$.(order of keys): "a, b" -> "b, a""#]);
    assert_eq!(text_changes("[1,2]", "[1, 2]"), [r#"text: "[1,2]" -> "[1, 2]""#]);
}

#[test]
fn fields_and_arguments_are_named() {
    assert_eq!(changes(spawn("cp a b"), spawn("cp -f a b")), [r#"args.0: added "-f""#]);
    let open_line = Event::new(Kind::Log, "stdout", &json!({"text": "a", "newline": false}));
    assert_eq!(changes(log("a"), open_line), ["newline: true -> false"]);
}

#[test]
fn details_are_bounded_and_show_a_difference_deep_in_a_line() {
    let long = |middle| format!("{}{middle}{}", "é".repeat(5000), "x".repeat(5000));
    let shown = &changes(log(&long("OLD")), log(&long("NEW")))[0];
    assert!(shown.contains("OLD") && shown.contains("NEW") && shown.chars().count() < 200, "{shown}");
    let comparison = compared([write("a", &"1\n".repeat(100))], [write("a", &"2\n".repeat(100))]);
    let detail = comparison.deltas().next().unwrap().detail();
    assert_eq!((detail.changes.len(), detail.omitted), (20, 80));
}

#[test]
fn each_delta_has_a_plain_sentence() {
    for (old, new, sentence) in [
        (exit(0), exit(3), "the command now ends with status 3, not status 0"),
        (log("5"), log("6"), r#"the line "5" is now "6""#),
        (
            write("a", "x\n1\n2\n"),
            write("a", "x\n3\n4\n"),
            r#"in the write to a, line 2 is now "3", not "1" (and 1 more change)"#,
        ),
        (write("a", "1\n2\n"), write("a", "2\n1\n"), "the write to a has the same lines in another order"),
    ] {
        assert_eq!(sentences(&compared([old], [new])), [sentence]);
    }
    assert_eq!(sentences(&compared([spawn("rm x")], [])), ["the run of `rm x` is gone"]);
}

#[test]
fn events_are_described_in_one_line() {
    let rename = Event::new(Kind::FsWrite, "a.csv", &json!({"op": "rename", "from": "<tmp>"}));
    let described = [log("hi"), write("a", "1\n2\n"), rename, spawn("git push"), exit(0)].map(|event| event.describe());
    let expected =
        [r#"stdout "hi""#, r#"a write 2 lines "1\n2\n""#, "a.csv rename from <tmp>", "git push", "command status 0"];
    assert_eq!(described, expected);
}

#[test]
fn recorded_text_never_reaches_a_terminal_as_controls() {
    let odd = |n| format!("\u{1b}[2J\u{9b}\u{202e}\n{n}");
    let event =
        |kind, n| Event::new(kind, odd(0), &json!({"op": odd(0), odd(0): odd(n), "args": [odd(n)], "signal": odd(n)}));
    let events = |n| [Kind::Log, Kind::FsWrite, Kind::ProcSpawn, Kind::Exit, Kind::Call].map(|kind| event(kind, n));
    let comparison = compared(events(1), events(2));
    assert!(comparison.changed());
    for delta in comparison.deltas() {
        let details: String = delta.detail().changes.iter().map(ToString::to_string).collect();
        let shown = delta.sentence() + &delta.event().describe() + &details;
        assert!(shown.chars().all(|c| c == '…' || c.is_ascii() && !c.is_control()), "{shown:?}");
    }
}
