use crate::*;

#[test]
fn a_pipeline_starts_in_the_order_in_which_it_is_written() {
    let project = bash("for i in 1 2 3 4 5 6 7 8 9 10; do cat job.sh | tr a b | sort | wc -l > count; done");
    let names: Vec<String> =
        project.effects().iter().map(|event| event.split(' ').nth(1).unwrap().to_owned()).collect();
    assert_eq!(names, ["cat", "tr", "sort", "count", "wc", "count"].repeat(10));
}

#[test]
fn a_shell_between_a_program_and_its_child_is_no_event() {
    let project = python("import os\nos.system('touch ./made')");
    assert_eq!(
        project.effects(),
        [r#"proc.spawn touch {"args":["made"]}"#, r#"fs.write made {"op":"write","text":""}"#]
    );
    let direct = "import os, subprocess\nsubprocess.run(['/usr/bin/touch', os.path.abspath('made')])";
    assert_eq!(project.deltas_after("job.py", direct), NONE);
}

#[test]
fn a_script_is_one_program_whatever_its_first_line() {
    let project = bash("./hook one");
    project.write_executable("hook", "#!/usr/bin/env bash\necho $1");
    assert_eq!(project.effects(), [r#"proc.spawn hook {"args":["one"]}"#, "log stdout one"]);
    assert_eq!(project.deltas_after("hook", "#!/bin/sh -e\necho $1"), NONE);
}

#[test]
fn effects_of_threads_and_of_a_child_that_dies_abruptly_are_seen() {
    let project = python(
        "import os, threading\nthread = threading.Thread(target=lambda: os.mkdir('by-thread'))\nthread.start()\nthread.join()\n\
         if not os.fork():\n    os.mkdir('by-child')\n    os.kill(os.getpid(), 9)\nos.wait()",
    );
    assert_eq!(project.written(), [r#"by-thread {"op":"mkdir"}"#, r#"by-child {"op":"mkdir"}"#]);
}

#[test]
fn a_thread_can_exec() {
    let project =
        python("import os, threading\nthreading.Thread(target=lambda: os.execvp('echo', ['echo', 'hi'])).start()");
    assert_eq!(project.effects(), [r#"proc.spawn echo {"args":["hi"]}"#, "log stdout hi"]);
}

#[test]
fn death_by_a_signal_is_the_outcome() {
    assert_eq!(bash("kill -SEGV $$").ledger(), [r#"exit command {"signal":"SIGSEGV"}"#]);
}

#[test]
fn signals_reach_their_handlers_and_stopped_processes_stay_stopped() {
    let project = bash(
        "trap 'echo caught' RTMIN+2; kill -RTMIN+2 $$
         (kill -STOP $BASHPID; echo continued) & sleep 1; echo waited; kill -CONT $!; wait",
    );
    assert_eq!(project.printed(), ["caught", "waited", "continued"]);
}

#[test]
fn background_work_is_followed_and_what_never_ends_is_named() {
    let project = bash("(sleep 30; echo late) & sleep 1; sleep infinity & echo done");
    let effects = project.effects();
    assert_eq!(
        effects[effects.len() - 3..],
        ["log stdout done", "log stdout late", r#"exit sleep {"left_running":true}"#]
    );
}

#[test]
fn threads_do_not_shift_a_childs_pid() {
    let spawn = "import subprocess\nsubprocess.run(['sh', 'pid.sh'])";
    let project = python(spawn);
    project.write("pid.sh", "echo $$ $PPID; uname -n; umask").try_record().exits(0).says("unmoved").says("0022");
    assert_eq!(project.deltas_after("job.py", &format!("import threading\nthreading.Thread().start()\n{spawn}")), NONE);
}

#[test]
fn setup_is_not_recorded_and_may_make_the_input() {
    let project = running("cat", &[]);
    project.append("unmoved.toml", "setup = 'echo noise; echo made > input'\nstdin = 'input'\n");
    assert_eq!(project.effects(), ["log stdout made"]);
}

#[test]
fn the_environment_holds_only_what_the_scenario_names() {
    let project = bash("echo ${CALLERS-unset} $NAMED");
    project.append("unmoved.toml", "env = { NAMED = 'given' }\n");
    Finished::of(project.command(&["record"]).env("CALLERS", "leaked")).exits(0).says("unset given");
}

#[test]
fn a_jvms_own_helper_is_no_event() {
    let project = java(r#"new ProcessBuilder("echo", "hi").inheritIO().start().waitFor();"#);
    assert_eq!(project.effects(), [r#"proc.spawn echo {"args":["hi"]}"#, "log stdout hi"]);
}

#[test]
fn a_busy_program_and_its_children_keep_all_their_processors() {
    let project = python(
        "import os\nbefore = os.sched_getaffinity(0)\nfor ask in lambda: len(os.sched_getaffinity(0)), lambda: int(os.popen('nproc').read()):\n    for _ in range(200):\n        os.stat('.')\n    print(ask() == len(before))",
    );
    assert_eq!(project.printed(), ["True", "True"]);
}
