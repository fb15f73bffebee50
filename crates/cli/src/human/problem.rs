//! Why unmoved could not tell. It goes to standard error.

use unmoved_engine::{Instability, Problem};
use unmoved_ledger::COMMAND_CASE;

use super::Human;
use super::page::{Page, Tone};
use super::words::counted;

impl Human for Problem {
    fn write(&self, page: &mut Page) {
        write_problem(page, "error: ", self);
    }
}

pub fn write_problem(page: &mut Page, head: &str, problem: &Problem) {
    page.on_stderr(|page| {
        page.hanging(0, Tone::Bad, head, &problem.cause);
        if !problem.output.is_empty() {
            page.line(2, "its last output:");
            problem.output.iter().for_each(|line| page.headed(2, Tone::Faint, "│ ", line));
        }
        if let Some(instability) = &problem.instability {
            write_instability(page, instability);
        }
        if let Some(fix) = &problem.fix {
            page.hanging(2, Tone::Strong, "fix: ", fix);
        }
    });
}

fn write_instability(page: &mut Page, instability: &Instability) {
    for variation in &instability.variations {
        let field = variation.field.as_ref().map(|field| format!(", field `{field}`")).unwrap_or_default();
        let case = if variation.case == COMMAND_CASE { String::new() } else { format!("[{}] ", variation.case) };
        let place = format!("{case}event {} ({} {}{field}): ", variation.index + 1, variation.kind, variation.target);
        page.headed(2, Tone::Strong, place, &variation.sentence);
        variation.changes.iter().take(3).for_each(|change| page.line(4, change));
        page.line(4, format!("likely cause: {}", variation.likely_cause));
        if let Some(mask) = &variation.mask {
            page.blank();
            page.block(4, mask);
            page.blank();
        }
    }
    if instability.deltas > instability.variations.len() {
        page.line(2, format!("{} in all", counted(instability.deltas, "delta")));
    }
    instability.hazards.iter().for_each(|hazard| page.note(2, hazard));
}
