//! Common subsequences.

/// An index into the old sequence and one into the new.
pub(crate) type Pair = (u32, u32);
