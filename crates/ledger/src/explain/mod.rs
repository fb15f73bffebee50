//! Events and deltas in words.

mod describe;
mod detail;
pub(crate) mod differences;
mod sentence;
mod text;
mod written;

pub use detail::{Change, Detail};
pub(crate) use text::is_hidden;
pub use text::visible;
pub(crate) use written::written;
