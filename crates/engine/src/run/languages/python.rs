//! Attaches the Python probe.

use std::path::{Path, PathBuf};

use super::{Attachment, FOLDER, source_in};
use crate::run::{Job, RunError};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        [$((concat!("python/", $name), include_str!(concat!("../../../probes/python/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &embedded![
    "drive.py",
    "sitecustomize.py",
    "_unmoved/__init__.py",
    "_unmoved/awaiting.py",
    "_unmoved/calls.py",
    "_unmoved/cases.py",
    "_unmoved/channel.py",
    "_unmoved/classes.py",
    "_unmoved/collaborators.py",
    "_unmoved/driver.py",
    "_unmoved/errors.py",
    "_unmoved/following.py",
    "_unmoved/forms.py",
    "_unmoved/hooks.py",
    "_unmoved/imports.py",
    "_unmoved/interception.py",
    "_unmoved/loading.py",
    "_unmoved/logs.py",
    "_unmoved/mocks.py",
    "_unmoved/pytest_output.py",
    "_unmoved/pytest_suite.py",
    "_unmoved/randomness.py",
    "_unmoved/reads.py",
    "_unmoved/sites.py",
    "_unmoved/snippet.py",
    "_unmoved/spies.py",
    "_unmoved/sql.py",
    "_unmoved/sqlite.py",
    "_unmoved/start.py",
    "_unmoved/state.py",
    "_unmoved/unittest_suite.py",
    "_unmoved/values.py",
];

/// The usual names of a virtual environment, in order of preference.
const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];

pub fn attach(job: &Job) -> Result<Attachment, RunError> {
    Ok(Attachment {
        files: FILES.iter().map(|&(name, source)| (name.into(), source.into())).collect(),
        env: vec![("PYTHONPATH", ":", format!("{FOLDER}/python"))],
        driver: source_in(job, &["py"]).map(|source| {
            let own = interpreter(&job.project, source).map(|path| path.to_string_lossy().into_owned());
            vec![own.unwrap_or_else(|| "python3".into()), format!("{FOLDER}/python/drive.py")]
        }),
        ..Attachment::default()
    })
}

/// That of the virtual environment nearest to the source, within the project.
fn interpreter(project: &Path, source: &Path) -> Option<PathBuf> {
    let candidates = source.ancestors().skip(1).flat_map(|folder| ENVIRONMENTS.map(|name| folder.join(name)));
    candidates.map(|environment| project.join(environment).join("bin/python")).find(|program| program.is_file())
}
