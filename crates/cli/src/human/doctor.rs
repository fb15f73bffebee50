//! What `doctor` found.

use unmoved_engine::workflow::{Diagnosis, Health};

use super::Human;
use super::page::{Page, Tone};

impl Human for Diagnosis {
    fn write(&self, page: &mut Page) {
        for finding in &self.findings {
            let (tone, word) = match finding.health {
                Health::Good => (Tone::Good, "ok      "),
                Health::Limited => (Tone::Wary, "note    "),
                Health::Broken => (Tone::Bad, "broken  "),
            };
            page.hanging(0, tone, word, &format!("{}: {}", finding.subject, finding.detail));
            if let Some(fix) = &finding.fix {
                page.hanging(word.len(), Tone::Strong, "fix: ", fix);
            }
        }
    }
}
