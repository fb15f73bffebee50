//! How two ledgers differ.
//!
//! Within each case, `case` picks the events that count and their normal form, and
//! `pairing` decides which old event each new one corresponds to. `chain` then finds the longest
//! series of pairs that kept their order. Pairs outside it have moved, pairs of unequal events have changed, and
//! events without a partner are extra or missing.

mod case;
mod chain;
mod changed;
mod delta;
pub(crate) mod lcs;
mod likeness;
mod pairing;
mod renames;
mod rules;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

use case::{Classifier, reads_differ};
use chain::Chain;
use delta::Finding;
pub use delta::{Class, Counts, Delta};
pub use rules::Rules;

use crate::{Allowance, Case, Event, Kind, LOAD_CASE, Ledger, Payloads, Vault};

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
    remarks: Remarks,
    rules: Rules,
    vault: Vault,
}

/// Differences that are no deltas.
#[derive(Debug)]
pub struct Remarks {
    /// The tests and fixtures that only the new ledger has.
    pub new_tests: Vec<String>,
    /// The cases whose reads changed in number or position.
    pub other_reads: Vec<String>,
    /// The old and new names of private fields that hold the same.
    pub renamed: BTreeSet<(String, String)>,
    /// For each tolerance, whether it let a difference pass.
    pub tolerated: Vec<bool>,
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

/// Compares by the default rules.
pub fn compare(old: Ledger, new: Ledger) -> Result<Comparison, CompareError> {
    compare_by(old, new, Rules::default(), Vault::default())
}

/// Cases are matched by name. A test that is gone is one delta and a new one is none; any other case that a ledger
/// lacks counts as empty there. Tolerances reach as far into digests as `vault` allows.
pub fn compare_by(mut old: Ledger, mut new: Ledger, rules: Rules, vault: Vault) -> Result<Comparison, CompareError> {
    if old.header.payloads != new.header.payloads {
        return Err(CompareError::Payloads { old: old.header.payloads, new: new.header.payloads });
    }
    if old.header.payloads == Payloads::Digest && old.header.salt != new.header.salt {
        return Err(CompareError::Salt);
    }
    old.cases.iter_mut().chain(&mut new.cases).for_each(sort_states);

    let (old_places, new_places) = (old.case_places(), new.case_places());
    let (scenario, tolerated) = (&new.header.scenario, vec![false; rules.tolerances.len()]);
    let mut classifier = Classifier {
        scenario,
        rules: &rules,
        vault: &vault,
        findings: Vec::new(),
        tolerated,
        renamed: BTreeSet::new(),
    };
    let may_grow = !rules.strict_tests && new.is_suite();
    let mut seen = HashSet::new();
    let (mut cases, mut new_tests, mut other_reads) = (Vec::new(), Vec::new(), Vec::new());
    for name in old.cases.iter().chain(&new.cases).map(|case| case.name.as_str()).filter(|name| seen.insert(*name)) {
        let (old_place, new_place) = (old_places.get(name).copied(), new_places.get(name).copied());
        let (old_events, new_events) = (events_of(&old, old_place), events_of(&new, new_place));
        let (case, found) = (cases.len() as u32, classifier.findings.len());
        let chain = match (old_place, new_place) {
            _ if old_events == new_events => continue,
            (None, _) if may_grow && name != LOAD_CASE => {
                new_tests.push(name.to_owned());
                continue;
            }
            (Some(place), None) if old.is_test(&old.cases[place]) => {
                let (class, kind, old) = (Class::Missing, Kind::Exit, old.cases[place].exit().map(|exit| exit as u32));
                let counts = [0; 2];
                classifier.findings.push(Finding { case, class, kind, old, new: None, counts, allowed_by: None });
                Chain::new(&[], old_events)
            }
            _ => {
                let chain = classifier.classify(old_events, new_events, case);
                if reads_differ(old_events, new_events, &rules, classifier.findings.len() == found) {
                    other_reads.push(name.to_owned());
                }
                chain
            }
        };
        cases.push(ChangedCase { name: name.into(), old: old_place, new: new_place, chain });
    }
    let Classifier { mut findings, tolerated, renamed, .. } = classifier;
    findings.sort_by_key(|finding| (finding.class.rank(), Reverse(finding.kind.gravity())));
    let (remarks, repeats) = (Remarks { new_tests, other_reads, renamed, tolerated }, OnceLock::new());
    Ok(Comparison { old, new, cases, findings, remarks, repeats, reasons: Vec::new(), rules, vault })
}

/// What a call left changed is found all at once, so the order of those events is an accident.
fn sort_states(case: &mut Case) {
    for states in case.events.chunk_by_mut(|one, next| one.kind == Kind::State && next.kind == Kind::State) {
        states.sort_by(|one, other| one.target.cmp(&other.target));
    }
}

fn events_of(ledger: &Ledger, place: Option<usize>) -> &[Event] {
    place.map_or(&[], |place| &ledger.cases[place].events)
}

impl Comparison {
    pub fn old_ledger(&self) -> &Ledger {
        &self.old
    }

    pub fn new_ledger(&self) -> &Ledger {
        &self.new
    }

    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// One of the ledgers' events, with its payload unsealed where that is possible.
    pub fn readable(&self, event: &Event) -> Event {
        event.with_payload(&self.vault.open(event.payload()))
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
        let (place, agreed) = (failing.clone())
            .map(|finding| (finding.case, self.cases[finding.case as usize].chain.before(finding.old, finding.new)))
            .min()?;
        let case = &self.cases[place as usize];
        let last_agreed = case.chain.pairs()[..agreed].last();
        let (old_index, new_index) = last_agreed.map_or((0, 0), |&(old, new)| (old as usize + 1, new as usize + 1));
        // Reads that do not count may stand between the last agreement and the delta.
        let past_reads = |start: usize, events: &[Event], side: fn(&Finding) -> Option<u32>| {
            let own = failing.clone().filter(|finding| finding.case == place).filter_map(side);
            let reads = events[start..].iter().take_while(|event| self.rules.passes_over(event)).count();
            own.map(|index| index as usize).filter(|index| *index >= start).fold(start + reads, usize::min)
        };
        Some(Divergence {
            case: &case.name,
            old_index: past_reads(old_index, events_of(&self.old, case.old), |finding| finding.old),
            new_index: past_reads(new_index, events_of(&self.new, case.new), |finding| finding.new),
        })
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
