//! How each language's probe gets into a run. docs/probes.md has the protocol that they speak.

mod java;
mod node;
mod python;

use std::path::Path;

use super::{Job, RunError};

/// Where the probes' files appear inside the sandbox.
pub const FOLDER: &str = "/run/unmoved";

/// What a run needs so that a probe loads in every process of its language.
#[derive(Default)]
pub struct Attachment {
    /// By path relative to [`FOLDER`].
    pub files: Vec<(String, Vec<u8>)>,
    /// A variable, the separator of its list, and what to put in front of its value.
    pub env: Vec<(&'static str, &'static str, String)>,
    /// Runs after the scenario's own setup.
    pub setup: Vec<Vec<String>>,
    /// The command that runs the cases, if the job is a call scenario whose source is in this language.
    pub driver: Option<Vec<String>>,
}

pub fn attach(job: &Job) -> Result<[Attachment; 3], RunError> {
    Ok([python::attach(job)?, node::attach(job)?, java::attach(job)?])
}

/// The job's source, if it is a call scenario and the source has one of these extensions.
fn source_in<'a>(job: &'a Job, extensions: &[&str]) -> Option<&'a Path> {
    let source = &job.calls()?.source;
    extensions.iter().any(|extension| source.extension().is_some_and(|found| found == *extension)).then_some(source)
}
