//! Common subsequences: the longest where that is cheap to find, and a long one in near-linear time elsewhere.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

/// An index into the old sequence and one into the new.
pub(crate) type Pair = (u32, u32);

/// The exact search keeps a trace of half this number squared.
const MOST_EXACT_EDITS: usize = 4096;
/// How far the inexact search looks ahead before it commits itself.
const LOOKAHEAD_EDITS: usize = 96;
/// Work that a whole alignment may spend on exactness beyond what is linear in its size.
const SPARE_STEPS: usize = 1 << 24;
/// The lengths of the stretches that may serve as anchors, most reliable first.
const ANCHOR_WIDTHS: [usize; 2] = [32, 1];

/// Numbers the items of both sequences from 0, equal items alike.
pub(crate) fn number<'a, T: Hash + Eq>(old: &'a [T], new: &'a [T]) -> [Vec<u32>; 2] {
    let mut numbers: HashMap<&T, u32> = HashMap::with_capacity(old.len());
    [old, new].map(|items| {
        let number = |item| {
            let next = numbers.len() as u32;
            *numbers.entry(item).or_insert(next)
        };
        items.iter().map(number).collect()
    })
}

/// Matches equal symbols in order. The symbols are those of [`number`].
pub(crate) fn common_subsequence(old: &[u32], new: &[u32]) -> Vec<Pair> {
    let symbols = old.iter().chain(new).max().map_or(0, |&last| last as usize + 1);
    let mut pairs = Aligner { counts: vec![[0; 2]; symbols], spare_steps: SPARE_STEPS }.align(old, new, &ANCHOR_WIDTHS);
    for side in [old, new] {
        face_the_gaps(side, &mut pairs);
        pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
    }
    pairs
}

struct Aligner {
    /// Scratch space for each symbol's count on each side. All zero between uses.
    counts: Vec<[u32; 2]>,
    spare_steps: usize,
}

impl Aligner {
    fn align(&mut self, old: &[u32], new: &[u32], anchor_widths: &[usize]) -> Vec<Pair> {
        let head = equal_run(old.iter(), new.iter());
        let tail = equal_run(old[head..].iter().rev(), new[head..].iter().rev());
        let middles = [old, new].map(|side| &side[head..side.len() - tail]);
        for (side, middle) in middles.iter().enumerate() {
            middle.iter().for_each(|&symbol| self.counts[symbol as usize][side] += 1);
        }
        let matches: usize = middles[0].iter().map(|&symbol| self.counts[symbol as usize][1] as usize).sum();
        // A symbol that only one side has cannot match, and would only slow the search.
        let [(old_places, old_shared), (new_places, new_shared)] = middles.map(|middle| -> (Vec<u32>, Vec<u32>) {
            let is_shared = |&(_, symbol): &(u32, u32)| !self.counts[symbol as usize].contains(&0);
            (head as u32..).zip(middle.iter().copied()).filter(is_shared).unzip()
        });
        middles.into_iter().flatten().for_each(|&symbol| self.counts[symbol as usize] = [0; 2]);

        let middle = self.align_shared(&old_shared, &new_shared, matches, anchor_widths);
        let mut pairs: Vec<Pair> = (0..head as u32).map(|index| (index, index)).collect();
        pairs.extend(middle.into_iter().map(|(from, to)| (old_places[from as usize], new_places[to as usize])));
        pairs.extend((1..=tail).rev().map(|back| ((old.len() - back) as u32, (new.len() - back) as u32)));
        pairs
    }

    fn align_shared(&mut self, old: &[u32], new: &[u32], matches: usize, anchor_widths: &[usize]) -> Vec<Pair> {
        let size = old.len() + new.len();
        if matches <= 2 * size {
            return heaviest_increasing(&all_matches(old, new), |_| 1);
        }
        let exact = myers(old, new, MOST_EXACT_EDITS, 16 * size + self.spare_steps);
        self.spare_steps = self.spare_steps.saturating_sub(exact.steps);
        if exact.end == (old.len(), new.len()) {
            return exact.pairs;
        }
        for (tried, &width) in anchor_widths.iter().enumerate() {
            let anchors = heaviest_increasing(&unique_stretches(old, new, width), |_| 1);
            // A few anchors prove little: they may be the very events that moved.
            if anchors.len() * 16 >= size {
                return self.align_between(old, new, &anchors, &anchor_widths[tried + 1..]);
            }
        }
        let (mut pairs, mut from, mut to) = (Vec::new(), 0, 0);
        while from < old.len() && to < new.len() {
            let stage = myers(&old[from..], &new[to..], LOOKAHEAD_EDITS, usize::MAX);
            pairs.extend(shifted(stage.pairs, from, to));
            (from, to) = (from + stage.end.0, to + stage.end.1);
        }
        pairs
    }

