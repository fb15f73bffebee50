//! Holding a call scenario's baseline to the cases that unmoved.toml has today.

use unmoved_ledger::{Comparison, LOAD_CASE, Ledger};

use crate::config::FILE;
use crate::problem::{Problem, some_of};

/// The cases on which the baseline and unmoved.toml disagree. None of that is a change of the code.
#[derive(Debug, Default)]
pub struct CaseEdits {
    /// Cases that the baseline lacks.
    pub unrecorded: Vec<String>,
    /// Cases of the baseline that unmoved.toml lacks.
    pub orphans: Vec<String>,
    /// Cases whose snippet is not the one that was recorded.
    pub edited: Vec<String>,
}

impl CaseEdits {
    /// Takes the unrecorded cases and the orphans out of the ledgers. Edited ones stay: renaming a function takes an
    /// edit to its cases, and is still checked.
    pub(crate) fn take_from(old: &mut Ledger, new: &mut Ledger) -> Self {
        let mut edits = Self::default();
        if new.snippets.is_empty() {
            return edits;
        }
        let (was, is) = (&old.snippets, &new.snippets);
        let unrecorded = new.cases.extract_if(.., |case| case.name != LOAD_CASE && !was.contains_key(&case.name));
        edits.unrecorded = unrecorded.map(|case| case.name).collect();
        let orphans = old.cases.extract_if(.., |case| case.name != LOAD_CASE && !is.contains_key(&case.name));
        edits.orphans = orphans.map(|case| case.name).collect();
        let names = new.cases.iter().map(|case| &case.name);
        edits.edited = names.filter(|name| was.get(*name) != is.get(*name)).cloned().collect();
        edits
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let orphans = (!self.orphans.is_empty()).then(|| {
            format!(
                "{FILE} no longer has {}, which the baseline keeps until `unmoved accept`",
                the_cases(&self.orphans)
            )
        });
        let edited = (!self.edited.is_empty())
            .then(|| format!("the baseline of {} was recorded with another snippet", the_cases(&self.edited)));
        orphans.into_iter().chain(edited).collect()
    }

    /// Why the comparison cannot be the whole verdict on `scenario`.
    pub(crate) fn doubt(&self, scenario: &str, comparison: &Comparison) -> Option<Problem> {
        let failing = comparison.deltas().filter(|delta| delta.allowed().is_none()).map(|delta| delta.case());
        let mut differing: Vec<_> = failing.filter(|case| self.edited.iter().any(|name| name == case)).collect();
        differing.sort_unstable();
        differing.dedup();
        if !differing.is_empty() {
            let cause = format!(
                "the snippet of {} was edited after it was recorded, so the difference may come from that edit and \
                 not from the code",
                the_cases(&differing),
            );
            return Some(Problem::new(cause).fix(format!(
                "undo the edit, or use `unmoved check --against REV`, which gives both sides the new snippet; \
                 `unmoved accept {scenario} --reason TEXT` records it"
            )));
        }
        (!self.unrecorded.is_empty()).then(|| {
            Problem::new(format!("there is no baseline for {}", the_cases(&self.unrecorded)))
                .fix(format!("run `unmoved record {scenario}` on the code as it was; it adds only what is missing"))
        })
    }
}

fn the_cases(names: &[impl std::fmt::Display]) -> String {
    format!("the case{} {}", if names.len() == 1 { "" } else { "s" }, some_of(names))
}
