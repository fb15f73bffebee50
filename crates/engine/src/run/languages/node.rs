//! Attaches the Node probe.

use super::{Attachment, FOLDER, source_in};
use crate::run::{Job, RunError};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../probes/node/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "chains.cjs",
    "channel.cjs",
    "clones.cjs",
    "collaborators.cjs",
    "driver.cjs",
    "effects.cjs",
    "errors.cjs",
    "formats.cjs",
    "hooks.cjs",
    "import-hooks.mjs",
    "instrument.cjs",
    "internals.cjs",
    "jest-reporter.cjs",
    "jest.cjs",
    "loader.cjs",
    "mocks.cjs",
    "node-test.cjs",
    "objects.cjs",
    "preload.cjs",
    "random.cjs",
    "reads.cjs",
    "reexports.cjs",
    "residue.cjs",
    "sites.cjs",
    "snippet.cjs",
    "source.cjs",
    "spies.cjs",
    "sqlite.cjs",
    "start.cjs",
    "state.cjs",
    "suite.cjs",
    "syntax.cjs",
    "turns.cjs",
    "typescript.cjs",
    "values.cjs",
    "vitest-patches.cjs",
    "vitest.cjs",
];

const EXTENSIONS: [&str; 7] = ["js", "cjs", "mjs", "ts", "cts", "mts", "tsx"];

pub fn attach(job: &Job) -> Result<Attachment, RunError> {
    Ok(Attachment {
        files: FILES.iter().map(|(name, text)| (format!("node/{name}"), text.as_bytes().into())).collect(),
        env: vec![("NODE_OPTIONS", " ", format!("--require={FOLDER}/node/preload.cjs"))],
        driver: source_in(job, &EXTENSIONS).map(|_| vec!["node".into(), format!("{FOLDER}/node/driver.cjs")]),
        ..Attachment::default()
    })
}
