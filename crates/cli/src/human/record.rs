//! What `record` saved, for the user to read before trusting it.

use unmoved_engine::workflow::{Recorded, Recording, Saved};
use unmoved_ledger::{Case, Payloads};

use super::Human;
use super::page::{Page, Tone};
use super::problem::write_problem;
use super::show::{write_case_name, write_event};
use super::words::{contents_of, counted, failure, is_named, write_loosenings};

/// Of a long recording, this many events show at each end.
const USUAL_END: usize = 15;

impl Human for Recording {
    fn write(&self, page: &mut Page) {
        if let Some(added) = &self.added {
            page.line(0, format!("added to {}:", added.file.display()));
            page.block(2, &added.entry);
        }
        for Recorded { name, outcome } in &self.scenarios {
            match outcome {
                Ok(Some(saved)) => {
                    let verb = if saved.added_cases.is_empty() { "recorded" } else { "added to" };
                    write_heading(page, &format!("{verb} {name}:"), saved);
                    write_events(page, saved);
                    write_remarks(page, saved);
                }
                Ok(None) => {
                    page.line(0, format!("{name}: has a baseline already, which only `unmoved accept` replaces"))
                }
                Err(problem) => write_problem(page, &format!("{name}: not recorded: "), problem),
            }
        }
    }
}

pub fn write_heading(page: &mut Page, head: &str, saved: &Saved) {
    let contents = contents_of(&saved.ledger, fresh_cases(saved).iter());
    page.headed(0, Tone::Good, head, format!(" {contents}, the same on a second run"));
}

/// The cases that were recorded just now. Added ones come last.
fn fresh_cases(saved: &Saved) -> &[Case] {
    let cases = &saved.ledger.cases;
    if saved.added_cases.is_empty() { cases } else { &cases[cases.len() - saved.added_cases.len()..] }
}

fn write_events(page: &mut Page, saved: &Saved) {
    let (ledger, cases) = (&saved.ledger, fresh_cases(saved));
    let (count, end) = (cases.iter().map(|case| case.events.len()).sum::<usize>(), page.limit(USUAL_END));
    let skipped = end..count.saturating_sub(end);
    let events = cases.iter().flat_map(|case| (0..case.events.len()).map(move |index| (case, index)));
    for (place, (case, index)) in events.enumerate() {
        if skipped.len() < 2 || !skipped.contains(&place) {
            if index == 0 || skipped.len() >= 2 && place == skipped.end {
                write_case_name(page, ledger, case);
            }
            write_event(page, ledger, case, index);
        } else if place == skipped.start {
            let show = format!("`unmoved show {}` lists them", ledger.header.scenario);
            page.toned(2, Tone::Faint, format!("… {}; {show}", counted(skipped.len(), "event")));
        }
    }
}

pub fn write_remarks(page: &mut Page, saved: &Saved) {
    write_loosenings(page, "mask", &saved.masks);
    if let Some(failure) = failure(&saved.ledger) {
        page.headed(2, Tone::Bad, failure, ". The baseline holds that failure, and nothing that would come after it");
    } else if saved.ledger.events().count() == 1 && !is_named(&saved.ledger, &saved.ledger.cases[0].name) {
        page.note(2, "the command did nothing but exit, so a check can notice little");
    }
    if saved.too_big_to_review {
        let rest = format!(" ({} kB). A smaller input would let someone read its changes", saved.bytes / 1000);
        page.headed(2, Tone::Wary, "this baseline is too big to review", rest);
    }
    saved.notes.iter().for_each(|note| page.note(2, note));
    let form = if saved.ledger.header.payloads == Payloads::Digest { ", with digests for payloads" } else { "" };
    page.line(2, format!("saved as {}{form}", saved.path.display()));
}
