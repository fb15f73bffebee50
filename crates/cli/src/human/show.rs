//! A whole baseline, with the text that each event holds.

use serde_json::Value;
use unmoved_engine::workflow::Shown;
use unmoved_ledger::Event;

use super::Human;
use super::page::{Page, Tone};
use super::words::{contents, counted, digits, event_line};

const USUAL_LINES: usize = 40;

impl Human for Shown {
    fn write(&self, page: &mut Page) {
        let header = &self.ledger.header;
        let rest = format!(" {}, in {}", contents(&self.ledger), self.path.display());
        page.headed(0, Tone::Strong, format!("{}:", header.scenario), rest);
        if let Some(reason) = &header.reason {
            page.hanging(2, Tone::Plain, "accepted because: ", reason);
        }
        let width = digits(self.ledger.events().count());
        for (index, event) in self.ledger.events().enumerate() {
            let line = event_line(event);
            page.line(2, format!("{:>width$}  {line}", index + 1));
            write_text(page, width + 6, event, &line);
        }
    }
}

/// The event's text, if `line` has shortened it or it has several lines.
fn write_text(page: &mut Page, indent: usize, event: &Event, line: &str) {
    let payload = event.payload();
    let text =
        [&payload, &payload["text"], &payload["escaped"], &payload["gzip"]["text"]].into_iter().find_map(Value::as_str);
    let Some(text) = text.filter(|text| text.trim_end().contains('\n') || line.contains('…')) else { return };
    let mut lines = text.split_terminator('\n');
    for line in lines.by_ref().take(page.limit(USUAL_LINES)) {
        page.headed(indent, Tone::Faint, "│ ", line);
    }
    match lines.count() {
        0 => {}
        count => page.left_out(indent, counted(count, "more line")),
    }
}
