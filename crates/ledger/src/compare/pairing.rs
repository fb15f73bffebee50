//! Decides which old event each new event corresponds to: first equal events in order, then equal events out of order,
//! then events that changed.

use super::changed::{self, Loose};
use super::lcs::{self, Pair};
use crate::Event;

pub(super) struct Pairing {
    /// Sorted by old index. No index occurs twice.
    pub pairs: Vec<Pair>,
    /// A number for each event, the same for equal events.
    pub old_ids: Vec<u32>,
    pub new_ids: Vec<u32>,
    /// By id, how often the event occurs in the old case and in the new.
    pub counts: Vec<[u32; 2]>,
}

impl Pairing {
    pub fn new(old: &[&Event], new: &[&Event]) -> Self {
        let [old_ids, new_ids] = lcs::number(old, new);
        let mut counts = vec![[0; 2]; old.len() + new.len()];
        for (side, ids) in [&old_ids, &new_ids].into_iter().enumerate() {
            ids.iter().for_each(|&id| counts[id as usize][side] += 1);
        }

        let mut pairs = lcs::common_subsequence(&old_ids, &new_ids);
        let mut old_loose = loose(old.len(), pairs.iter().map(|pair| pair.0));
        let mut new_loose = loose(new.len(), pairs.iter().map(|pair| pair.1));
        old_loose.sort_by_key(|event| old_ids[event.index as usize]);
        new_loose.sort_by_key(|event| new_ids[event.index as usize]);
        let mut candidates = new_loose.into_iter().peekable();
        let mut new_loose = Vec::new();
        old_loose.retain(|from| {
            let id = old_ids[from.index as usize];
            new_loose.extend(std::iter::from_fn(|| candidates.next_if(|to| new_ids[to.index as usize] < id)));
            let moved_to = candidates.next_if(|to| new_ids[to.index as usize] == id);
            pairs.extend(moved_to.map(|to| (from.index, to.index)));
            moved_to.is_none()
        });
        new_loose.extend(candidates);

        pairs.extend(changed::pair(old, old_loose, new, new_loose));
        pairs.sort_unstable();
        Self { pairs, old_ids, new_ids, counts }
    }
}

/// The events of one side that are not among the `aligned` ones.
fn loose(events: usize, aligned: impl Iterator<Item = u32>) -> Vec<Loose> {
    let mut loose = Vec::new();
    let mut next = 0;
    for (gap, end) in (0..).zip(aligned.chain([events as u32])) {
        loose.extend((next..end).map(|index| Loose { index, gap }));
        next = end + 1;
    }
    loose
}
