//! Whether a scenario agrees with itself, and if not, why.

use unmoved_ledger::{Change, Class, Kind, Ledger, Rules, Vault, compare_by, suggest};

use crate::problem::{Problem, Result};

/// How two runs of the same code differed.
#[derive(Clone, Debug, PartialEq)]
pub struct Instability {
    pub deltas: usize,
    pub variations: Vec<Variation>,
    /// What the runs did that is known to vary.
    pub hazards: Vec<String>,
}

/// One source of difference, shown by the first event that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub case: String,
    pub index: usize,
    pub class: Class,
    pub kind: Kind,
    pub target: String,
    pub field: Option<String>,
    pub sentence: String,
    pub changes: Vec<Change>,
    pub likely_cause: String,
    /// The `[[mask]]` entry that would settle it.
    pub mask: Option<String>,
}

impl Instability {
    pub fn only_needs_masks(&self) -> bool {
        !self.variations.is_empty() && self.variations.iter().all(|variation| variation.mask.is_some())
    }
}

/// Gives back `first` if `second` repeats it. Neither is sealed, so that a difference can be explained in full.
pub(crate) fn require_repeat(first: Ledger, second: Ledger, rules: Rules, mut hazards: Vec<String>) -> Result<Ledger> {
    let rules = Rules { strict_tests: true, ..rules };
    let comparison = compare_by(first, second, rules, Vault::default()).expect("two runs share a header");
    if !comparison.changed() {
        return Ok(comparison.into_ledgers().0);
    }
    let variations = suggest(&comparison).into_iter().map(|suggestion| {
        let delta = comparison.deltas().nth(suggestion.delta).expect("a suggestion points at a delta");
        Variation {
            case: delta.case().to_owned(),
            index: delta.old_index().or(delta.new_index()).expect("a delta has an event"),
            class: delta.class(),
            kind: delta.kind(),
            target: delta.target().to_owned(),
            field: suggestion.field,
            sentence: delta.sentence(),
            changes: delta.detail().changes,
            likely_cause: suggestion.cause.to_string(),
            mask: suggestion.mask.map(|mask| mask.to_toml()),
        }
    });
    hazards.sort();
    hazards.dedup();
    let instability = Instability { deltas: comparison.deltas().len(), variations: variations.collect(), hazards };
    let fix = if instability.only_needs_masks() {
        "if what varies does not matter, add each [[mask]] to unmoved.toml and try again"
    } else {
        "make the command repeat itself, for instance by running its parts one after another"
    };
    let problem = Problem::new("two runs of the same code differ").fix(fix);
    Err(Problem { instability: Some(Box::new(instability)), ..problem })
}
