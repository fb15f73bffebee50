//! Turns a job into what the sandbox should run and show.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::json;
use unmoved_sandbox::{HOST_NAME, Launcher, Limits, Spec};

use super::languages::{self, Attachment, FOLDER};
use super::{Command, Job, Laid, Layer, RunError, Work};

const MOST_EVENTS: u64 = 500_000;
const MOST_OUTPUT: u64 = 64 << 20;
const MOST_WRITTEN: u64 = 512 << 20;

const CHANNEL: &str = "/run/unmoved/channel";
const REQUEST: &str = "/run/unmoved/request.json";
const BASH_PROBE: &str = "/run/unmoved/bash.sh";
const RUBY_PROBE: &str = "/run/unmoved/ruby.rb";
const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/etc"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Toolchains {
    variables: Vec<String>,
    folders: Vec<String>,
    caches: Vec<String>,
    launcher: Vec<Launcher>,
}

static TOOLCHAINS: LazyLock<Toolchains> =
    LazyLock::new(|| toml_edit::de::from_str(include_str!("toolchains.toml")).expect("the built-in data is valid"));

pub fn build(job: &Job, layer: Option<&Layer>) -> Result<Spec, RunError> {
    let probes = languages::attach(job)?;
    let env = environment(job, &probes);
    let command = match &job.work {
        Work::Command(command) => arguments(command),
        Work::Calls(calls) => probes.iter().find_map(|probe| probe.driver.clone()).ok_or_else(|| RunError {
            cause: format!("{} is not a Python, JavaScript, TypeScript or Java file", calls.source.display()),
            fix: Some("record a command that uses it instead: unmoved record NAME -- COMMAND".into()),
            output: Vec::new(),
        })?,
    };
    let setup: Vec<_> =
        job.setup.iter().map(arguments).chain(probes.iter().flat_map(|probe| probe.setup.clone())).collect();
    // The same with a layer and without, or the two sides of a comparison would not see the same world.
    let tree = job.project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&job.project);
    Ok(Spec {
        shown: shown(job, &env, setup.iter().chain([&command]).flatten()),
        setup,
        command,
        folder: job.project.clone().into(),
        stdin: job.stdin.clone().map(Into::into),
        env: env.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        tree: layer.map_or(tree, |layer| &layer.root).into(),
        laid: laid(job, layer, &probes),
        toolchain_folders: TOOLCHAINS.folders.clone(),
        caches: TOOLCHAINS.caches.clone(),
        launchers: TOOLCHAINS.launcher.clone(),
        channel: CHANNEL.into(),
        cases: 0..job.calls().map_or(0, |calls| calls.cases.len()),
        clock: job.clock.as_duration().try_into().unwrap_or_default(),
        seed: job.seed,
        limits: Limits {
            time: job.timeout,
            events: MOST_EVENTS,
            output_bytes: MOST_OUTPUT,
            written_bytes: MOST_WRITTEN,
        },
    })
}

/// A line that is only words runs without a shell, so that it gives the same ledger as its argument list.
fn arguments(command: &Command) -> Vec<String> {
    const BUILT_IN: [&str; 19] = [
        ".", ":", "cd", "command", "echo", "eval", "exec", "exit", "export", "kill", "printf", "pwd", "read", "set",
        "trap", "type", "ulimit", "umask", "wait",
    ];
    match command {
        Command::Arguments(arguments) => arguments.clone(),
        Command::Shell(line) => {
            let plain = |c: char| c.is_alphanumeric() || " _-./,:=+@%'\"".contains(c);
            let words = shlex::split(line).filter(|words| {
                let starts_program =
                    words.first().is_some_and(|first| !first.contains('=') && !BUILT_IN.contains(&&**first));
                starts_program && line.chars().all(plain)
            });
            words.unwrap_or_else(|| vec!["/bin/sh".into(), "-c".into(), line.clone()])
        }
    }
}

