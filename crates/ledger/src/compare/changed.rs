//! Pairs the events that have no equal on the other side, where one may be a changed form of the other.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::lcs::Pair;
use super::likeness::Words;
use crate::{Event, Kind};

/// The likeness from which two payloads are taken for one that changed, wherever they are.
const ALIKE: u32 = 500;
/// What a pair is worth in itself, so that a slight likeness does not pull events out of line.
const PAIR_BONUS: u32 = 300;
/// How far out of step the two sides may get, beyond the difference in their lengths.
const SLACK: usize = 4;
/// Comparisons of payloads that a case may spend beyond those that are linear in its size.
const SPARE_COMPARISONS: usize = 1 << 23;
const MOST_RIVALS: usize = 1 << 20;

/// An event that the alignment left out.
#[derive(Clone, Copy)]
pub(super) struct Loose {
    pub index: u32,
    /// How many aligned events come before it. Events in the same gap are in the same place.
    pub gap: u32,
}

pub(super) fn pair(old: &[&Event], old_loose: Vec<Loose>, new: &[&Event], new_loose: Vec<Loose>) -> Vec<Pair> {
    let [old_loose, new_loose] = [(old, old_loose), (new, new_loose)].map(|(events, loose)| {
        let mut keyed: Vec<_> = loose.into_iter().map(|loose| (family(events[loose.index as usize]), loose)).collect();
        keyed.sort_unstable_by_key(|&(family, loose)| (family, loose.index));
        keyed
    });
    let mut pairs = Vec::new();
    let mut spare = SPARE_COMPARISONS;
    for (olds, news) in common_runs(&old_loose, &new_loose, |&(family, _)| family) {
        let (olds, news) = (&old_loose[olds], &new_loose[news]);
        // All lines share a target, as all statements do, so for them it is no sign of being the same event.
        let needs_likeness = matches!(old[olds[0].1.index as usize].kind, Kind::Log | Kind::DbExec);
        if let ([(_, from)], [(_, to)]) = (olds, news)
            && (from.gap == to.gap || !needs_likeness)
        {
            pairs.push((from.index, to.index));
            continue;
        }
        let payloads = [(old, olds), (new, news)]
            .into_iter()
            .flat_map(|(events, family)| family.iter().map(|(_, loose)| events[loose.index as usize].payload_json()));
        let mut family =
            Family { old: candidates(olds), new: candidates(news), words: Words::new(payloads), spare: &mut spare };
        family.pair_in_place();
        family.pair_with_closer_rivals();
        family.pair_the_rest(if needs_likeness { ALIKE } else { 0 });
        let indexes = |from: &Candidate| Some((from.loose.index, family.new[from.partner? as usize].loose.index));
        pairs.extend(family.old.iter().filter_map(indexes));
    }
    pairs
}

/// A hash of what two events must share for one to be a changed form of the other.
fn family(event: &Event) -> u64 {
    let op = match event.file_op() {
        Some("append" | "patch") => Some("write"),
        op => op,
    };
    let kind = if event.kind == Kind::Raise { Kind::Return } else { event.kind };
    BuildHasherDefault::<DefaultHasher>::new().hash_one((kind, &event.target, op))
}

/// For each key that both sorted slices have, where it is in each.
fn common_runs<T, K: Ord>(old: &[T], new: &[T], key: impl Fn(&T) -> K) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut runs, mut from, mut to) = (Vec::new(), 0, 0);
    for run in old.chunk_by(|a, b| key(a) == key(b)) {
        to += new[to..].iter().take_while(|item| key(item) < key(&run[0])).count();
        let length = new[to..].iter().take_while(|item| key(item) == key(&run[0])).count();
        if length > 0 {
            runs.push((from..from + run.len(), to..to + length));
        }
        from += run.len();
    }
    runs
}

struct Candidate {
    loose: Loose,
    /// A place among the other side's candidates.
    partner: Option<u32>,
}

fn candidates(family: &[(u64, Loose)]) -> Vec<Candidate> {
    family.iter().map(|&(_, loose)| Candidate { loose, partner: None }).collect()
}

/// The loose events of one kind, target and file operation, in order.
struct Family<'a> {
    old: Vec<Candidate>,
    new: Vec<Candidate>,
    /// Of the old candidates, and then of the new.
    words: Words,
    spare: &'a mut usize,
}

