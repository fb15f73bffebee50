//! A whole baseline, with the text that each event holds.

use unmoved_engine::workflow::Shown;
use unmoved_ledger::{Case, Event, Ledger};

use super::Human;
use super::page::{Page, Tone};
use super::words::{contents, counted, digits, event_line, is_named};

const USUAL_LINES: usize = 40;

impl Human for Shown {
    fn write(&self, page: &mut Page) {
        let header = &self.ledger.header;
        let rest = format!(" {}, in {}", contents(&self.ledger), self.path.display());
        page.headed(0, Tone::Strong, format!("{}:", header.scenario), rest);
        if let Some(reason) = &header.reason {
            page.hanging(2, Tone::Plain, "accepted because: ", reason);
        }
        for case in &self.ledger.cases {
            write_case_name(page, &self.ledger, case);
            for (index, event) in case.events.iter().enumerate() {
                let indent = write_event(page, &self.ledger, case, index);
                write_text(page, indent + 2, event);
            }
        }
    }
}

pub fn write_case_name(page: &mut Page, ledger: &Ledger, case: &Case) {
    if is_named(ledger, &case.name) {
        page.toned(2, Tone::Strong, &case.name);
    }
}

/// Gives the column in which the event's kind starts.
pub fn write_event(page: &mut Page, ledger: &Ledger, case: &Case, index: usize) -> usize {
    let (indent, width) = (if is_named(ledger, &case.name) { 4 } else { 2 }, digits(case.events.len()));
    page.line(indent, format!("{:>width$}  {}", index + 1, event_line(&case.events[index])));
    indent + width + 2
}

/// The event's text or values, if its line has shortened them or they have several lines.
fn write_text(page: &mut Page, indent: usize, event: &Event) {
    let is_cut = |text: &String| text.trim_end().contains('\n') || event.describe().contains('…');
    let Some(text) = event.text().filter(is_cut) else { return };
    let mut lines = text.split_terminator('\n');
    for line in lines.by_ref().take(page.limit(USUAL_LINES)) {
        page.headed(indent, Tone::Faint, "│ ", line);
    }
    match lines.count() {
        0 => {}
        count => page.left_out(indent, counted(count, "more line")),
    }
}
