//! The report of `check` and `diff`.

use std::collections::HashSet;

use unmoved_engine::{Against, Checked, Compared, Report, StaleAllowance, Verdict, some_of};
use unmoved_ledger::Delta;

use super::Human;
use super::deltas::{write_allowances, write_deltas};
use super::divergence::write_divergence;
use super::page::{Page, Tone};
use super::problem::write_problem;
use super::words::{contents, contents_of, counted, failure, inline, is_named, tally, write_loosenings};

impl Human for Report {
    fn write(&self, page: &mut Page) {
        // One cause, such as a machine without a sandbox, is told once however many scenarios it stops.
        let same_problem = |a: &Checked, b: &Checked| matches!((&a.outcome, &b.outcome), (Err(a), Err(b)) if a == b);
        for group in self.scenarios.chunk_by(same_problem) {
            let name = some_of(group.iter().map(|scenario| &scenario.name));
            match &group[0].outcome {
                Ok(compared) => {
                    write_compared(page, &name, compared);
                    if let Some(doubt) = compared.doubt() {
                        write_problem(page, &format!("{name}: could not tell: "), &doubt);
                    } else if compared.comparison.changed() && compared.files_read.is_some() {
                        // Nothing was run for `diff`, and it applies no allowances.
                        write_way_out(page, &name, compared, self.against.is_none());
                    }
                }
                Err(problem) => write_problem(page, &format!("{name}: could not tell: "), problem),
            }
        }
        for StaleAllowance { line, allowance } in &self.stale_allowances {
            let head = format!("stale allowance (unmoved.toml:{line}) matches nothing: ");
            page.headed(0, Tone::Wary, head, inline(&allowance.to_toml()));
        }
        // What a failed run opened is not known.
        if let Some(against) = self.against.as_ref().filter(|_| self.verdict() != Verdict::Error) {
            write_against(page, against);
        }
        if self.scenarios.len() > 1 {
            let word = |scenario: &Checked| match Verdict::of(&scenario.outcome) {
                Verdict::Same => "unmoved",
                Verdict::Changed => "moved",
                Verdict::Error => "could not tell",
            };
            page.headed(
                0,
                Tone::Strong,
                format!("{} scenarios: ", self.scenarios.len()),
                tally(self.scenarios.iter().map(word)),
            );
        }
    }
}

pub fn write_compared(page: &mut Page, name: &str, compared: &Compared) {
    let comparison = &compared.comparison;
    let allowed = comparison.deltas().filter(|delta| delta.allowed().is_some()).count();
    if let Some(divergence) = comparison.first_divergence() {
        let mut failing = comparison.deltas().filter(|delta| delta.allowed().is_none());
        let what = if comparison.reorder_only() {
            "Same events, another order".to_owned()
        } else {
            let count = comparison.deltas().len() - allowed;
            format!(
                "{} ({})",
                counted(count, "delta"),
                tally(failing.clone().map(|delta: Delta| delta.class().to_string()))
            )
        };
        let place = match is_named(comparison.new_ledger(), divergence.case) {
            true if comparison.deltas().any(|delta| delta.is_vanished_test() && delta.case() == divergence.case) => {
                None
            }
            true => Some(format!("; first in {}, at event {}", divergence.case, divergence.new_index + 1)),
            false => Some(format!("; first at event {}", divergence.new_index + 1)),
        };
        let is_edited = |delta: Delta| compared.cases.edited.iter().any(|case| case == delta.case());
        let word = if failing.all(is_edited) { "differs" } else { "moved" };
        page.headed(
            0,
            Tone::Bad,
            format!("{name}: {word}."),
            format!(" {what}{}", place.as_deref().unwrap_or_default()),
        );
        if place.is_some() {
            write_divergence(page, comparison, divergence);
        }
    } else if compared.doubt().is_some() {
        page.line(0, format!("{name}: nothing moved in what has a baseline: {}", contents(comparison.new_ledger())));
    } else {
        let but = if allowed == 0 { String::new() } else { format!(", but for {}", counted(allowed, "allowed delta")) };
        let read =
            compared.files_read.map(|files| format!(", from a run that read {}", counted(files, "project file")));
        let ledger = comparison.new_ledger();
        let new: HashSet<&String> = comparison.remarks().new_tests.iter().collect();
        let cases = ledger.cases.iter().filter(|case| !new.contains(&case.name));
        let covered = format!(" {}{}", contents_of(ledger, cases), read.unwrap_or_default());
        page.headed(0, Tone::Good, format!("{name}: unmoved{but}."), covered);
        if let Some(failure) = failure(comparison.new_ledger()) {
            page.note(2, format!("{failure}, so this covers only what happens until then"));
        }
    }
    write_deltas(page, comparison);
    write_loosenings(page, "mask", &compared.masks);
    write_loosenings(page, "tolerance", &compared.tolerances);
    compared.notes.iter().for_each(|note| page.note(2, note));
}

fn write_way_out(page: &mut Page, name: &str, compared: &Compared, has_baseline: bool) {
    let accept = if has_baseline { format!("run `unmoved accept {name} --reason TEXT`, or ") } else { String::new() };
    page.blank();
    page.line(2, format!("If this is meant, {accept}add to unmoved.toml, with a reason:"));
    write_allowances(page, &compared.comparison);
    page.blank();
}

fn write_against(page: &mut Page, against: &Against) {
    let Against { revision, commit, opened, unopened } = against;
    let list = |paths: &[std::path::PathBuf]| some_of(paths.iter().map(|path| path.display()));
    let covered = match opened.len() {
        0 if unopened.is_empty() => "no source has changed since".to_owned(),
        0 => "the runs opened no file that has changed since".to_owned(),
        count => format!("the runs opened {}: {}", counted(count, "changed file"), list(opened)),
    };
    page.line(0, format!("against {revision} ({commit:.10}), {covered}"));
    if !unopened.is_empty() {
        page.note(0, format!("changed, but opened by no run and so not checked: {}", list(unopened)));
    }
}
