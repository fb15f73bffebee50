//! How two ledgers differ.
//!
//! Within each case, `pairing` decides which old event each new one corresponds to. `chain` then finds the longest
//! series of pairs that kept their order. Pairs outside it have moved, pairs of unequal events have changed, and
//! events without a partner are extra or missing.

mod chain;
mod changed;
mod delta;
pub(crate) mod lcs;
mod likeness;
mod pairing;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use chain::Chain;
use delta::Finding;
pub use delta::{Class, Counts, Delta};
use pairing::Pairing;

use crate::{Allowance, Event, Ledger, Payloads, Vault};

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the old ledger has {old} payloads and the new one has {new} payloads, so they cannot be compared")]
    Payloads { old: Payloads, new: Payloads },
    #[error("the two ledgers' digests were made with different salts, so they cannot be compared")]
    Salt,
}

/// Two ledgers and their deltas.
#[derive(Debug)]
pub struct Comparison {
    old: Ledger,
    new: Ledger,
    /// The cases that differ.
    cases: Vec<ChangedCase>,
    /// Gravest first.
    findings: Vec<Finding>,
    /// For each finding, how many just like it come before.
    repeats: OnceLock<Vec<u32>>,
    /// The reasons of the allowances that were applied.
    reasons: Vec<String>,
    vault: Vault,
}

#[derive(Debug)]
struct ChangedCase {
    name: String,
    /// Where the case is in each ledger.
    old: Option<usize>,
    new: Option<usize>,
    chain: Chain,
}

/// Where two ledgers part: the index, on each side, of the first event that is not as on the other. At the end of a
/// case, that is the number of its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divergence<'a> {
    pub case: &'a str,
    pub old_index: usize,
    pub new_index: usize,
}

/// Cases are matched by name, and one that a ledger lacks counts as empty there.
pub fn compare(old: Ledger, new: Ledger) -> Result<Comparison, CompareError> {
    if old.header.payloads != new.header.payloads {
        return Err(CompareError::Payloads { old: old.header.payloads, new: new.header.payloads });
    }
    if old.header.payloads == Payloads::Digest && old.header.salt != new.header.salt {
        return Err(CompareError::Salt);
    }
    let (old_places, new_places) = (case_places(&old), case_places(&new));
    let mut seen = HashSet::new();
    let mut cases = Vec::new();
    let mut findings = Vec::new();
    for name in old.cases.iter().chain(&new.cases).map(|case| case.name.as_str()).filter(|name| seen.insert(*name)) {
        let (old_place, new_place) = (old_places.get(name).copied(), new_places.get(name).copied());
        let (old_events, new_events) = (events_of(&old, old_place), events_of(&new, new_place));
        if old_events != new_events {
            let chain = classify(old_events, new_events, cases.len() as u32, &mut findings);
            cases.push(ChangedCase { name: name.into(), old: old_place, new: new_place, chain });
        }
    }
    findings.sort_by_key(|finding| (finding.class.rank(), Reverse(finding.kind.gravity())));
    Ok(Comparison { old, new, cases, findings, repeats: OnceLock::new(), reasons: Vec::new(), vault: Vault::default() })
}

fn case_places(ledger: &Ledger) -> HashMap<&str, usize> {
    ledger.cases.iter().enumerate().map(|(place, case)| (case.name.as_str(), place)).collect()
}

fn events_of(ledger: &Ledger, place: Option<usize>) -> &[Event] {
    place.map_or(&[], |place| &ledger.cases[place].events)
}

/// Adds the findings of one case, in the order of its events.
fn classify(old: &[Event], new: &[Event], case: u32, findings: &mut Vec<Finding>) -> Chain {
    let pairing = Pairing::new(old, new);
    let chain = Chain::new(&pairing.pairs, old);
    let mut add = |class, kind, old, new, counts| {
        findings.push(Finding { case, class, kind, old, new, counts, allowed_by: None });
    };
    let (mut old_paired, mut new_paired) = (vec![false; old.len()], vec![false; new.len()]);
    let mut in_place = chain.pairs().iter().peekable();
    for pair @ &(from, to) in &pairing.pairs {
        (old_paired[from as usize], new_paired[to as usize]) = (true, true);
        let kind = old[from as usize].kind;
        if in_place.next_if_eq(&pair).is_none() {
            add(Class::Reorder, kind, Some(from), Some(to), [0; 2]);
        }
        if pairing.old_ids[from as usize] != pairing.new_ids[to as usize] {
            add(Class::Value, kind, Some(from), Some(to), [0; 2]);
        }
    }
    for from in (0..old.len()).filter(|&from| !old_paired[from]) {
        add(Class::Missing, old[from].kind, Some(from as u32), None, pairing.counts[pairing.old_ids[from] as usize]);
    }
    for to in (0..new.len()).filter(|&to| !new_paired[to]) {
        add(Class::Extra, new[to].kind, None, Some(to as u32), pairing.counts[pairing.new_ids[to] as usize]);
    }
    chain
}

impl Comparison {
    pub fn old_ledger(&self) -> &Ledger {
        &self.old
    }

    pub fn new_ledger(&self) -> &Ledger {
        &self.new
    }

    /// The old ledger and the new one.
    pub fn into_ledgers(self) -> (Ledger, Ledger) {
        (self.old, self.new)
    }

    /// Every delta, allowed or not: extra and missing events, then reorders, then values. Within each, effects on the
    /// outside world come before output.
    pub fn deltas(&self) -> impl ExactSizeIterator<Item = Delta<'_>> + Clone {
        (0..self.findings.len()).map(|index| Delta::new(self, index))
    }

    /// Whether there is a delta that is not allowed.
    pub fn changed(&self) -> bool {
        self.findings.iter().any(|finding| finding.allowed_by.is_none())
    }

    /// Whether the ledgers hold the same events in another order.
    pub fn reorder_only(&self) -> bool {
        !self.findings.is_empty() && self.findings.iter().all(|finding| finding.class == Class::Reorder)
    }

    /// Where the earliest delta that is not allowed shows.
    pub fn first_divergence(&self) -> Option<Divergence<'_>> {
        let failing = self.findings.iter().filter(|finding| finding.allowed_by.is_none());
        let (case, agreed) = failing
            .map(|finding| (finding.case, self.cases[finding.case as usize].chain.before(finding.old, finding.new)))
            .min()?;
        let case = &self.cases[case as usize];
        let last_agreed = case.chain.pairs()[..agreed].last();
        let (old_index, new_index) = last_agreed.map_or((0, 0), |&(old, new)| (old as usize + 1, new as usize + 1));
        Some(Divergence { case: &case.name, old_index, new_index })
    }

    /// Marks the deltas that `allowances` cover, and tells for each of them whether it matched. An entry is stale if it
    /// matched in none of the scenarios that it is meant for.
    pub fn allow(&mut self, allowances: &[Allowance]) -> Vec<bool> {
        let apply = |allowance: &Allowance| {
            let covered: Vec<usize> =
                (0..self.findings.len()).filter(|&index| allowance.covers(&Delta::new(self, index))).collect();
            for &index in &covered {
                self.findings[index].allowed_by.get_or_insert(self.reasons.len() as u32);
            }
            self.reasons.push(allowance.reason().into());
            !covered.is_empty()
        };
        allowances.iter().map(apply).collect()
    }

    /// Lets deltas show the originals in `vault`. Call it for the vault of each side. No class or id depends on it.
    pub fn explain_with(&mut self, vault: Vault) {
        self.vault.merge(vault);
    }
}
