//! `demo`: the real workflows, on a small job in a scratch folder. The job needs only the shell's builtins.

use std::fs;

use super::{Recording, check, record_command};
use crate::parallel::Progress;
use crate::problem::{Problem, Result};
use crate::report::{Report, Verdict};
use crate::scratch::Scratch;

const SCRIPT: &str = "settle.sh";
const LEGACY: &str = include_str!("legacy.sh");
const REFACTORED: &str = include_str!("refactored.sh");
const ORDERS: &str = "ord_1,3150\nord_2,990\n";
const CALLS: &str = r#"commit "$sum"; receipt "$sum""#;
const SWAPPED_CALLS: &str = r#"receipt "$sum"; commit "$sum""#;

#[derive(Debug)]
pub struct Demo {
    pub script: &'static str,
    pub recording: Recording,
    pub refactor: DemoCheck,
    pub slip: DemoCheck,
}

#[derive(Debug)]
pub struct DemoCheck {
    /// The code that is new in this step.
    pub edit: &'static str,
    pub report: Report,
}

impl Demo {
    /// [`Verdict::Same`] if the refactor passed and the slip was caught as the reordering that it is.
    pub fn verdict(&self) -> Verdict {
        let mut slips = self.slip.report.scenarios.iter().flat_map(|scenario| &scenario.outcome);
        let caught = slips.any(|compared| compared.comparison.reorder_only());
        if caught && self.refactor.report.verdict() == Verdict::Same { Verdict::Same } else { Verdict::Error }
    }
}

pub fn demo(progress: &dyn Progress) -> Result<Demo> {
    let scratch = Scratch::new()?;
    let folder = scratch.path();
    let write =
        |name: &str, text: &str| fs::write(folder.join(name), text).map_err(Problem::cannot("write in", folder));
    // An unmoved.toml of its own keeps the demo out of any project that the temp folder happens to be in.
    write(crate::config::FILE, "")?;
    write("orders.csv", ORDERS)?;
    write(SCRIPT, LEGACY)?;
    let mut recording = record_command(folder, "settle", &["sh".into(), SCRIPT.into()], progress)?;
    if let Err(problem) = &recording.scenarios[0].outcome {
        return Err(problem.clone());
    }
    recording.added = None;

    write(SCRIPT, REFACTORED)?;
    let refactor = DemoCheck { edit: REFACTORED, report: check(folder, &[], progress)? };
    write(SCRIPT, &REFACTORED.replace(CALLS, SWAPPED_CALLS))?;
    let slip = DemoCheck { edit: SWAPPED_CALLS, report: check(folder, &[], progress)? };
    Ok(Demo { script: LEGACY, recording, refactor, slip })
}
