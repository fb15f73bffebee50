use std::process::Command;

use crate::*;

/// The job must print under unmoved what it prints without.
#[track_caller]
fn assert_undisturbed(project: &Project, python_path: &str) {
    let mut bare = Command::new("python3");
    bare.arg("job.py").current_dir(project.root()).env("PYTHONPATH", python_path).env("PYTHONDONTWRITEBYTECODE", "1");
    let bare = Finished::of(&mut bare).exits(0).stdout.replace(project.root().to_str().unwrap(), "<project>");
    let events = project.append("unmoved.toml", &format!("env = {{ PYTHONPATH = '{python_path}' }}")).effects();
    let printed: Vec<_> = events.iter().filter_map(|event| event.strip_prefix("log stdout ")).collect();
    assert_eq!(printed, bare.lines().collect::<Vec<_>>());
}

#[test]
fn another_sitecustomize_still_runs_and_the_path_is_as_it_would_be() {
    let project = script("import sys, sitecustomize\nprint(sitecustomize.MARK, len(sys.path), sys.path[:2])");
    assert_undisturbed(project.write("lib/sitecustomize.py", "MARK = 1"), "lib");
}

#[test]
fn a_project_may_have_modules_named_like_standard_ones() {
    let project = script("import json, uuid, logging\nprint(json.OWN, uuid.OWN, logging.OWN, open('job.py').fileno())");
    for name in ["json.py", "uuid.py", "logging.py"] {
        project.write(name, "OWN = 1");
    }
    assert_undisturbed(&project, "");
}

#[test]
fn hooked_functions_look_and_fail_like_the_real_ones() {
    let project = script(
        "
import asyncio, inspect, os, pickle, random, sqlite3, time, traceback
class Timer:
    clock = time.time
def fee(days, rate=2): raise ValueError
print(type(Timer().clock()), time.time, pickle.loads(pickle.dumps(time.sleep)), inspect.signature(fee))
print(inspect.iscoroutinefunction(asyncio.sleep), sqlite3.Connection)
db = sqlite3.connect(':memory:')
for fail in (lambda: os.environ['NO'], lambda: time.sleep(-1), lambda: db.execute('no'), lambda: random.choice([]), lambda: fee(1)):
    try:
        fail()
    except Exception as error:
        print([frame.name for frame in traceback.extract_tb(error.__traceback__)])
",
    );
    assert_undisturbed(project.append("unmoved.toml", "watch = ['job.py:fee']\n"), "");
}

#[test]
fn the_tracers_events_carry_the_line_and_moving_it_changes_nothing() {
    let project = script(
        "import os, shutil, subprocess
out = open('a.txt', 'w')
print('hello')
out.write('x'); out.close()
shutil.move('a.txt', 'b.txt')
subprocess.run(['true'])",
    );
    project.effects();
    let sites: Vec<_> = (project.events("job").iter().filter(|event| event["site"]["file"] == "job.py"))
        .map(|event| format!("{} {}", event["kind"].as_str().unwrap(), event["site"]["line"]))
        .collect();
    assert_eq!(sites, ["fs.write 2", "log 3", "fs.write 2", "fs.write 5", "proc.spawn 6"]);
    assert_eq!(project.deltas_after("job.py", "import os", "\n\nimport os"), NONE);
}
