//! Attaches the Node probe.

use super::{Attachment, FOLDER};
use crate::run::{Job, RunError};

pub fn attach(_job: &Job) -> Result<Attachment, RunError> {
    Ok(Attachment {
        files: vec![("node/random.cjs".into(), include_bytes!("../../../probes/node/random.cjs").into())],
        env: vec![("NODE_OPTIONS", " ", format!("--require={FOLDER}/node/random.cjs"))],
        ..Attachment::default()
    })
}
