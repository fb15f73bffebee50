//! Every command, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod accept;
mod against;
mod allowances;
mod baselines;
mod cases;
mod check;
mod configuration;
mod diff;
mod digests;
mod doctor;
mod masks;
mod output;
mod record;
mod revisions;
mod secrets;
mod suites;
mod values;