    fn align_between(&mut self, old: &[u32], new: &[u32], anchors: &[Pair], anchor_widths: &[usize]) -> Vec<Pair> {
        let (mut pairs, mut from, mut to) = (Vec::new(), 0, 0);
        for &anchor in anchors.iter().chain(&[(old.len() as u32, new.len() as u32)]) {
            let (old_end, new_end) = (anchor.0 as usize, anchor.1 as usize);
            if from < old_end && to < new_end {
                pairs.extend(shifted(self.align(&old[from..old_end], &new[to..new_end], anchor_widths), from, to));
            }
            pairs.push(anchor);
            (from, to) = (old_end + 1, new_end + 1);
        }
        pairs.pop();
        pairs
    }
}

fn equal_run<'a>(old: impl Iterator<Item = &'a u32>, new: impl Iterator<Item = &'a u32>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

fn shifted(pairs: Vec<Pair>, from: usize, to: usize) -> impl Iterator<Item = Pair> {
    pairs.into_iter().map(move |pair| (pair.0 + from as u32, pair.1 + to as u32))
}

/// Every pair of equal symbols, by rising old and then falling new index. An increasing subsequence of these is a
/// common subsequence (Hunt and Szymanski).
fn all_matches(old: &[u32], new: &[u32]) -> Vec<Pair> {
    let [old, new] = [old, new].map(|side| {
        let mut by_symbol: Vec<(u32, u32)> = side.iter().copied().zip(0..).collect();
        by_symbol.sort_unstable();
        by_symbol
    });
    let mut matches = Vec::new();
    // Both sides have the same symbols, so their runs correspond.
    for (olds, news) in old.chunk_by(|a, b| a.0 == b.0).zip(new.chunk_by(|a, b| a.0 == b.0)) {
        matches.extend(olds.iter().flat_map(|&(_, from)| news.iter().map(move |&(_, to)| (from, to))));
    }
    matches.sort_unstable_by_key(|&(from, to)| (from, Reverse(to)));
    matches
}

