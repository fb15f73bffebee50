//! The Python probe, through the real binary and real interpreters.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod calls;
mod collaborators;
mod commands;
mod effects;
mod layouts;
mod suites;
mod values;
mod versions;

use serde_json::Value;
use support::{Finished, Project};

const NONE: [&str; 0] = [];

/// A project whose scenario `job` has these files and this table.
fn project(files: &[(&str, &str)], table: &str) -> Project {
    let project = Project::new();
    project.write("unmoved.toml", format!("[scenario.job]\n{table}\n"));
    for (name, source) in files {
        project.write(name, source);
    }
    project
}

/// One call into job.py, as the case `only`.
fn calling(source: &str, case: &str) -> Project {
    project(&[("job.py", source)], &format!("source = 'job.py'\ncases.only = '''{case}'''"))
}

fn script(source: &str) -> Project {
    project(&[("job.py", source)], "run = 'python3 job.py'")
}

impl Project {
    /// Records, and gives each case as `# name` and each event as `kind target payload`.
    #[track_caller]
    fn ledger(&self) -> Vec<String> {
        self.unmoved(&["record"]).exits(0);
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let describe = |line: Value| match (line.get("case"), line.get("kind")) {
            (Some(case), _) => Some(format!("# {}", text(case))),
            (_, Some(_)) => Some(["kind", "target", "payload"].map(|field| text(&line[field])).join(" ")),
            _ => None,
        };
        let lines = self.read(".unmoved/job/ledger.jsonl");
        lines.lines().filter_map(|line| describe(serde_json::from_str(line).unwrap())).collect()
    }

    /// The same without the cases' names, and without the `uname` that Python 3.8 runs when it imports `uuid`.
    #[track_caller]
    fn effects(&self) -> Vec<String> {
        self.ledger()
            .into_iter()
            .filter(|line| !line.starts_with('#') && !line.starts_with("proc.spawn uname"))
            .collect()
    }

    /// Edits a file, and gives the deltas that `check` then finds.
    #[track_caller]
    fn deltas_after(&self, file: &str, old: &str, new: &str) -> Vec<String> {
        let checked = self.replace(file, old, new).unmoved(&["check", "--format", "json"]);
        let deltas = checked.deltas();
        checked.exits(i32::from(!deltas.is_empty()));
        deltas
    }
}
