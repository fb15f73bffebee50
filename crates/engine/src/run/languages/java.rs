//! Attaches the Java probe.

use super::Attachment;
use crate::run::{Job, RunError};

pub fn attach(_job: &Job) -> Result<Attachment, RunError> {
    Ok(Attachment::default())
}
