//! What a scenario did, how that is stored, and how two such records differ.
//!
//! A [`Ledger`] holds the [`Event`]s of each case in order. A fresh one goes through three steps, in this order, before
//! it is written or compared:
//!
//! 1. [`Ledger::redact`] removes secrets.
//! 2. [`Ledger::mask`] blanks what the user declared unstable.
//! 3. [`Ledger::seal`] turns large or private payloads into digests, and returns the originals as a [`Vault`].
//!
//! [`compare`] then gives a [`Comparison`] of two ledgers. Its [`Delta`]s explain themselves on demand, an
//! [`Allowance`] marks the expected ones, and [`suggest`] proposes [`Mask`]s when two runs of the same code differ.
//!
//! ```
//! use serde_json::json;
//! use unmoved_ledger::{Class, Event, Header, Kind, Ledger, Payloads, Redactor, compare};
//!
//! let done = Event::new(Kind::Log, "stdout", &json!("done"));
//! let write = Event::new(Kind::FsWrite, "out/a.csv", &json!({"op": "write", "text": "1,2\n"}));
//!
//! let mut baseline = Ledger::command(Header::new("nightly", Payloads::Readable), vec![done.clone(), write.clone()]);
//! baseline.redact(&Redactor::new([("PAY_TOKEN", "hunter2")]));
//! let vault = baseline.seal();
//! let mut file = Vec::new();
//! baseline.write(&mut file)?;
//!
//! // A later run takes the baseline's header, so that both are sealed alike.
//! let baseline = Ledger::read(file.as_slice())?;
//! let run = Ledger::command(baseline.header.clone(), vec![write, done]);
//! let mut comparison = compare(baseline, run)?;
//! comparison.explain_with(vault);
//!
//! let delta = comparison.deltas().next().unwrap();
//! assert_eq!(delta.class(), Class::Reorder);
//! assert_eq!(delta.sentence(), r#"the write to out/a.csv now goes before the line "done""#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Indexes count from 0 and line numbers from 1. Sentences, details and descriptions are of bounded length and hold no
//! control characters; pass a target or any other recorded text through [`visible`] before showing it.

mod allow;
mod compare;
mod event;
mod explain;
mod format;
mod json;
mod ledger;
mod mask;
mod normal;
mod redact;
mod seal;
mod selector;
mod suggest;
mod tolerance;

pub use allow::Allowance;
pub use compare::{Class, CompareError, Comparison, Counts, Delta, Divergence, Remarks, Rules, compare, compare_by};
pub use event::{Event, Kind, Site, UnknownKind};
pub use explain::{Change, Detail, visible};
pub use format::{FORMAT_VERSION, ReadError};
pub use ledger::{COMMAND_CASE, Case, Header, LOAD_CASE, Ledger, Payloads};
pub use mask::Mask;
pub use normal::MapOrder;
pub use redact::Redactor;
pub use seal::Vault;
pub use suggest::{Cause, Suggestion, suggest};
pub use tolerance::Tolerance;
