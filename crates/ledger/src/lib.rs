//! What a scenario did, how that is stored, and how two such records differ.

mod event;

pub use event::{Event, Kind, Site};
