//! Time and peak memory to read and compare two ledger files of a million events.
//!
//! Each shape is measured in a process of its own, so that its peak is its own. An argument picks shapes by name.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use fastrand::Rng;
use serde_json::json;
use unmoved_ledger::{Event, Header, Kind, Ledger, Payloads, Redactor, compare};

const EVENTS: usize = 1_000_000;

/// A name, the symbol at each place of the old ledger, and the edit that gives the new one.
type Shape = (&'static str, fn(usize) -> usize, fn(&mut [usize], &mut Rng));

const SHAPES: [Shape; 9] = [
    ("identical", |at| at, |_, _| {}),
    ("a few moved", |at| at, |symbols, rng| move_some(symbols, rng, 10)),
    ("all shuffled", |at| at, |symbols, rng| rng.shuffle(symbols)),
    ("100 sorts, shuffled", |at| at % 100, |symbols, rng| rng.shuffle(symbols)),
    ("all alike, a few moved", |at| usize::from(at % 99_999 == 7), |symbols, rng| move_some(symbols, rng, 10)),
    ("periodic, a few moved", |at| at % 7, |symbols, rng| move_some(symbols, rng, 10)),
    (
        "periodic, 10000 changed",
        |at| at % 7,
        |symbols, rng| (0..10_000).for_each(|_| symbols[rng.usize(..EVENTS)] += 1),
    ),
    ("all changed", |at| at, |symbols, _| symbols.iter_mut().for_each(|symbol| *symbol += EVENTS)),
    (
        "all changed and shuffled",
        |at| at,
        |symbols, rng| {
            symbols.iter_mut().for_each(|symbol| *symbol += EVENTS);
            rng.shuffle(symbols);
        },
    ),
];

fn move_some(symbols: &mut [usize], rng: &mut Rng, count: usize) {
    for _ in 0..count {
        let start = rng.usize(..EVENTS - 1);
        symbols[start..rng.usize(start + 1..EVENTS)].rotate_left(1);
    }
}

fn event(symbol: usize) -> Event {
    let (order, total) = (symbol % EVENTS, symbol / EVENTS * 7 + symbol % 1000);
    let line = format!("order {order} settled, total {total}.50 EUR");
    match symbol % 10 {
        9 => Event::new(Kind::FsWrite, format!("out/{order}.txt"), &json!({"op": "write", "text": line})),
        _ => Event::new(Kind::Log, "stdout", &json!(line)),
    }
}

fn ledger(symbols: &[usize]) -> Ledger {
    Ledger::command(Header::new("million", Payloads::Readable), symbols.iter().copied().map(event).collect())
}

fn measure(name: &str, folder: &Path) {
    let started = Instant::now();
    let read = |file| Ledger::read(BufReader::new(File::open(folder.join(file)).unwrap())).unwrap();
    let (old, new) = (read("old"), read("new"));
    let reading = started.elapsed().as_secs_f64();
    let deltas = compare(old, new).unwrap().deltas().len();
    let total = started.elapsed().as_secs_f64();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")).unwrap();
    let megabytes = peak.parse::<u64>().unwrap() * 1024 / 1_000_000;
    println!("{name:26} {total:5.2} s ({reading:.2} s reading) {megabytes:4} MB {deltas:8} deltas");
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [name, folder] = args.as_slice() {
        return measure(name, Path::new(folder));
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, symbol, edit) in SHAPES.into_iter().filter(|(name, ..)| args.iter().all(|arg| name.contains(arg))) {
        let mut symbols: Vec<usize> = (0..EVENTS).map(symbol).collect();
        ledger(&symbols).write(File::create(folder.path().join("old")).unwrap()).unwrap();
        edit(&mut symbols, &mut Rng::with_seed(1));
        ledger(&symbols).write(File::create(folder.path().join("new")).unwrap()).unwrap();
        assert!(
            Command::new(std::env::current_exe().unwrap()).arg(name).arg(folder.path()).status().unwrap().success()
        );
    }
    let mut clean = ledger(&(0..EVENTS).collect::<Vec<_>>());
    let started = Instant::now();
    clean.redact(&Redactor::new([("PAY_TOKEN", "a made-up value")]));
    println!("{:26} {:5.2} s", "redacting clean events", started.elapsed().as_secs_f64());
}
