//! Why two runs of the same code differ, and the masks that would settle it.

use std::fmt;

use crate::{Class, Comparison, Mask};

/// One source of instability.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The first delta that shows it, as an index into [`Comparison::deltas`].
    pub delta: usize,
    /// The field that varies, as a mask names it. `None` if the payload is a bare value, or no field is at fault.
    pub field: Option<String>,
    pub cause: Cause,
    /// The narrowest mask that was found to settle it. `None` where no mask can.
    pub mask: Option<Mask>,
}

/// Displays as a phrase that completes "likely cause: …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    Order,
    Unknown,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Order => "threads or processes that race",
            Self::Unknown => "something outside the frozen world",
        })
    }
}

/// Explains a comparison of two runs of the same code, with a few suggestions at most and no mask twice. Give the
/// comparison both vaults first, or compare the runs before sealing them.
pub fn suggest(comparison: &Comparison) -> Vec<Suggestion> {
    let suggestion = |(index, delta): (usize, crate::Delta<'_>)| {
        let cause = if delta.class() == Class::Reorder { Cause::Order } else { Cause::Unknown };
        Suggestion { delta: index, field: None, cause, mask: None }
    };
    comparison.deltas().enumerate().take(8).map(suggestion).collect()
}
