use std::net::TcpListener;
use std::process::Stdio;

use crate::support::{Finished, Project};

#[test]
fn recording_a_command_adds_the_scenario_and_shows_what_it_did() {
    let project = Project::new();
    project.write("job.sh", "echo 1,2 > out.csv; echo done");
    project.unmoved(&["record", "job", "--live", "--", "sh", "job.sh"]).exits(0).says("3 events").says("out.csv");
    assert_eq!(project.read("unmoved.toml"), "[scenario.job]\nrun = [\"sh\", \"job.sh\"]\n");
    assert!(project.has(".unmoved/job/ledger.jsonl") && !project.has("out.csv"));
}

#[test]
fn adding_a_scenario_keeps_comments_and_line_endings() {
    let project = Project::new();
    let before = "\u{feff}# ours\r\nseed = 3   # lucky";
    project.write("unmoved.toml", before).unmoved(&["record", "v1.2", "--", "echo a | cat"]).exits(0);
    assert_eq!(
        project.read("unmoved.toml"),
        format!("{before}\r\n\r\n[scenario.\"v1.2\"]\r\nrun = \"echo a | cat\"\r\n")
    );
}

#[test]
fn a_command_typed_in_a_subfolder_runs_there() {
    let project = Project::recorded("true");
    project.write("my jobs/job.sh", "echo below > out");
    let mut record = project.command(&["record", "below", "--", "sh", "job.sh"]);
    Finished::of(record.current_dir(project.path("my jobs"))).exits(0).says("cd './my jobs'");
    assert!(project.events("below").iter().any(|event| event["target"] == "my jobs/out"));
    project.unmoved(&["check"]).exits(0);
}

#[test]
fn a_command_that_is_not_found_leaves_nothing_behind() {
    for command in ["no-such-program", "no-such-program --flag"] {
        let project = Project::new();
        project.unmoved(&["record", "job", "--", command]).exits(2).says("no-such-program");
        assert_eq!(project.root().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_hang_and_endless_output_are_errors() {
    for (script, words) in [("while :; do :; done", "timeout"), ("yes", "output")] {
        let project = Project::with_job(script);
        project.append("unmoved.toml", if script == "yes" { "" } else { "timeout = 1" });
        project.unmoved(&["record"]).exits(2).says(words);
        assert!(!project.has(".unmoved"));
    }
}

#[test]
fn reaching_for_a_service_is_an_error_and_the_service_hears_nothing() {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = service.local_addr().unwrap().port();
    let line = format!("echo hi > /dev/tcp/127.0.0.1/{port}");
    let project = Project::new();
    project.unmoved(&["record", "job", "--live", "--", "bash", "-c", &line]).exits(2).says(&port.to_string());
    service.set_nonblocking(true).unwrap();
    assert!(service.accept().is_err() && !project.has("unmoved.toml"));
}

#[test]
fn a_failing_command_is_saved_and_said_to_have_failed() {
    let project = Project::with_job("echo oops >&2; exit 3");
    project.unmoved(&["record"]).exits(0).says("the command failed with status 3");
    project.unmoved(&["check"]).exits(0).says("the command failed with status 3");
}

#[test]
fn a_long_recording_is_abridged_and_called_too_big_to_review() {
    let recorded =
        Project::with_job("seq 5000").unmoved(&["record"]).exits(0).says("too big to review").says("\"5000\"");
    assert!(recorded.stdout.lines().count() < 50);
}

#[test]
fn record_never_replaces_a_baseline() {
    let project = Project::recorded("echo old");
    let before = project.read(".unmoved/job/ledger.jsonl");
    project.write("job.sh", "echo new");
    project.unmoved(&["record"]).exits(0).says("has a baseline already");
    project.unmoved(&["record", "job", "--", "sh", "job.sh"]).exits(2).says("unmoved accept job");
    assert_eq!(project.read(".unmoved/job/ledger.jsonl"), before);
}

#[test]
fn a_name_that_is_taken_or_unsafe_is_refused() {
    let project = Project::with_job("true");
    let before = project.read("unmoved.toml");
    project.unmoved(&["record", "job", "--", "true"]).exits(2).says("another command");
    project.unmoved(&["record", "../job", "--", "true"]).exits(2).says("cannot name a scenario");
    project.unmoved(&["record", "other", "true"]).exits(2).says("record NAME -- COMMAND");
    project.unmoved(&["record", "--", "true"]).exits(2).says("needs one name");
    project.unmoved(&["record", "other", "--", ""]).exits(2).says("empty");
    assert_eq!(project.read("unmoved.toml"), before);
}

#[test]
fn of_racing_recordings_one_wins_each_name_and_no_scenario_is_lost() {
    let project = Project::new();
    let start = |(name, word)| {
        let mut command = project.command(&["record", name, "--", "echo", word]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let racers = [("same", "first"), ("same", "second"), ("a", "a"), ("b", "b")].map(start);
    let won = racers.map(|mut racer| racer.wait().unwrap().success());
    assert!(won[0] != won[1] && won[2] && won[3], "{won:?}");
    project.unmoved(&["check", "same", "a", "b"]).exits(0);
}

#[test]
fn one_scenario_that_cannot_be_recorded_does_not_stop_the_others() {
    let project = Project::with_job("echo fine");
    project.append("unmoved.toml", "[scenario.broken]\nrun = [\"no-such-program\"]\n");
    let report = project.unmoved(&["record", "--format", "json"]).exits(2).json();
    assert_eq!(report["scenarios"][0]["saved"]["events"], 2);
    assert_eq!([&report["verdict"], &report["scenarios"][1]["verdict"]], ["error", "error"]);
}
