//! The pairs of events that kept their order, against which all others have moved.

use super::lcs::{Pair, heaviest_increasing};
use crate::{Event, Kind};

#[derive(Debug)]
pub(super) struct Chain {
    /// Increasing on both sides.
    pairs: Vec<Pair>,
    /// For each gravity, the places in `pairs` of the events that have it.
    by_gravity: [Vec<u32>; Kind::GRAVEST + 1],
}

impl Chain {
    /// Takes the longest chain among `pairs`, which are sorted by their old index. Where there is a choice, as in a swap,
    /// the graver event is the one that moved, and between equals the one that now comes earlier.
    pub fn new(pairs: &[Pair], old: &[Event]) -> Self {
        let gravity = |&(from, _): &Pair| old[from as usize].kind.gravity();
        let weight = |pair: &Pair| (1 << 32) + (Kind::GRAVEST - gravity(pair)) as u64;
        let pairs = heaviest_increasing(pairs, weight);
        let mut by_gravity: [Vec<u32>; _] = Default::default();
        for (place, pair) in (0..).zip(&pairs) {
            by_gravity[gravity(pair)].push(place);
        }
        Self { pairs, by_gravity }
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// How many pairs of the chain come before both of these indexes.
    pub fn before(&self, old: Option<u32>, new: Option<u32>) -> usize {
        self.pairs.partition_point(|&(from, to)| old.is_none_or(|old| from < old) && new.is_none_or(|new| to < new))
    }

    /// Of the events that a moved one has passed: the old index of the gravest (the one nearest to the new place, among
    /// equals), whether the move was towards the start, and how many there are.
    pub fn crossed(&self, from: u32, to: u32) -> Option<(u32, bool, usize)> {
        let (was, is) = (self.before(Some(from), None), self.before(None, Some(to)));
        let hoisted = is < was;
        let place = self.by_gravity.iter().rev().find_map(|places| {
            let rank = |bound: usize| places.partition_point(|&place| (place as usize) < bound);
            let passed = &places[rank(was.min(is))..rank(was.max(is))];
            if hoisted { passed.first() } else { passed.last() }
        })?;
        Some((self.pairs[*place as usize].0, hoisted, was.abs_diff(is)))
    }
}
