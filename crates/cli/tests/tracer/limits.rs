use crate::*;

#[test]
fn a_command_that_is_not_found_is_no_baseline() {
    for line in ["no-such-program --flag", "cd . && no-such-program", "./not-executable"] {
        running(line, &[("not-executable", "")]).try_record().exits(2).says("not found, or cannot be run");
    }
}

#[test]
fn a_script_that_lacks_a_program_is_a_failing_job() {
    assert_eq!(bash("no-such-program").ledger().last().unwrap(), r#"exit command {"status":127}"#);
}

#[test]
fn a_hang_ends_at_the_time_limit() {
    for source in ["echo waiting; sleep infinity", "echo waiting; while :; do :; done"] {
        bash(source)
            .append("unmoved.toml", "timeout = 1\n")
            .try_record()
            .exits(2)
            .says("did not end within 1s")
            .says("waiting");
    }
}

#[test]
fn a_deadlock_is_named_without_waiting_for_the_limit() {
    python("import threading\nthreading.Event().wait()")
        .append("unmoved.toml", "timeout = '1h'\n")
        .try_record()
        .exits(2)
        .says("hangs");
}

#[test]
fn endless_output_and_endless_writing_meet_a_limit() {
    bash("yes").try_record().exits(2).says("500000 events");
    bash("cat /dev/zero").try_record().exits(2).says("64 MB of output");
    bash("cat /dev/zero > big").try_record().exits(2).says("512 MB written");
}

#[test]
fn a_failing_setup_and_a_missing_input_name_their_cause() {
    bash("")
        .append("unmoved.toml", "setup = 'echo no compiler >&2; exit 4'\n")
        .try_record()
        .exits(2)
        .says("status 4")
        .says("no compiler");
    bash("").append("unmoved.toml", "stdin = 'absent.csv'\n").try_record().exits(2).says("absent.csv");
}