fn environment(job: &Job, probes: &[Attachment]) -> BTreeMap<String, OsString> {
    let mut env: BTreeMap<String, OsString> =
        TOOLCHAINS.variables.iter().filter_map(|name| Some((name.clone(), std::env::var_os(name)?))).collect();
    let hash_seed = (job.seed as u32).wrapping_add(1).to_string();
    let fixed = [
        ("TZ", "UTC"),
        ("PYTHONUNBUFFERED", "1"),
        ("PYTHONHASHSEED", &hash_seed),
        // A cached module is told from its source by time and size, and the time stands still.
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("PERL_HASH_SEED", &hash_seed),
        ("PERL_PERTURB_KEYS", "0"),
        ("BASH_ENV", BASH_PROBE),
        ("npm_config_update_notifier", "false"),
        ("UV_OFFLINE", "1"),
    ];
    env.extend(fixed.map(|(name, value)| (name.into(), value.into())));
    env.insert("PWD".into(), job.project.clone().into());
    // The C locale with UTF-8 text. Setting LANG would do the same, and make each program load a dozen files more.
    if !job.env.contains_key("LANG") {
        env.insert("LC_CTYPE".into(), "C.UTF-8".into());
    }
    env.extend(job.env.iter().map(|(name, value)| (name.clone(), value.into())));
    // These hold lists of options, so the scenario's own come on top.
    let options = [
        ("PERL5OPT", " ", "-M5;$|=1".to_owned()),
        ("RUBYOPT", " ", format!("-r{RUBY_PROBE}")),
        ("GODEBUG", ",", "randautoseed=0".to_owned()),
    ];
    for (name, separator, ours) in options.iter().chain(probes.iter().flat_map(|probe| &probe.env)) {
        let mut value = OsString::from(ours);
        if let Some(theirs) = env.get(*name).filter(|theirs| !theirs.is_empty()) {
            value.extend([separator.as_ref(), theirs.as_os_str()]);
        }
        env.insert((*name).into(), value);
    }
    env
}

/// The folders that the job names by absolute path, outside the system's own.
fn shown<'a>(job: &Job, env: &BTreeMap<String, OsString>, words: impl Iterator<Item = &'a String>) -> Vec<OsString> {
    let in_words = words.flat_map(|word| word.split([' ', '=', ':', '\'', '"', '<', ';'])).map(PathBuf::from);
    let named = env.values().flat_map(std::env::split_paths).chain(in_words).chain(job.stdin.clone());
    let outside_system = |path: &PathBuf| !SYSTEM_FOLDERS.iter().any(|system| path.starts_with(system));
    let paths: BTreeSet<PathBuf> = named.filter(|path| path.is_absolute()).filter(outside_system).collect();
    let real = paths.iter().filter_map(|path| path.canonicalize().ok());
    real.chain(paths.iter().cloned()).map(Into::into).collect()
}

fn laid(job: &Job, layer: Option<&Layer>, probes: &[Attachment]) -> Vec<(OsString, Laid)> {
    let mut files = BTreeMap::new();
    for (root, (path, laid)) in layer.iter().flat_map(|layer| layer.files.iter().map(|file| (&layer.root, file))) {
        files.insert(root.join(path), laid.clone());
    }
    // These change with every recording, which a program that lists or packs its project must not notice.
    for own in ["unmoved.toml", ".unmoved"].map(|name| job.project.join(name)) {
        files.retain(|path, _| !path.starts_with(&own));
        files.insert(own, Laid::Absent);
    }
    let hosts = format!("127.0.0.1 localhost\n::1 localhost\n127.0.1.1 {HOST_NAME}\n");
    for (path, text) in [
        (BASH_PROBE, include_str!("../../probes/bash.sh")),
        (RUBY_PROBE, "$stdout.sync = true\n"),
        (CHANNEL, ""),
        (REQUEST, &request(job)),
        ("/etc/hostname", &format!("{HOST_NAME}\n")),
        ("/etc/hosts", &hosts),
        ("/etc/resolv.conf", "nameserver 127.0.0.53\n"),
    ] {
        files.insert(path.into(), Laid::File { content: text.into(), executable: false });
    }
    for (name, content) in probes.iter().flat_map(|probe| probe.files.clone()) {
        files.insert(Path::new(FOLDER).join(name), Laid::File { content, executable: false });
    }
    // For programs that clear their environment: without these files the zone is UTC.
    files.extend(["/etc/localtime", "/etc/timezone"].map(|path| (Path::new(path).into(), Laid::Absent)));
    files.into_iter().map(|(path, laid)| (path.into(), laid)).collect()
}

fn request(job: &Job) -> String {
    let cases = job
        .calls()
        .iter()
        .flat_map(|calls| &calls.cases)
        .map(|(name, code)| json!({"name": name, "code": code}))
        .collect::<Vec<_>>();
    let request = json!({
        "project": job.project.to_string_lossy(),
        "toolchain_folders": TOOLCHAINS.folders,
        "source": job.calls().map(|calls| calls.source.to_string_lossy()),
        "cases": cases,
        "stub": job.collaborators.stub,
        "watch": job.collaborators.watch,
    });
    request.to_string()
}