impl Family<'_> {
    fn pair_in_place(&mut self) {
        for (olds, news) in common_runs(&self.old, &self.new, |candidate| candidate.loose.gap) {
            let [olds, news] = [olds, news].map(|places| places.map(|place| place as u32).collect::<Vec<_>>());
            self.pair_in_order(&olds, &news, 0);
        }
    }

    /// Lets likeness overrule position, where the events that lose their partners do not lose more than is gained.
    fn pair_with_closer_rivals(&mut self) {
        let [mut olds, mut news] = [&self.old, &self.new].map(|side| (0..side.len() as u32).collect::<Vec<_>>());
        if !self.can_try_every_pair(&olds, &news) {
            [olds, news] = self.unpaired();
            if !self.can_try_every_pair(&olds, &news) {
                return;
            }
        }
        let every_pair = olds.iter().flat_map(|&from| news.iter().map(move |&to| (from, to)));
        let mut rivals: Vec<_> = every_pair.map(|(from, to)| (self.likeness(from, to), from, to)).collect();
        rivals.retain(|&(likeness, ..)| likeness >= ALIKE);
        rivals.sort_unstable_by_key(|&(likeness, from, to)| (Reverse(likeness), from.abs_diff(to), from, to));
        for (likeness, from, to) in rivals {
            let (left_to, left_from) = (self.old[from as usize].partner, self.new[to as usize].partner);
            let of = |from: Option<u32>, to: Option<u32>| from.zip(to).map_or(0, |(from, to)| self.likeness(from, to));
            let broken = [of(Some(from), left_to), of(left_from, Some(to))];
            if likeness > broken[0].max(broken[1]) && likeness + of(left_from, left_to) > broken[0] + broken[1] + 10 {
                left_from.inspect(|&left| self.old[left as usize].partner = None);
                left_to.inspect(|&left| self.new[left as usize].partner = None);
                self.join(from, to);
            }
        }
    }

    fn pair_the_rest(&mut self, least_likeness: u32) {
        let [olds, news] = self.unpaired();
        self.pair_in_order(&olds, &news, least_likeness);
        if least_likeness == 0 {
            let [olds, news] = self.unpaired();
            olds.into_iter().zip(news).for_each(|(from, to)| self.join(from, to));
        }
    }

    /// Makes the pairs that keep their order and are most alike in sum, or pairs by position if that is too costly.
    fn pair_in_order(&mut self, olds: &[u32], news: &[u32], least_likeness: u32) {
        let comparisons = olds.len().min(news.len()) * band_width(olds.len(), news.len());
        let pairs = if !self.afford(comparisons, olds.len() + news.len()) {
            (0..olds.len().min(news.len())).map(|place| (place, place)).collect()
        } else if olds.len() <= news.len() {
            best_in_band(olds.len(), news.len(), |from, to| self.likeness(olds[from], news[to]))
        } else {
            let flipped = best_in_band(news.len(), olds.len(), |to, from| self.likeness(olds[from], news[to]));
            flipped.into_iter().map(|(to, from)| (from, to)).collect()
        };
        for (from, to) in pairs {
            if self.likeness(olds[from], news[to]) >= least_likeness {
                self.join(olds[from], news[to]);
            }
        }
    }

    fn can_try_every_pair(&mut self, olds: &[u32], news: &[u32]) -> bool {
        let comparisons = olds.len() * news.len();
        comparisons <= MOST_RIVALS && self.afford(comparisons, olds.len() + news.len())
    }

    fn afford(&mut self, comparisons: usize, candidates: usize) -> bool {
        let left = self.spare.checked_sub(comparisons.saturating_sub(8 * candidates));
        left.inspect(|&left| *self.spare = left).is_some()
    }

    fn unpaired(&self) -> [Vec<u32>; 2] {
        [&self.old, &self.new]
            .map(|side| (0..side.len() as u32).filter(|&at| side[at as usize].partner.is_none()).collect())
    }

    fn likeness(&self, from: u32, to: u32) -> u32 {
        self.words.likeness(from as usize, self.old.len() + to as usize)
    }

    fn join(&mut self, from: u32, to: u32) {
        self.old[from as usize].partner = Some(to);
        self.new[to as usize].partner = Some(from);
    }
}

fn band_width(one: usize, other: usize) -> usize {
    one.abs_diff(other) + 2 * SLACK + 1
}

/// The order-keeping pairs of rows and columns with the highest total, by dynamic programming near the diagonal.
/// There must be no more rows than columns.
fn best_in_band(rows: usize, columns: usize, likeness: impl Fn(usize, usize) -> u32) -> Vec<(usize, usize)> {
    #[derive(Clone, Copy)]
    enum Step {
        Pair,
        SkipRow,
        SkipColumn,
    }
    // Cell `offset` of a row stands for the column `row + offset - SLACK`. Totals run from the end, so that a tie goes to
    // the earliest pair.
    let width = band_width(rows, columns);
    let mut steps = vec![Step::SkipColumn; rows * width];
    let (mut totals, mut below) = (vec![0u64; width + 1], vec![0u64; width + 1]);
    for row in (0..rows).rev() {
        totals.fill(0);
        for offset in (SLACK.saturating_sub(row)..width.min(columns + SLACK - row)).rev() {
            let mut best = (below[offset] + u64::from(PAIR_BONUS + likeness(row, row + offset - SLACK)), Step::Pair);
            if totals[offset + 1] > best.0 {
                best = (totals[offset + 1], Step::SkipColumn);
            }
            if offset > 0 && below[offset - 1] > best.0 {
                best = (below[offset - 1], Step::SkipRow);
            }
            (totals[offset], steps[row * width + offset]) = best;
        }
        std::mem::swap(&mut totals, &mut below);
    }
    let (mut pairs, mut row, mut column) = (Vec::new(), 0, 0);
    while row < rows && column < columns {
        match steps[row * width + column + SLACK - row] {
            Step::Pair => {
                pairs.push((row, column));
                (row, column) = (row + 1, column + 1);
            }
            Step::SkipRow => row += 1,
            Step::SkipColumn => column += 1,
        }
    }
    pairs
}
