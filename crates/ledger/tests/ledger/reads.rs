use fastrand::Rng;
use serde_json::json;
use unmoved_ledger::{Class, Comparison, Event, Kind, Rules};

use crate::{classes, compared, compared_by, headers, log, sentences};

fn read(kind: Kind, target: &str) -> Event {
    Event::new(kind, target, &json!(null))
}

#[test]
fn reads_anywhere_change_no_delta() {
    let reads = [read(Kind::Clock, "now"), read(Kind::Random, "uuid"), read(Kind::EnvRead, "TZ")];
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let plain =
            [(); 2].map(|()| (0..rng.usize(..9)).map(|_| log(&format!("row {}", rng.u8(..6)))).collect::<Vec<_>>());
        let [old, new] = plain.clone().map(|mut events| {
            for at in (0..rng.usize(3..9)).map(|at| at % reads.len()) {
                events.insert(rng.usize(..=events.len()), reads[at].clone());
            }
            events
        });
        let ids = |comparison: &Comparison| comparison.deltas().map(|delta| delta.id()).collect::<Vec<_>>();
        let (with, without) = (compared(old, new.clone()), compared(plain[0].clone(), plain[1].clone()));
        assert_eq!((ids(&with), sentences(&with)), (ids(&without), sentences(&without)), "seed {seed}");
        let first = with.first_divergence().and_then(|divergence| new.get(divergence.new_index));
        assert!(first.is_none_or(|event| !event.is_read()), "seed {seed}");
    }
}

#[test]
fn a_read_that_moves_or_repeats_is_a_remark_unless_reads_are_strict() {
    let (now, line) = (read(Kind::Clock, "now"), log("a"));
    let old = [now.clone(), line.clone()];
    for new in [vec![line.clone(), now.clone()], vec![now.clone(), now, line]] {
        for header in headers() {
            let lenient = compared_by(&Rules::default(), &header, &old, &new);
            assert!(!lenient.changed() && lenient.remarks().other_reads == ["command"]);
            let strict = compared_by(&Rules { strict_reads: true, ..Rules::default() }, &header, &old, &new);
            assert!(strict.changed() && strict.remarks().other_reads.is_empty());
        }
    }
}

#[test]
fn another_set_of_variables_is_one_delta_for_each() {
    let variables = |names: [&str; 3]| names.map(|name| read(Kind::EnvRead, name));
    let comparison = compared(variables(["TZ", "RATE", "RATE"]), variables(["FEE", "FEE", "TZ"]));
    let expected = ["the read of the variable RATE is gone", "the read of the variable FEE is new"];
    assert_eq!(sentences(&comparison), expected);
    assert!(comparison.remarks().other_reads.is_empty());
    assert_eq!(comparison.first_divergence().unwrap().new_index, 0);
}

#[test]
fn a_sleep_is_an_event_like_any_other() {
    let sleep = Event::new(Kind::Clock, "sleep", &json!({"seconds": 1}));
    assert_eq!(classes(&compared([sleep.clone(), log("a")], [log("a"), sleep])), [Class::Reorder]);
}
