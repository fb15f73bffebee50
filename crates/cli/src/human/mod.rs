//! Reports for people: one module to a view.

mod accept;
mod deltas;
mod demo;
mod divergence;
mod doctor;
mod page;
mod problem;
mod record;
mod report;
mod show;
mod words;

pub use page::Page;

pub trait Human {
    fn write(&self, page: &mut Page);
}
