//! Decides which old event each new event corresponds to.

use std::collections::{HashMap, VecDeque};

use super::lcs::Pair;
use crate::Event;

pub(super) struct Pairing {
    pub pairs: Vec<Pair>,
    pub old_ids: Vec<u32>,
    pub new_ids: Vec<u32>,
    pub counts: Vec<[u32; 2]>,
}

impl Pairing {
    pub fn new(old: &[Event], new: &[Event]) -> Self {
        let mut ids = HashMap::new();
        let mut counts = vec![[0; 2]; old.len() + new.len()];
        let [old_ids, new_ids] = [(0, old), (1, new)].map(|(side, events)| {
            let mut numbered = Vec::new();
            for event in events {
                let next = ids.len() as u32;
                let id = *ids.entry(event.identity()).or_insert(next);
                counts[id as usize][side] += 1;
                numbered.push(id);
            }
            numbered
        });
        let (mut pairs, mut old_used, mut new_used) = (Vec::new(), vec![false; old.len()], vec![false; new.len()]);
        for exact in [true, false] {
            let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
            for to in (0..new.len()).filter(|&to| !new_used[to]) {
                waiting.entry((new[to].kind, &new[to].target, exact.then_some(new_ids[to]))).or_default().push_back(to);
            }
            for (from, event) in old.iter().enumerate() {
                let queue = waiting.get_mut(&(event.kind, &event.target, exact.then_some(old_ids[from])));
                if let Some(to) = queue.filter(|_| !old_used[from]).and_then(VecDeque::pop_front) {
                    (old_used[from], new_used[to]) = (true, true);
                    pairs.push((from as u32, to as u32));
                }
            }
        }
        pairs.sort_unstable();
        Self { pairs, old_ids, new_ids, counts }
    }
}
