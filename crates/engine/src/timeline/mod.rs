//! From the tracer's records to events: keeps what the outside world could observe, and drops how it came about.
//!
//! This is a pure function, in steps: [`narration`] sorts records into cases by what the probes said, [`order`] settles
//! where starts and buffered writes belong, [`drafts`] folds calls into lines and writes, [`temp_names`] finds made-up
//! names, [`traces`] drops stack frames, and [`render`] words the rest.

mod content;
mod drafts;
mod narration;
mod order;
mod places;
mod render;
mod temp_names;
#[cfg(test)]
mod tests;
mod traces;

pub use narration::Remarks;
pub use places::Places;
use unmoved_ledger::{COMMAND_CASE, Case, LOAD_CASE};
use unmoved_sandbox::Record;

use self::drafts::Draft;

pub fn cases(records: Vec<Record>, places: &Places) -> (Vec<Case>, Remarks) {
    let (cases, mut remarks) = narration::read(records);
    let fold = |steps| drafts::fold(order::join_spills(order::start_at_fork(steps)));
    let (names, mut drafts): (Vec<_>, Vec<_>) = cases.into_iter().map(|(name, steps)| (name, fold(steps))).unzip();
    // The command is not an effect of itself.
    if [COMMAND_CASE, LOAD_CASE].contains(&names[0].as_str())
        && let Some(first) = drafts[0].iter().position(|(draft, _)| matches!(draft, Draft::Spawn { .. }))
        && let (Draft::Spawn { program, .. }, _) = drafts[0].remove(first)
    {
        remarks.command = Some(program);
    }
    // Over all cases, since one test may make the temp folder that the next ones use.
    let temp_names = temp_names::find(drafts.iter().flatten().map(|(draft, _)| draft));
    let renderer = render::Renderer::new(places, &temp_names, &remarks.aliases);
    let cases = names.into_iter().zip(drafts).map(|(name, drafts)| {
        let drafts = traces::strip_lines(temp_names.simplify(drafts), &|line| renderer.stabilize(line));
        Case {
            name: renderer.text(name.as_bytes()),
            events: drafts.into_iter().map(|draft| renderer.event(draft)).collect(),
        }
    });
    (cases.collect(), remarks)
}
