//! Pairs of released packages whose difference is known: record with the older, check with the newer.
//!
//! The first run installs them with pip and npm, under cargo's folder for test data.

mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use support::{Finished, Project};

/// An installed release, and the variable through which its runtime finds it.
struct Release {
    variable: &'static str,
    folder: PathBuf,
}

fn from_pypi(requirement: &str) -> Release {
    let folder = installed(requirement, "python3", &["-m", "pip", "install", requirement, "--target"]);
    Release { variable: "PYTHONPATH", folder }
}

fn from_npm(package: &str) -> Release {
    let folder = installed(package, "npm", &["install", "--ignore-scripts", "--no-audit", package, "--prefix"]);
    Release { variable: "NODE_PATH", folder: folder.join("node_modules") }
}

/// The installer takes its destination last. An install that was cut short never gets the final name.
fn installed(name: &str, installer: &str, args: &[&str]) -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = cache.join(name);
    if !folder.exists() {
        let partial = tempfile::tempdir_in(cache).unwrap();
        Finished::of(Command::new(installer).args(args).arg(partial.path())).exits(0);
        fs::rename(partial.keep(), &folder).unwrap();
    }
    folder
}

impl Release {
    fn unmoved(&self, project: &Project, args: &[&str]) -> Finished {
        Finished::of(project.command(args).env(self.variable, &self.folder))
    }

    /// Gives the events of the baseline.
    fn record(&self, project: &Project, command: &[&str]) -> Vec<Value> {
        self.unmoved(project, &[&["record", "job", "--"], command].concat()).exits(0);
        let events = project.events("job");
        assert_eq!(events.last().unwrap()["payload"], json!({"status": 0}), "{events:#?}");
        events
    }

    fn check(&self, project: &Project) -> Finished {
        self.unmoved(project, &["check", "--format", "json"])
    }
}

/// `-S` keeps out whatever else is installed for this Python.
fn python<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&["python3", "-S"], args].concat()
}

fn printed(events: &[Value]) -> Vec<&str> {
    events.iter().filter(|event| event["target"] == "stdout").map(|event| event["payload"].as_str().unwrap()).collect()
}

#[test]
fn the_restructured_parser_of_python_dotenv_0_10_2_moves_nothing() {
    let project = Project::new();
    project.write(".env", "# settings\nexport HOST=db\nNAME='two words'\nURL=\"pg://${HOST}/shop\"\n");
    project.write("job.py", "from dotenv import dotenv_values\nprint(dict(dotenv_values('.env')))\n");

    let events = from_pypi("python-dotenv==0.10.1").record(&project, &python(&["job.py"]));
    assert_eq!(printed(&events), ["{'HOST': 'db', 'NAME': 'two words', 'URL': 'pg://db/shop'}"]);

    assert!(from_pypi("python-dotenv==0.10.2").check(&project).exits(0).deltas().is_empty());
}

#[test]
fn the_rewritten_parser_of_cookie_0_5_0_moves_nothing() {
    let project = Project::new();
    project.write(
        "job.js",
        r#"const { parse, serialize } = require("cookie");
           console.log(JSON.stringify(parse('id=7; name="a%20b"; id=8; flag')));
           console.log(serialize("id", "a b", { maxAge: 60, httpOnly: true, sameSite: "lax" }));"#,
    );

    let events = from_npm("cookie@0.4.2").record(&project, &["node", "job.js"]);
    assert_eq!(printed(&events), [r#"{"id":"7","name":"a b"}"#, "id=a%20b; Max-Age=60; HttpOnly; SameSite=Lax"]);

    assert!(from_npm("cookie@0.5.0").check(&project).exits(0).deltas().is_empty());
}

#[test]
fn python_dotenv_1_2_2_writes_the_same_bytes_with_another_mode() {
    let project = Project::new();
    project.write(".env", "A=1\n");
    fs::set_permissions(project.path(".env"), fs::Permissions::from_mode(0o644)).unwrap();
    from_pypi("python-dotenv[cli]==1.2.1").record(&project, &python(&["-m", "dotenv", "set", "B", "2"]));

    let checked = from_pypi("python-dotenv[cli]==1.2.2").check(&project).exits(1);

    // Both write a temporary file and rename it. The newer also keeps it beside .env, and does not touch .env first.
    let report = checked.json();
    let deltas = report["scenarios"][0]["deltas"].as_array().unwrap();
    assert!(deltas.iter().all(|delta| delta["kind"] == "fs.write"), "{deltas:#?}");
    let writes = |side: &str| -> Vec<&Value> {
        deltas.iter().map(|delta| &delta[side]).filter(|payload| payload["op"] == "write").collect()
    };
    assert_eq!(writes("old"), [&json!({"op": "write", "mode": "600", "text": "A=1\nB='2'\n"})]);
    assert_eq!(writes("new"), [&json!({"op": "write", "text": "A=1\nB='2'\n"})]);
}

#[test]
fn cookiecutter_2_7_0_writes_the_same_tree_in_another_order() {
    let project = Project::new();
    project.write("template/cookiecutter.json", r#"{"name": "shop"}"#);
    for file in ["LICENSE", "README.md", "main.py", "notes.txt", "setup.cfg"] {
        project.write(&format!("template/{{{{cookiecutter.name}}}}/{file}"), "Part of {{cookiecutter.name}}.\n");
    }
    let command = python(&["-m", "cookiecutter", "--no-input", "template"]);
    let events = from_pypi("cookiecutter==2.6.0").record(&project, &command);
    assert_eq!(events.iter().filter(|event| event["payload"]["text"] == "Part of shop.\n").count(), 5);

    let checked = from_pypi("cookiecutter==2.7.0").check(&project).exits(1);

    assert_eq!(checked.json()["scenarios"][0]["reorder_only"], true);
    // The order is reversed, which takes four moves among five files.
    let deltas = checked.deltas();
    assert_eq!(deltas.len(), 4, "{deltas:#?}");
    assert!(deltas.iter().all(|delta| delta.starts_with("reorder fs.write shop/")), "{deltas:#?}");
}
