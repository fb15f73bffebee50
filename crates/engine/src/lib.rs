//! Configuration, baselines, runs and the workflows over them.

pub mod run;
