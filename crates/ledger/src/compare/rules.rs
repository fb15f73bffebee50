//! What counts as a difference.

use serde_json::Value;

use crate::{Event, Ledger, MapOrder, Tolerance};

/// The user's choices. The default is exact for values, and lets reads, the order of maps and new tests pass.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Whether reads of the clock, randomness and the environment are events like any other.
    pub strict_reads: bool,
    /// Whether a test that only the new ledger has is a difference, as it is between two runs of the same code.
    pub strict_tests: bool,
    pub map_order: MapOrder,
    pub tolerances: Vec<Tolerance>,
}

impl Rules {
    /// Whether the event's place and number do not count.
    pub fn passes_over(&self, event: &Event) -> bool {
        !self.strict_reads && event.is_read()
    }

    /// Whether a tolerance would have to look behind one of the ledger's digests.
    pub fn need_vault_for(&self, ledger: &Ledger) -> bool {
        ledger.events().any(|event| self.has_tolerance_for(&ledger.header.scenario, event) && event.is_sealed())
    }

    pub(crate) fn has_tolerance_for(&self, scenario: &str, event: &Event) -> bool {
        self.tolerances.iter().any(|tolerance| tolerance.selects(scenario, event))
    }

    /// Two unsealed payloads of `event` as they are compared, and the places of the tolerances that had an effect.
    pub(crate) fn level(&self, scenario: &str, event: &Event, payloads: [Value; 2]) -> ([Value; 2], Vec<usize>) {
        let [mut old, mut new] = payloads.map(|payload| event.normal(payload, self.map_order));
        let mut used: Vec<usize> = (0..self.tolerances.len()).collect();
        used.retain(|&at| self.tolerances[at].selects(scenario, event) && self.tolerances[at].snap(&mut old, &mut new));
        ([old, new], used)
    }
}
