//! The Node probe, through the real binary and real runners.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod calls;
mod collaborators;
mod commands;
mod modules;
mod suites;
mod values;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use support::{Finished, Project};

const NONE: [&str; 0] = [];

/// A project whose scenario `job` has these keys.
fn project(keys: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("unmoved.toml", format!("[scenario.job]\n{keys}\n"));
    for (name, source) in files {
        project.write(name, source);
    }
    project
}

/// Cases on the first file, named `c1`, `c2` and so on.
fn cases(snippets: &[&str], files: &[(&str, &str)]) -> Project {
    let cases = snippets.iter().zip(1..).map(|(code, number)| format!("cases.c{number} = '''{code}'''\n"));
    project(&format!("source = '{}'\n{}", files[0].0, cases.collect::<String>()), files)
}

/// The `node_modules` of one pinned package, which is installed on first use.
fn installed(package: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("node").join(package);
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("done").exists() {
        // An addon is compiled against the headers of the installed Node, and quickly.
        let prefix = Finished::of(Command::new("node").args(["-p", "path.resolve(process.execPath, '../..')"]));
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--prefix"]).arg(&folder).arg(package);
        npm.env("npm_config_nodedir", prefix.exits(0).stdout.trim()).env("npm_config_build_from_source", "true");
        Finished::of(npm.envs([("CFLAGS", "-O0"), ("CXXFLAGS", "-O0")])).exits(0);
        fs::write(folder.join("done"), "").unwrap();
    }
    folder.join("node_modules")
}

impl Project {
    fn with_package(self, package: &str) -> Self {
        std::os::unix::fs::symlink(installed(package), self.path("node_modules")).unwrap();
        self
    }

    fn with_keys(self, keys: &str) -> Self {
        self.append("unmoved.toml", &format!("{keys}\n"));
        self
    }

    /// Records, and gives each event as `kind target payload`.
    #[track_caller]
    fn ledger(&self) -> Vec<String> {
        self.unmoved(&["record"]).exits(0);
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let line = |event: &Value| ["kind", "target", "payload"].map(|field| text(&event[field])).join(" ");
        self.events("job").iter().map(line).collect()
    }

    /// After recording, each event as `kind file:line`, if it has a site.
    fn sites(&self) -> Vec<String> {
        let line = |event: &Value| {
            Some(format!("{} {}:{}", event["kind"].as_str()?, event["site"]["file"].as_str()?, event["site"]["line"]))
        };
        self.events("job").iter().filter_map(line).collect()
    }

    /// Replaces some text in a file, and gives the deltas that `check` then finds. The file is put back.
    #[track_caller]
    fn deltas_after(&self, file: &str, old: &str, new: &str) -> Vec<String> {
        let before = self.read(file);
        assert!(before.contains(old), "{old:?} is not in {file}");
        let checked = self.write(file, before.replace(old, new)).unmoved(&["check", "--format", "json"]);
        self.write(file, before);
        let deltas = checked.deltas();
        checked.exits(i32::from(!deltas.is_empty()));
        deltas
    }
}
