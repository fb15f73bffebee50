//! The demo's story, around the reports of the real commands.

use unmoved_engine::Verdict;
use unmoved_engine::workflow::Demo;

use super::Human;
use super::page::{Page, Tone};

impl Human for Demo {
    fn write(&self, page: &mut Page) {
        let story = "1. A legacy job, settle.sh, charges each order, commits the batch, then writes a receipt.";
        write_step(page, story, self.script, "unmoved record settle -- sh settle.sh");
        self.recording.write(page);
        page.blank();

        let story = "2. A refactor rewrites every line, and means to change nothing.";
        write_step(page, story, self.refactor.edit, "unmoved check");
        self.refactor.report.write(page);
        page.blank();

        let story = "3. Then its last line slips. The output and the files end up exactly the same.";
        write_step(page, story, self.slip.edit, "unmoved check");
        self.slip.report.write(page);

        if self.verdict() == Verdict::Same {
            let next = " On your own code: unmoved record NAME -- COMMAND";
            page.headed(0, Tone::Good, "The refactor passed and the slip was caught.", next);
        } else {
            page.headed(0, Tone::Bad, "The demo did not go as it should.", " `unmoved doctor` may say why.");
        }
    }
}

fn write_step(page: &mut Page, story: &str, code: &str, command: &str) {
    page.toned(0, Tone::Strong, story);
    page.blank();
    code.lines().for_each(|line| page.headed(2, Tone::Faint, "│ ", line));
    page.blank();
    page.toned(0, Tone::Strong, format!("$ {command}"));
}
