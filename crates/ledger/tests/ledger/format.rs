use fastrand::Rng;
use serde_json::{Value, json};
use unmoved_ledger::{Case, Event, Header, Kind, Ledger, Payloads, ReadError, Redactor, Site, compare, suggest};

use crate::{exit, file_of, ledger, log, write};

const FILE: &str = r#"{"format":"unmoved-ledger","version":1,"scenario":"nightly","payloads":"readable"}
{"case":"command"}
{"kind":"log","target":"stdout","payload":"café\r"}
{"kind":"fs.write","target":"out/a","payload":{"op":"write","text":"1 / 2\n"}}
{"kind":"exit","target":"command","payload":{"status":0}}
{"end":"ledger"}
"#;

fn sample() -> Ledger {
    ledger([log("café\r"), write("out/a", "1 / 2\n"), exit(0)])
}

fn error(file: &str) -> String {
    Ledger::read(file.as_bytes()).unwrap_err().to_string()
}

#[test]
fn version_1_is_written_and_read() {
    assert_eq!(file_of(&sample()), FILE);
    assert_eq!(Ledger::read(FILE.as_bytes()).unwrap(), sample());
}

#[test]
fn what_editors_and_git_do_changes_nothing() {
    for file in [
        format!("\u{feff}{FILE}"),
        FILE.replace('\n', "\r\n"),
        FILE.replace('\n', " \t\n\n"),
        FILE.trim_end().to_owned(),
        FILE.replace("\":", "\" : ").replace(",\"", ",\t\""),
        FILE.replace('é', r"\u00E9").replace('/', r"\/").replace(r"\r", r"\u000d").replace("op", r"\u006fp"),
    ] {
        assert_eq!(Ledger::read(file.as_bytes()).unwrap(), sample(), "{file}");
    }
}

#[test]
fn each_sort_of_damage_has_its_own_error() {
    let with_line_3 = |line: &str| FILE.replacen(r#"{"kind":"log""#, &format!("{line}\n{{\"kind\":\"log\""), 1);
    for (file, expected) in [
        ("\n".to_owned(), "the file is empty"),
        ("name,total\n".to_owned(), "line 1 is not the header of a ledger"),
        ("{\n\"a\": 1}\n".to_owned(), "line 1 is not the header of a ledger"),
        (r#"{"format":"unmoved-ledger","version":2}"#.to_owned(), "format version 2"),
        (with_line_3("<<<<<<< HEAD"), "line 3 is the marker of an unresolved merge conflict"),
        (format!("<<<<<<< HEAD\n{FILE}"), "line 1 is the marker"),
        (with_line_3(r#"{"kind":"log""#), "line 3 is malformed"),
        (with_line_3(r#"{"kind":"lag","target":"a","payload":1}"#), "line 3 is malformed: unknown variant `lag`"),
        (with_line_3(r#"{"kind":"log","target":"a","payload":"\ud800"}"#), "line 3 is malformed"),
        (with_line_3(r#"{"case":"command"}"#), "a second case is named `command`"),
        (FILE.replace("{\"case\":\"command\"}\n", ""), "line 2 is malformed: an event comes before the first case"),
        (FILE.repeat(2), "line 7 is malformed: it comes after the closing line"),
    ] {
        assert!(error(&file).contains(expected), "{file}: {}", error(&file));
    }
}

#[test]
fn a_cut_at_any_byte_is_a_truncation() {
    for end in 2..FILE.len() - 1 {
        let result = Ledger::read(&FILE.as_bytes()[..end]);
        assert!(matches!(result, Err(ReadError::Truncated { .. })), "{end}: {result:?}");
    }
}

#[test]
fn a_payload_that_cannot_be_parsed_is_still_compared() {
    let deep = format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000));
    for payload in [deep.as_str(), "1e999"] {
        let mut odd = Ledger::read(FILE.replace(r#""café\r""#, payload).as_bytes()).unwrap();
        odd.redact(&Redactor::default());
        let vault = odd.seal();
        let mut comparison = compare(sample(), odd).unwrap();
        comparison.explain_with(vault);
        assert!(comparison.deltas().next().unwrap().sentence().starts_with("the line"));
        assert_eq!(suggest(&comparison).len(), 1);
    }
}

#[test]
fn kinds_are_displayed_and_parsed_by_their_names() {
    assert_eq!("env.read".parse::<Kind>().unwrap().to_string(), "env.read");
    assert!("fs".parse::<Kind>().unwrap_err().to_string().contains("`fs.write`"));
}

fn random_text(rng: &mut Rng) -> String {
    let pieces = ["a", " ", "\n", "\r", "\"", "\\", "\\u", "/", "\0", "\u{7f}", "\u{feff}", "é", "😀", "<<<<<<<"];
    (0..rng.usize(..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn random_value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..4 + 2 * depth.min(1)) {
        0 => json!([null, rng.bool(), rng.i64(..)]),
        1 => json!(f64::from_bits(rng.u64(..))),
        2 | 3 => json!(random_text(rng)),
        4 => (0..rng.usize(..3)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..3)).map(|_| (random_text(rng), random_value(rng, depth - 1))).collect(),
    }
}

#[test]
fn any_ledger_survives_a_round_trip_with_one_line_to_an_event() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut header = Header::new(random_text(rng), if rng.bool() { Payloads::Digest } else { Payloads::Readable });
        header.reason = rng.bool().then(|| random_text(rng));
        header.secrets.insert(random_text(rng), random_text(rng));
        let mut event = || {
            let mut event = Event::new(Kind::Call, random_text(rng), &random_value(rng, 3));
            event.site = rng.bool().then(|| Box::new(Site { file: random_text(rng), line: rng.u32(..) }));
            event
        };
        let case = |number| Case { name: format!("{number}"), events: (0..number).map(|_| event()).collect() };
        let ledger = Ledger::new(header, (0..seed % 5).map(case).collect());

        assert!(ledger.events().all(|event| *event == Event::new(event.kind, &*event.target, &event.payload())));

        let file = file_of(&ledger);
        assert_eq!(file.lines().count(), 2 + ledger.cases.len() + ledger.events().count());
        let read = Ledger::read(file.as_bytes()).unwrap();
        assert_eq!((file_of(&read), read), (file, ledger), "seed {seed}");
    }
}
