//! From the tracer's records to events: keeps what the outside world could observe, and drops how it came about.
//!
//! This is a pure function, in steps: [`order`] settles where a child's start belongs, [`drafts`] folds calls into
//! lines and writes, [`temp_names`] finds made-up names, [`traces`] drops stack frames, and [`render`] words the rest.

mod content;
mod drafts;
mod order;
mod places;
mod render;
mod temp_names;
#[cfg(test)]
mod tests;
mod traces;

pub use places::Places;
use unmoved_ledger::Event;
use unmoved_sandbox::{Exit, Record};

pub fn events(records: Vec<Record>, exit: Exit, places: &Places) -> Vec<Event> {
    let drafts = drafts::fold(order::settle(records));
    let temp_names = temp_names::find(&drafts);
    let drafts = traces::strip_lines(temp_names.simplify(drafts));
    let renderer = render::Renderer::new(places, &temp_names);
    drafts.into_iter().map(|draft| renderer.event(draft)).chain([render::exit(exit)]).collect()
}
