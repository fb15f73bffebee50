//! The comparison against a plain second implementation, on seeded random ledgers.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use unmoved_ledger::{Class, Comparison, Event};

use crate::{classes, compared, log, spawn, write};

fn plain_lcs(old: &[Event], new: &[Event]) -> usize {
    let mut row = vec![0; new.len() + 1];
    for from in old {
        let above = row.clone();
        for (at, to) in new.iter().enumerate() {
            row[at + 1] = if from == to { above[at] + 1 } else { above[at + 1].max(row[at]) };
        }
    }
    row[new.len()]
}

/// By how many the new count of each event exceeds the old.
fn surplus<'a>(old: impl Iterator<Item = &'a Event>, new: impl Iterator<Item = &'a Event>) -> HashMap<&'a Event, i32> {
    let mut counts = HashMap::new();
    old.for_each(|event| *counts.entry(event).or_default() -= 1);
    new.for_each(|event| *counts.entry(event).or_default() += 1);
    counts.retain(|_, count| *count != 0);
    counts
}

fn mixed(symbol: usize) -> Event {
    match symbol % 4 {
        0 => write(&format!("out/{}", symbol % 3), &format!("row {symbol}")),
        1 => spawn(&format!("cp a{} b{}", symbol % 5, symbol)),
        2 => log(&format!("step {} of {symbol}", symbol % 3)),
        _ => log(&format!("w{symbol}")),
    }
}

/// Events of which none can be a changed form of another.
fn unrelated(symbol: usize) -> Event {
    write(&format!("out/{symbol}"), "")
}

fn random_pair(seed: u64, event: fn(usize) -> Event) -> (Vec<Event>, Vec<Event>) {
    let mut rng = Rng::with_seed(seed);
    let symbols = [1, 2, 3, 8, 40, 1000][rng.usize(..6)];
    let old: Vec<Event> = (0..rng.usize(..50)).map(|_| event(rng.usize(..symbols))).collect();
    let mut new = old.clone();
    for _ in 0..[1, 3, 10, 60][rng.usize(..4)] {
        let taken = (!new.is_empty() && rng.u8(..4) > 0).then(|| new.remove(rng.usize(..new.len())));
        let put = if rng.bool() { taken } else { Some(event(rng.usize(..symbols + 9))) };
        if let Some(put) = put {
            new.insert(rng.usize(..=new.len()), put);
        }
    }
    (old, new)
}

/// The deltas account for every event exactly once, and what they leave in place is in order.
fn assert_sound(old: &[Event], new: &[Event], comparison: &Comparison, seed: u64) {
    let of = |wanted: fn(Class) -> bool| comparison.deltas().filter(move |delta| wanted(delta.class()));
    let unequal = of(|class| class != Class::Reorder);
    let (gone, come) = (unequal.clone().filter_map(|d| d.old_event()), unequal.clone().filter_map(|d| d.new_event()));
    let expected = surplus(old.iter(), new.iter());
    assert_eq!(
        gone.clone().count() + come.clone().count(),
        expected.values().map(|n| n.unsigned_abs() as usize).sum::<usize>()
    );
    assert_eq!(surplus(gone, come), expected, "seed {seed}");

    let displaced = of(|class| class != Class::Value);
    let old_out: HashSet<usize> = displaced.clone().filter_map(|delta| delta.old_index()).collect();
    let new_out: HashSet<usize> = displaced.filter_map(|delta| delta.new_index()).collect();
    let values: HashSet<_> = of(|class| class == Class::Value).map(|d| (d.old_index(), d.new_index())).collect();
    assert_eq!(old.len() - old_out.len(), new.len() - new_out.len(), "seed {seed}");
    let staying =
        (0..old.len()).filter(|at| !old_out.contains(at)).zip((0..new.len()).filter(|at| !new_out.contains(at)));
    for (from, to) in staying {
        assert_eq!(old[from] != new[to], values.contains(&(Some(from), Some(to))), "seed {seed}");
        assert_eq!((old[from].kind, &old[from].target), (new[to].kind, &new[to].target), "seed {seed}");
    }
}

#[test]
fn deltas_account_for_every_event() {
    for seed in 0..1500 {
        let (old, new) = random_pair(seed, mixed);
        let comparison = compared(old.clone(), new.clone());
        assert_sound(&old, &new, &comparison, seed);
        assert_eq!(comparison.changed(), old != new);
        assert_eq!(comparison.reorder_only(), old != new && surplus(old.iter(), new.iter()).is_empty());
        assert_eq!(comparison.first_divergence().is_some(), old != new);
        let ids: HashSet<String> = comparison.deltas().map(|delta| delta.id()).collect();
        assert_eq!(ids.len(), comparison.deltas().len(), "seed {seed}");
        for delta in comparison.deltas().filter(|delta| delta.class() == Class::Reorder) {
            assert!(delta.sentence().contains(" now goes "), "seed {seed}: {delta:?}");
        }
    }
}

#[test]
fn what_stays_in_place_is_a_longest_common_subsequence() {
    for seed in 0..3000 {
        let (old, new) = random_pair(seed, unrelated);
        let comparison = compared(old.clone(), new.clone());
        assert_sound(&old, &new, &comparison, seed);
        let displaced = comparison.deltas().filter(|delta| delta.old_index().is_some()).count();
        assert_eq!(old.len() - displaced, plain_lcs(&old, &new), "seed {seed}");
    }
}

#[test]
fn one_inserted_event_is_one_extra_and_one_moved_event_is_one_reorder() {
    for seed in 0..1000 {
        let (old, _) = random_pair(seed, mixed);
        let mut rng = Rng::with_seed(seed);
        let mut new = old.clone();
        new.insert(rng.usize(..=old.len()), mixed(rng.usize(..9)));
        assert_eq!(classes(&compared(old.clone(), new.clone())), [Class::Extra], "seed {seed}");

        let mut moved = new.clone();
        let event = moved.remove(rng.usize(..new.len()));
        moved.insert(rng.usize(..new.len()), event);
        let expected = if moved == new { vec![] } else { vec![Class::Reorder] };
        assert_eq!(classes(&compared(new, moved)), expected, "seed {seed}");
    }
}

#[test]
fn a_block_too_long_for_the_exact_search_still_moves_as_one() {
    let mut rng = Rng::with_seed(1);
    let old: Vec<Event> = (0..30_000).map(|_| unrelated(rng.usize(..20))).collect();
    let mut new = old.clone();
    new.rotate_left(3000);
    let comparison = compared(old.clone(), new.clone());
    assert_sound(&old, &new, &comparison, 1);
    assert!(comparison.deltas().len() <= 3000);
}

#[test]
fn a_shuffle_too_large_for_the_exact_search_is_still_sound() {
    let mut rng = Rng::with_seed(2);
    let old: Vec<Event> = (0..6000).map(|_| mixed(rng.usize(..50))).collect();
    let mut new = old[500..].to_vec();
    rng.shuffle(&mut new);
    assert_sound(&old, &new, &compared(old.clone(), new.clone()), 2);
}
