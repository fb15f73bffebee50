//! Configuration, baselines, runs and the workflows over them.
//!
//! [`run::run`] is the one primitive. Each function of [`workflow`] builds a command from it and returns plain data:
//! nothing here knows of terminals or output formats. Whatever prevents a verdict is a [`Problem`].

mod baseline;
mod cases;
mod config;
mod git;
mod parallel;
mod problem;
mod project;
mod renames;
mod report;
pub mod run;
mod runner;
mod scratch;
mod secrets;
mod stability;
mod timeline;
pub mod workflow;

pub use cases::CaseEdits;
pub use parallel::Progress;
pub use problem::{Problem, Result, some_of};
pub use report::{Against, Checked, Compared, Loosening, Report, StaleAllowance, Verdict};
pub use stability::{Instability, Variation};