/// The starts of the stretches of `width` symbols that occur exactly once on each side, by old index.
fn unique_stretches(old: &[u32], new: &[u32], width: usize) -> Vec<Pair> {
    let mix = |hash: u64, &symbol: &u32| (hash.rotate_left(23) ^ u64::from(symbol)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut stretches = Vec::with_capacity(old.len() + new.len());
    for (is_new, side) in [(false, old), (true, new)] {
        let hashes = side.windows(width).map(|stretch| stretch.iter().fold(1, mix));
        stretches.extend(hashes.zip(0u32..).map(|(hash, start)| (hash, is_new, start)));
    }
    stretches.sort_unstable();
    let unique = stretches.chunk_by(|a, b| a.0 == b.0).filter_map(|same| match *same {
        [(_, false, from), (_, true, to)] if old[from as usize] == new[to as usize] => Some((from, to)),
        _ => None,
    });
    let mut pairs: Vec<Pair> = unique.collect();
    pairs.sort_unstable();
    pairs
}

struct Path {
    pairs: Vec<Pair>,
    /// How much of each side it covers.
    end: (usize, usize),
    steps: usize,
}

/// Myers's greedy search for the fewest edits. At either limit it returns the path that got furthest.
fn myers(old: &[u32], new: &[u32], most_edits: usize, most_steps: usize) -> Path {
    // Row `edits` of the trace holds, for each number of deletions among those edits, the old index that was reached.
    // A path may step past the end of a side: it matches nothing there, and counts as having stopped at the end.
    let row = |edits: usize| edits * (edits + 1) / 2;
    let new_index = |from: usize, edits: usize, deletions: usize| from + edits - 2 * deletions;
    let clamped = |from: usize, to: usize| (from.min(old.len()), to.min(new.len()));
    // Where a path stands just after its last edit, and its deletions before that edit.
    let last_edit = |trace: &[u32], edits: usize, deletions: usize| {
        let reached = |deletions: usize| trace[row(edits - 1) + deletions] as usize;
        match deletions {
            _ if edits == 0 => (0, 0),
            0 => (reached(0), 0),
            _ if deletions < edits && reached(deletions) > reached(deletions - 1) => (reached(deletions), deletions),
            _ => (reached(deletions - 1) + 1, deletions - 1),
        }
    };
    let (mut trace, mut steps, mut edits) = (Vec::new(), 0, 0);
    let (end, mut deletions) = loop {
        let mut furthest = ((0, 0), 0);
        for deletions in 0..=edits {
            let (from, _) = last_edit(&trace, edits, deletions);
            let (old_start, new_start) = clamped(from, new_index(from, edits, deletions));
            let run = equal_run(old[old_start..].iter(), new[new_start..].iter());
            trace.push((from + run) as u32);
            steps += run + 1;
            if old_start + new_start + 2 * run >= furthest.0.0 + furthest.0.1 {
                furthest = ((old_start + run, new_start + run), deletions);
            }
        }
        if furthest.0 == (old.len(), new.len()) || edits == most_edits || steps > most_steps {
            break furthest;
        }
        edits += 1;
    };
    let mut pairs = Vec::new();
    for edits in (0..=edits).rev() {
        let (start, earlier_deletions) = last_edit(&trace, edits, deletions);
        let run = start..trace[row(edits) + deletions] as usize;
        pairs.extend(run.rev().map(|from| (from as u32, new_index(from, edits, deletions) as u32)));
        deletions = earlier_deletions;
    }
    pairs.reverse();
    Path { pairs, end, steps }
}

/// In a run of equal symbols it is open which ones go unmatched. This leaves out those that face unmatched symbols of
/// the other side, so that one changed line among many alike is seen as changed in place.
fn face_the_gaps(side: &[u32], pairs: &mut [Pair]) {
    let (mut rest, mut run_end, mut next) = (pairs, 0, (0, 0));
    for run in side.chunk_by(|a, b| a == b) {
        let mut place = run_end;
        run_end += run.len() as u32;
        let count = rest.iter().take_while(|pair| pair.0 < run_end).count();
        let (in_run, later) = rest.split_at_mut(count);
        rest = later;
        for (pair, remaining) in in_run.iter_mut().zip((1..=count as u32).rev()) {
            let facing = next.0 + (pair.1 - next.1);
            pair.0 = facing.clamp(place, run_end - remaining);
            place = pair.0 + 1;
            next = (place, pair.1 + 1);
        }
    }
}

/// The subsequence of `pairs` with increasing new indexes whose weights add up to the most. Earlier pairs win a tie.
pub(super) fn heaviest_increasing(pairs: &[Pair], weight: impl Fn(&Pair) -> u64) -> Vec<Pair> {
    const NO_CHAIN: (u64, Reverse<u32>) = (0, Reverse(u32::MAX));
    if pairs.is_sorted_by(|a, b| a.1 < b.1) {
        return pairs.to_vec();
    }
    // A Fenwick tree over new indexes, of the best chain's weight and last pair.
    let size = pairs.iter().map(|&(_, to)| to as usize + 2).max().unwrap_or(0);
    let mut tree = vec![NO_CHAIN; size];
    let mut previous = Vec::with_capacity(pairs.len());
    let mut best = NO_CHAIN;
    for (place, pair) in (0..).zip(pairs) {
        let mut before = NO_CHAIN;
        let mut node = pair.1 as usize;
        while node > 0 {
            before = before.max(tree[node]);
            node &= node - 1;
        }
        previous.push(before.1.0);
        let chain = (before.0 + weight(pair), Reverse(place));
        best = best.max(chain);
        node = pair.1 as usize + 1;
        while node < size && tree[node] < chain {
            tree[node] = chain;
            node += node & node.wrapping_neg();
        }
    }
    let places = std::iter::successors(Some(best.1.0), |&place| previous.get(place as usize).copied());
    let mut chain: Vec<Pair> = places.map_while(|place| pairs.get(place as usize).copied()).collect();
    chain.reverse();
    chain
}
