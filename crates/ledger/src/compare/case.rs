//! The deltas of one case.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::chain::Chain;
use super::delta::{Class, Finding};
use super::pairing::Pairing;
use super::renames;
use super::rules::Rules;
use crate::{Event, Kind, Vault};

/// Collects the findings of case after case.
pub(super) struct Classifier<'a> {
    pub scenario: &'a str,
    pub rules: &'a Rules,
    pub vault: &'a Vault,
    pub findings: Vec<Finding>,
    /// For each tolerance, whether it has let a difference pass.
    pub tolerated: Vec<bool>,
    pub renamed: BTreeSet<(String, String)>,
}

/// The events of one side that take part in the alignment.
struct Side<'a> {
    all: &'a [Event],
    /// Their indexes in `all`.
    places: Vec<u32>,
    /// By index in `all`, the form in which an event is compared, where that is not the stored one.
    forms: HashMap<u32, Event>,
}

impl<'a> Side<'a> {
    /// A variable that `other` never reads takes part once, and so comes out as extra or missing.
    fn new(all: &'a [Event], other: &'a [Event], rules: &Rules) -> Self {
        let variables = other.iter().filter(|event| event.kind == Kind::EnvRead);
        let mut known: HashSet<&str> = variables.map(|event| &*event.target).collect();
        let mut side = Self { all, places: Vec::with_capacity(all.len()), forms: HashMap::new() };
        for (place, event) in (0..).zip(all) {
            if !rules.passes_over(event) || event.kind == Kind::EnvRead && known.insert(&event.target) {
                side.places.push(place);
            }
            if event.is_typed() {
                let form = event.with_payload(&event.normal(event.payload(), rules.map_order));
                side.forms.extend((form != *event).then_some((place, form)));
            }
        }
        side
    }

    fn form(&self, place: u32) -> &Event {
        self.forms.get(&place).unwrap_or(&self.all[place as usize])
    }

    fn compared(&self) -> Vec<&Event> {
        self.places.iter().map(|&place| self.form(place)).collect()
    }
}

impl Classifier<'_> {
    /// Adds the findings of one case, in the order of its events.
    pub fn classify(&mut self, old: &[Event], new: &[Event], case: u32) -> Chain {
        let (old_side, mut new_side) = (Side::new(old, new, self.rules), Side::new(new, old, self.rules));
        self.level_in_step(&old_side, &mut new_side);
        let Pairing { mut pairs, old_ids, new_ids, counts } = Pairing::new(&old_side.compared(), &new_side.compared());

        let (mut old_paired, mut new_paired) = (vec![false; old_ids.len()], vec![false; new_ids.len()]);
        let mut equal = Vec::with_capacity(pairs.len());
        for pair in &mut pairs {
            let (from, to) = (pair.0 as usize, pair.1 as usize);
            (old_paired[from], new_paired[to]) = (true, true);
            equal.push(old_ids[from] == new_ids[to]);
            *pair = (old_side.places[from], new_side.places[to]);
        }
        let chain = Chain::new(&pairs, old);
        let finding = |class, kind, old, new, counts| Finding { case, class, kind, old, new, counts, allowed_by: None };
        let mut in_place = chain.pairs().iter().peekable();
        for (pair @ &(from, to), equal) in pairs.iter().zip(equal) {
            let (was, is) = (&old[from as usize], &new[to as usize]);
            // Only a return and a raise pair across kinds. Allowing other results must not allow that.
            let kind = if was.kind == is.kind { is.kind } else { Kind::Raise };
            if in_place.next_if_eq(&pair).is_none() {
                self.findings.push(finding(Class::Reorder, kind, Some(from), Some(to), [0; 2]));
            }
            if !equal && !self.tolerates(was, is) && !self.only_renames(was, is) {
                self.findings.push(finding(Class::Value, kind, Some(from), Some(to), [0; 2]));
            }
        }
        for at in (0..old_ids.len()).filter(|&at| !old_paired[at]) {
            let (from, counts) = (old_side.places[at], counts[old_ids[at] as usize]);
            self.findings.push(finding(Class::Missing, old[from as usize].kind, Some(from), None, counts));
        }
        for at in (0..new_ids.len()).filter(|&at| !new_paired[at]) {
            let (to, counts) = (new_side.places[at], counts[new_ids[at] as usize]);
            self.findings.push(finding(Class::Extra, new[to as usize].kind, None, Some(to), counts));
        }
        chain
    }

    /// Makes the nth event of a kind and target equal to the old nth, where a tolerance allows. Left to the alignment,
    /// a float that drifted onto another event's old value would look like a move.
    fn level_in_step(&mut self, old: &Side<'_>, new: &mut Side<'_>) {
        let mut waiting: HashMap<(Kind, &str), VecDeque<u32>> = HashMap::new();
        for (place, event) in (0..).zip(old.all).filter(|(_, e)| self.rules.has_tolerance_for(self.scenario, e)) {
            waiting.entry((event.kind, &event.target)).or_default().push_back(place);
        }
        for (to, event) in (0..).zip(new.all) {
            if let Some(from) = waiting.get_mut(&(event.kind, &event.target)).and_then(VecDeque::pop_front)
                && old.form(from) != new.form(to)
                && self.tolerates(&old.all[from as usize], event)
            {
                new.forms.insert(to, old.form(from).clone());
            }
        }
    }

    fn only_renames(&mut self, old: &Event, new: &Event) -> bool {
        if old.kind != new.kind || !new.is_typed() {
            return false;
        }
        let ([was, mut is], mut found) = ([old, new].map(|event| self.vault.open(event.payload())), Vec::new());
        renames::undo(&was, &mut is, &mut found);
        let form = |payload| old.with_payload(&old.normal(payload, self.rules.map_order));
        let is_all = !found.is_empty() && form(was) == form(is);
        self.renamed.extend(found.into_iter().filter(|_| is_all));
        is_all
    }

    fn tolerates(&mut self, old: &Event, new: &Event) -> bool {
        if old.kind != new.kind || !self.rules.has_tolerance_for(self.scenario, new) {
            return false;
        }
        let payloads = [old, new].map(|event| self.vault.open(event.payload()));
        let ([was, is], used) = self.rules.level(self.scenario, new, payloads);
        used.iter().for_each(|&at| self.tolerated[at] = true);
        // As text, since equal objects may differ in order.
        !used.is_empty() && old.with_payload(&was) == new.with_payload(&is)
    }
}

/// Whether the reads that the rules pass over differ in number, or in place if all else is `in_step`.
pub(super) fn reads_differ(old: &[Event], new: &[Event], rules: &Rules, in_step: bool) -> bool {
    let [old, new] = [old, new].map(|events| {
        let reads = events.iter().enumerate().filter(|(_, event)| rules.passes_over(event));
        let mut reads: Vec<_> =
            reads.map(|(place, read)| (read.kind, &read.target, in_step.then_some(place))).collect();
        reads.sort_unstable();
        reads
    });
    // A variable that only one side reads is a delta, and needs no note.
    let [old, new] = [(&old, &new), (&new, &old)].map(|(reads, others)| {
        let is_shared = |name| others.binary_search_by_key(&(Kind::EnvRead, name), |read| (read.0, read.1)).is_ok();
        reads.iter().filter(|(kind, target, _)| *kind != Kind::EnvRead || is_shared(*target)).collect::<Vec<_>>()
    });
    old != new
}
