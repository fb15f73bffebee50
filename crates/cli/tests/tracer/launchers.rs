use crate::*;

const PYTHON_JOB: &str =
    "import os, random, time\nopen('out', 'w').write('x')\nprint(os.getpid(), random.random(), time.time())";

#[test]
fn npm_run_adds_nothing() {
    let project =
        node("require('fs').mkdirSync('out'); console.log(process.pid, Math.random(), Date.now()); process.exit(3);");
    project.write("package.json", r#"{"name": "job", "scripts": {"job": "node job.js"}}"#).try_record().exits(0);
    assert_eq!(project.deltas_after("unmoved.toml", "[scenario.job]\nrun = 'npm run job'"), NONE);
}

#[test]
fn a_launcher_that_starts_nothing_is_no_baseline() {
    let project = running("npm run absent", &[("package.json", "{}")]);
    project.try_record().exits(2).says("Missing script");
}

#[test]
fn a_version_managers_shim_adds_nothing() {
    let project = python(PYTHON_JOB);
    project.try_record().exits(0);
    let path = std::env::var("PATH").unwrap();
    let shim = project.beside("shims/python3");
    let script = format!(
        "#!/usr/bin/env bash\ndate > /tmp/shim-state; echo choosing >&2; sleep 0.01; PATH='{path}' exec python3 \"$@\""
    );
    project.write_executable(shim.to_str().unwrap(), &script);
    Finished::of(project.command(&["check"]).env("PATH", format!("{}:{path}", shim.parent().unwrap().display())))
        .exits(0);
}

#[test]
fn a_runner_that_takes_the_command_as_arguments_adds_nothing() {
    let project = python(PYTHON_JOB);
    project.try_record().exits(0);
    let runner = project.beside("bin/poetry");
    project.write_executable(runner.to_str().unwrap(), "#!/bin/sh\npython3 -c 'print(\"asked\")'; shift; exec \"$@\"");
    assert_eq!(
        project
            .deltas_after("unmoved.toml", &format!("[scenario.job]\nrun = '{} run python3 job.py'", runner.display())),
        NONE
    );
}

#[test]
fn a_shell_line_and_an_argument_list_are_the_same() {
    let project = python(PYTHON_JOB);
    project.try_record().exits(0);
    for run in [r#"["python3", "job.py"]"#, r#""cd . && python3 job.py < /dev/null""#, r#""env A=1 python3 job.py""#] {
        assert_eq!(project.deltas_after("unmoved.toml", &format!("[scenario.job]\nrun = {run}")), NONE, "{run}");
    }
}

#[test]
fn a_launcher_whose_program_cannot_be_told_is_no_pass() {
    let project = running("./poetry run job", &[]);
    project.write_executable("poetry", "#!/bin/sh\necho hidden > out");
    project.try_record().exits(2).says("cannot tell which program poetry started");
}
