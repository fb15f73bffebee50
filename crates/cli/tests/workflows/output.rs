use crate::support::{Finished, Project};

#[test]
fn an_error_is_one_json_object_on_stdout_for_every_command() {
    let project = Project::new();
    for command in [&["record"][..], &["check"], &["show", "a"], &["diff", "a", "b"], &["accept", "a"], &["chekc"]] {
        let finished = project.unmoved(&[command, &["--format", "json"]].concat()).exits(2);
        assert_eq!(finished.json()["verdict"], "error");
        assert!(finished.json()["error"]["cause"].is_string() && finished.stderr.is_empty());
    }
}

#[test]
fn the_exit_status_survives_a_closed_stdout() {
    let project = Project::recorded("echo old");
    for (script, status) in [("echo old", 0), ("seq 2000", 1)] {
        project.write("job.sh", script);
        for format in ["human", "json"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let finished = Finished::of(project.command(&["check", "--format", format]).stdout(writer)).exits(status);
            assert_eq!(finished.stderr, "");
        }
    }
}

#[test]
fn recorded_text_cannot_act_on_the_terminal() {
    let noisy = r#"printf '\033[2Jwiped\nnext\n' > "$(printf 'name\033[31m')"; printf '\033]0;title\007\n'"#;
    let project = Project::with_job(noisy);
    project.unmoved(&["record"]).exits(0).says("wiped").never_says("\x1b");
    project.unmoved(&["show", "job"]).exits(0).says("wiped").never_says("\x1b");
    project.write("job.sh", "true").unmoved(&["check"]).exits(1).says("title").never_says("\x1b");
    project.write("bad.sh", noisy).append("unmoved.toml", "setup = \"sh bad.sh; false\"\n");
    project.unmoved(&["check"]).exits(2).says("title").never_says("\x1b");
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let project = Project::recorded("echo hello");
    let on_terminal = |no_color: Option<&str>| {
        let mut script = std::process::Command::new("script");
        script.args(["-qec", "\"$UNMOVED\" check", "/dev/null"]).env("UNMOVED", env!("CARGO_BIN_EXE_unmoved"));
        script.current_dir(project.root()).env("TERM", "xterm").env("SHELL", "/bin/sh");
        script.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        Finished::of(script.envs(no_color.map(|value| ("NO_COLOR", value)))).exits(0)
    };
    on_terminal(None).says("\x1b[32m").says("0/1");
    on_terminal(Some("1")).says("job: unmoved").never_says("\x1b[32m");
    assert_eq!(project.unmoved(&["check"]).exits(0).stderr, "");
}
