//! The report of `check` and `diff`.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};
use unmoved_engine::{Against, CaseEdits, Compared, Problem, Report, Verdict};
use unmoved_ledger::{Allowance, Change, Class, Counts, Delta, Kind, Ledger, Site};

use super::{Json, Streamed, error, loosenings};

/// Each `allow` entry compiles a glob, which would take minutes for a million deltas.
const DELTAS_WITH_ENTRY: usize = 1_000;

#[derive(Serialize)]
struct Fields<S> {
    scenarios: Vec<S>,
    stale_allowances: Vec<Value>,
    against: Option<Value>,
}

#[derive(Serialize)]
struct ScenarioFields<'a, D> {
    name: &'a str,
    verdict: Verdict,
    reorder_only: bool,
    first_divergence: Option<Value>,
    deltas: D,
    events: Option<usize>,
    files_read: Option<usize>,
    masks: Vec<Value>,
    tolerances: Vec<Value>,
    cases: Option<Value>,
    notes: &'a [String],
    error: Option<Value>,
}

#[derive(Serialize)]
struct DeltaFields<'a> {
    case: &'a str,
    class: Class,
    kind: Kind,
    target: &'a str,
    old: Option<Value>,
    new: Option<Value>,
    allowed: bool,
    site: Option<&'a Site>,
    id: String,
    sentence: String,
    old_event: Option<usize>,
    new_event: Option<usize>,
    duplicate: Option<Counts>,
    changes: Vec<Change>,
    changes_omitted: usize,
    reason: Option<&'a str>,
    allow: Option<String>,
}

impl Json for Report {
    fn fields(&self) -> impl Serialize {
        let scenarios = self.scenarios.iter().map(|checked| scenario(&checked.name, &checked.outcome));
        let stale =
            self.stale_allowances.iter().map(|stale| json!({"line": stale.line, "entry": stale.allowance.to_toml()}));
        Fields {
            scenarios: scenarios.collect(),
            stale_allowances: stale.collect(),
            against: self.against.as_ref().map(against),
        }
    }
}

pub(super) fn scenario<'a>(name: &'a str, outcome: &'a Result<Compared, Problem>) -> impl Serialize {
    let compared = outcome.as_ref().ok();
    let deltas = move || compared.into_iter().flat_map(|compared| compared.comparison.deltas()).enumerate().map(delta);
    ScenarioFields {
        name,
        verdict: Verdict::of(outcome),
        reorder_only: compared.is_some_and(|compared| compared.comparison.reorder_only()),
        first_divergence: compared.and_then(first_divergence),
        deltas: Streamed(deltas),
        events: compared.map(|compared| compared.comparison.new_ledger().events().count()),
        files_read: compared.and_then(|compared| compared.files_read),
        masks: compared.map(|compared| loosenings(&compared.masks)).unwrap_or_default(),
        tolerances: compared.map(|compared| loosenings(&compared.tolerances)).unwrap_or_default(),
        cases: compared.map(cases),
        notes: compared.map_or(&[], |compared| &compared.notes),
        error: outcome
            .as_ref()
            .map_or_else(|problem| Some(error(problem)), |compared| compared.doubt().as_ref().map(error)),
    }
}

fn cases(compared: &Compared) -> Value {
    let CaseEdits { unrecorded, orphans, edited } = &compared.cases;
    let new = &compared.comparison.remarks().new_tests;
    json!({
        "compared": compared.comparison.new_ledger().cases.len() - new.len(),
        "new": new, "unrecorded": unrecorded, "orphans": orphans, "edited": edited,
    })
}

fn first_divergence(compared: &Compared) -> Option<Value> {
    let comparison = &compared.comparison;
    let divergence = comparison.first_divergence()?;
    let event = |ledger: &Ledger, index: usize| {
        let case = ledger.cases.iter().find(|case| case.name == divergence.case)?;
        case.events.get(index).map(|event| comparison.readable(event))
    };
    Some(json!({
        "case": divergence.case,
        "old_event": divergence.old_index + 1,
        "new_event": divergence.new_index + 1,
        "old": event(comparison.old_ledger(), divergence.old_index),
        "new": event(comparison.new_ledger(), divergence.new_index),
    }))
}

fn delta((place, delta): (usize, Delta<'_>)) -> DeltaFields<'_> {
    let detail = delta.detail();
    let needs_entry = delta.allowed().is_none() && place < DELTAS_WITH_ENTRY;
    DeltaFields {
        case: delta.case(),
        class: delta.class(),
        kind: delta.kind(),
        target: delta.target(),
        old: delta.old_payload(),
        new: delta.new_payload(),
        allowed: delta.allowed().is_some(),
        site: delta.site(),
        id: delta.id(),
        sentence: delta.sentence(),
        old_event: delta.old_index().map(|index| index + 1),
        new_event: delta.new_index().map(|index| index + 1),
        duplicate: delta.duplicate(),
        changes: detail.changes,
        changes_omitted: detail.omitted,
        reason: delta.allowed(),
        allow: needs_entry.then(|| Allowance::narrowest(&delta, "").to_toml()),
    }
}

fn against(against: &Against) -> Value {
    let names = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
    json!({
        "revision": against.revision,
        "commit": against.commit,
        "opened": names(&against.opened),
        "unopened": names(&against.unopened),
    })
}
