//! A throw-away project, and the real binary run inside it.

// Each test binary compiles this module, and uses its own share of it.
#![allow(dead_code)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    root: PathBuf,
    scratch: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { root, scratch }
    }

    /// A project with one scenario, `job`, which runs `script` from job.sh.
    pub fn with_job(script: &str) -> Self {
        let project = Self::new();
        project.write("job.sh", script).write("unmoved.toml", "[scenario.job]\nrun = [\"sh\", \"job.sh\"]\n");
        project
    }

    /// The same, with its baseline.
    pub fn recorded(script: &str) -> Self {
        let project = Self::with_job(script);
        project.unmoved(&["record"]).exits(0);
        project
    }

    /// A project with one recorded scenario, `job`, whose source is `code` in job.py. `cases` is the rest of its table.
    pub fn recorded_calls(code: &str, cases: &str) -> Self {
        let project = Self::new();
        project.write("job.py", code).write("unmoved.toml", format!("[scenario.job]\nsource = \"job.py\"\n{cases}\n"));
        project.unmoved(&["record"]).exits(0);
        project
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// A path outside the project that goes away with it.
    pub fn beside(&self, file: &str) -> PathBuf {
        self.scratch.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_executable(&self, file: &str, content: &str) -> &Self {
        self.write(file, content);
        fs::set_permissions(self.path(file), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn append(&self, file: &str, more: &str) -> &Self {
        self.write(file, self.read(file) + more)
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "{old:?} is not in {file}");
        self.write(file, text.replace(old, new))
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn has(&self, file: &str) -> bool {
        self.path(file).symlink_metadata().is_ok()
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
        Finished::of(self.program("git").args(identity).args(args)).exits(0).stdout
    }

    /// Commits everything, making the repository if need be.
    pub fn commit(&self) -> &Self {
        self.git(&["init", "-q"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "step", "--allow-empty"]);
        self
    }

    /// The binary, for a test that sets its environment, folder or streams. Run it with [`Finished::of`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_unmoved"));
        command.args(args);
        command
    }

    pub fn unmoved(&self, args: &[&str]) -> Finished {
        Finished::of(&mut self.command(args))
    }

    /// The events of a scenario's baseline, each with `kind`, `target` and `payload`.
    pub fn events(&self, scenario: &str) -> Vec<Value> {
        let shown = self.unmoved(&["show", scenario, "--format", "json"]).exits(0).json();
        shown["events"].as_array().unwrap().clone()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null());
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").env_remove("CLICOLOR_FORCE");
        command
    }
}

#[derive(Debug)]
pub struct Finished {
    /// None when a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "it printed:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "{words:?} is not in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.text().contains(words), "{words:?} is in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.text()))
    }

    /// From a JSON report: every delta as "class kind target", sorted.
    #[track_caller]
    pub fn deltas(&self) -> Vec<String> {
        let report = self.json();
        let scenarios = report["scenarios"].as_array().unwrap();
        let mut deltas: Vec<String> = (scenarios.iter().flat_map(|scenario| scenario["deltas"].as_array().unwrap()))
            .map(|delta| ["class", "kind", "target"].map(|field| delta[field].as_str().unwrap()).join(" "))
            .collect();
        deltas.sort();
        deltas
    }
}
