//! Attaches the Java probe.

mod jars;

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Attachment, FOLDER, source_in};
use crate::run::{Command, Job, RunError, Work};

const SIGNS_OF_A_PROJECT: [&str; 6] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "build.xml"];
/// How much of a script is searched for a mention of Java.
const SCRIPT_HEAD: u64 = 64 << 10;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(javac?|JAVA_HOME|mvnw?|gradlew?)\b|\.jar\b").expect("the built-in pattern is valid")
});

pub fn attach(job: &Job) -> Result<Attachment, RunError> {
    let is_driven = source_in(job, &["java"]).is_some();
    let mut collaborators = job.collaborators.stub.keys().chain(&job.collaborators.watch);
    let needs_compiler = is_driven || collaborators.any(|name| name.contains(".java:"));
    let lines = command_lines(job);
    let is_java_project = || SIGNS_OF_A_PROJECT.iter().any(|name| job.project.join(name).exists());
    if !needs_compiler && !is_java_project() && !mention_java(job, &lines) {
        return Ok(Attachment::default());
    }
    let built = match jars::built(job) {
        Ok(built) => built,
        Err(problem) if needs_compiler => return Err(problem),
        // The tracer still records a command, and the report says that no probe answered.
        Err(_) => return Ok(Attachment::default()),
    };

    let (probe, prepare) = (format!("{FOLDER}/java/probe.jar"), format!("{FOLDER}/java/prepare.jar"));
    let java = |words: &[&str]| {
        let launcher = built.java.to_string_lossy();
        [&*launcher, "-XX:+UseSerialGC"].iter().chain(words).map(|word| (*word).to_owned()).collect::<Vec<_>>()
    };
    // A call scenario has no lines but its setup's.
    let setup_builds = mention_java(job, &lines).to_string();
    let named_path = class_path(&lines);
    let compile =
        java(&["-XX:TieredStopAtLevel=1", "-cp", &prepare, "unmoved.prepare.Prepare", &setup_builds, &named_path]);
    let driver = java(&["-cp", &probe, "unmoved.probe.Driver"]);
    Ok(Attachment {
        // On the boot class path the hooks are visible from every class loader.
        env: vec![("JAVA_TOOL_OPTIONS", " ", format!("-Xbootclasspath/a:{probe} -javaagent:{probe}"))],
        setup: needs_compiler.then_some(compile).into_iter().collect(),
        driver: is_driven.then_some(driver),
        files: vec![("java/probe.jar".into(), built.probe), ("java/prepare.jar".into(), built.prepare)],
    })
}

fn command_lines(job: &Job) -> Vec<String> {
    let command = match &job.work {
        Work::Command(command) => Some(command),
        Work::Calls(_) => None,
    };
    let line = |command: &Command| match command {
        Command::Shell(line) => line.clone(),
        Command::Arguments(words) => words.join(" "),
    };
    command.into_iter().chain(&job.setup).map(line).collect()
}

fn words(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().flat_map(|line| line.split([' ', '\n', '\'', '"', ';'])).filter(|word| !word.is_empty())
}

/// Whether the commands, or the scripts that they name, mention Java or its tools.
fn mention_java(job: &Job, lines: &[String]) -> bool {
    let script_mentions = |word: &str| {
        let path = job.project.join(if word == "make" { "Makefile" } else { word });
        let mut head = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(SCRIPT_HEAD).read_to_end(&mut head)).is_ok()
            && MENTION.is_match(&head)
    };
    lines.iter().any(|line| MENTION.is_match(line.as_bytes())) || words(lines).any(script_mentions)
}

/// What the commands give to `-cp` and its like, which a stub's expression may need in order to compile.
fn class_path(lines: &[String]) -> String {
    let words: Vec<_> = words(lines).collect();
    let named = words.windows(2).filter(|pair| ["-cp", "-classpath", "--class-path", "-jar"].contains(&pair[0]));
    named.map(|pair| pair[1]).collect::<Vec<_>>().join(":")
}
