//! What `record` saved, for the user to read before trusting it.

use unmoved_engine::workflow::{Recorded, Recording, Saved};
use unmoved_ledger::{Ledger, Payloads};

use super::Human;
use super::page::{Page, Tone};
use super::problem::write_problem;
use super::words::{contents, counted, digits, event_line, failure, write_masks};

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
                    write_heading(page, &format!("recorded {name}:"), saved);
                    write_events(page, &saved.ledger);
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
    page.headed(0, Tone::Good, head, format!(" {}, the same on a second run", contents(&saved.ledger)));
}

fn write_events(page: &mut Page, ledger: &Ledger) {
    let (count, end) = (ledger.events().count(), page.limit(USUAL_END));
    let skipped = end..count.saturating_sub(end);
    let width = digits(count);
    for (index, event) in ledger.events().enumerate() {
        if skipped.len() < 2 || !skipped.contains(&index) {
            page.line(2, format!("{:>width$}  {}", index + 1, event_line(event)));
        } else if index == skipped.start {
            let show = format!("`unmoved show {}` lists them", ledger.header.scenario);
            page.toned(2, Tone::Faint, format!("… {}; {show}", counted(skipped.len(), "event")));
        }
    }
}

pub fn write_remarks(page: &mut Page, saved: &Saved) {
    write_masks(page, &saved.masks);
    if let Some(failure) = failure(&saved.ledger) {
        let rest = format!(" with {failure}. The baseline holds that failure, and nothing that would come after it");
        page.headed(2, Tone::Bad, "the command failed", rest);
    } else if saved.ledger.events().count() == 1 {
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
