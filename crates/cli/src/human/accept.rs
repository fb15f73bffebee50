//! What `accept` replaced.

use unmoved_engine::workflow::Accepted;

use super::Human;
use super::page::Page;
use super::record::{write_heading, write_remarks};
use super::report::write_compared;

impl Human for Accepted {
    fn write(&self, page: &mut Page) {
        match &self.replaced {
            Ok(compared) if compared.comparison.changed() => write_compared(page, &self.name, compared),
            Ok(_) => page.line(0, format!("{}: the old baseline held the same events", self.name)),
            Err(problem) => page.line(0, format!("{}: the old baseline was damaged: {problem}", self.name)),
        }
        write_heading(page, &format!("accepted {}:", self.name), &self.saved);
        write_remarks(page, &self.saved);
    }
}
