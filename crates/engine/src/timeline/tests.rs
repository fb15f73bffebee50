//! The timeline on its own: records in, events out, and no process.

use fastrand::Rng;
use unmoved_sandbox::{Act, FileChange, Opening, Record, Stream};

use super::{Places, cases};

fn ledger(records: Vec<Record>) -> Vec<String> {
    let places = Places::new("/src/repo/app".into(), "/src/repo".into(), Some("/home/user".into()));
    let events = cases(records, &places).0.remove(0).events;
    events.iter().map(|event| format!("{} {}", event.target, event.payload())).collect()
}

fn file(path: &str, change: FileChange) -> Record {
    Record { pid: 1, thread: 1, act: Act::File { path: path.into(), change } }
}

fn create(path: &str, private: bool) -> Record {
    let created = Some(if private { 0o600 } else { 0o644 });
    file(path, FileChange::Opened(Opening { created, appending: false, exclusive: private }))
}

fn print(text: &[u8]) -> Record {
    Record { pid: 1, thread: 1, act: Act::Printed { stream: Stream::Stdout, bytes: text.to_vec() } }
}

fn start(pid: i32, program: &str) -> Record {
    Record { pid, thread: 1, act: Act::Started { program: program.into(), arguments: Vec::new(), folder: "/".into() } }
}

/// Whether a file of this name is taken for a temp file when it is written and then renamed.
fn is_temp(name: &str, private: bool) -> bool {
    let path = format!("/src/repo/app/{name}");
    let ledger = ledger(vec![create(&path, private), file("/src/repo/app/out", FileChange::RenamedFrom(path.into()))]);
    ledger[0].starts_with("<tmp> ")
}

#[test]
fn how_bytes_are_cut_into_calls_changes_nothing() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let text: Vec<u8> = (0..rng.usize(1..200)).map(|_| *rng.choice(b"ab\n\r \xc3\xa9").unwrap()).collect();
        let records = |size: usize| {
            let writes = text.chunks(size).enumerate().map(|(index, bytes)| {
                file("/f", FileChange::Wrote { offset: (index * size) as u64, at_end: true, bytes: bytes.to_vec() })
            });
            [create("/f", false)].into_iter().chain(writes).chain(text.chunks(size).map(print)).collect()
        };
        assert_eq!(ledger(records(rng.usize(1..20))), ledger(records(text.len())), "seed {seed}");
    }
}

#[test]
fn children_start_in_the_order_of_their_forks_and_the_first_is_the_command() {
    let fork = |child| Record { pid: 1, thread: 1, act: Act::Forked { child } };
    let records = vec![fork(2), fork(3), fork(4), start(4, "/bin/sort"), start(3, "/bin/grep"), start(2, "/bin/cat")];
    assert_eq!(ledger(records), [r#"grep {"args":[]}"#, r#"sort {"args":[]}"#]);
}

#[test]
fn targets_are_relative_to_the_project_or_the_home() {
    let paths = ["/src/repo/app/a", "/src/repo/lib/b", "/home/user/.c", "/tmp/d", "/src/repository/e"];
    let ledger = ledger(paths.map(|path| file(path, FileChange::Deleted)).into());
    let targets: Vec<&str> = ledger.iter().map(|event| event.split(' ').next().unwrap()).collect();
    assert_eq!(targets, ["a", "../lib/b", "~/.c", "/tmp/d", "/src/repository/e"]);
}

#[test]
fn nearly_every_name_from_the_usual_generators_is_a_temp_name() {
    const LETTERS_AND_DIGITS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    const PYTHON: &str = "abcdefghijklmnopqrstuvwxyz0123456789_";
    let mut rng = Rng::with_seed(1);
    for (pattern, alphabet, length, private) in [
        ("sed*", LETTERS_AND_DIGITS, 6, true),
        ("report.*", LETTERS_AND_DIGITS, 6, true),
        ("tmp.*", LETTERS_AND_DIGITS, 10, true),
        ("tmp*.json", PYTHON, 8, true),
        ("export-*.csv", PYTHON, 8, true),
        (".new-*", "0123456789", 9, true),
        ("data.*.tmp", "0123456789abcdef", 12, false),
        ("data.json.*", "0123456789abcdef", 16, false),
        (".*.tmp", &PYTHON[..36], 10, false),
    ] {
        let mut name = || {
            pattern.replace(
                '*',
                &(0..length).map(|_| rng.choice(alphabet.as_bytes()).map(|&c| c as char).unwrap()).collect::<String>(),
            )
        };
        let missed: Vec<String> = (0..300).map(|_| name()).filter(|name| !is_temp(name, private)).collect();
        assert!(missed.len() <= 6, "{pattern}: {missed:?}");
    }
}

#[test]
fn fixed_names_and_names_that_carry_data_stay() {
    for name in ["job.lock", "index.json.new", "settings.tmp", "credentials.part", "Makefile.new"] {
        assert!(!is_temp(name, false) && !is_temp(name, true), "{name}");
    }
    for name in [
        "order-100234.lock",
        "invoice-1001.csv",
        "export-20260101.csv",
        "app.log.1",
        "sha256sums",
        "monthly_report.csv.tmp",
    ] {
        assert!(!is_temp(name, false), "{name}");
    }
}

#[test]
fn a_name_that_lives_on_in_a_result_stays() {
    let records = vec![
        create("/tmp/day-20260101", false),
        create("/out/day-20260101.gz", false),
        file("/tmp/day-20260101", FileChange::Deleted),
    ];
    assert!(ledger(records).iter().all(|event| event.contains("day-20260101")));
}

#[test]
fn text_that_only_resembles_a_trace_stays() {
    for line in [
        "    at 10:30:45",
        "\tat home (late)",
        "orders.csv: line 3: bad amount",
        "bad row at orders.csv line 3.",
        "/data/in.csv:12",
    ] {
        assert_eq!(
            ledger(vec![print(format!("{line}\n").as_bytes())]),
            [format!("stdout {}", serde_json::json!(line))]
        );
    }
}
