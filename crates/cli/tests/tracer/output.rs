use crate::*;

#[test]
fn a_line_keeps_its_place_although_the_program_never_flushes() {
    let expected = ["log stdout first", r#"fs.write f {"op":"write","text":""}"#, "log stdout last"];
    for project in [
        python("print('first')\nopen('f', 'w')\nprint('last')"),
        c(r#"printf("fir"); puts("st"); creat("f", 0666); puts("last");"#),
        running("perl job.pl", &[("job.pl", r#"print "first\n"; open F, ">f"; print "last\n";"#)]),
        running("ruby job.rb", &[("job.rb", "puts 'first'; File.write('f', ''); puts 'last'")]),
        node("console.log('first'); require('fs').writeFileSync('f', ''); console.log('last');"),
    ] {
        assert_eq!(project.effects(), expected);
    }
}

#[test]
fn output_is_not_a_terminal_and_can_be_reached_by_name() {
    let project = bash("[ -t 1 ] || echo piped; echo named > /dev/stderr; printf unended");
    assert_eq!(
        project.effects(),
        ["log stdout piped", "log stderr named", r#"log stdout {"text":"unended","newline":false}"#]
    );
}

#[test]
fn a_file_that_the_kernel_copies_to_the_output_is_recorded_whole() {
    let project = python(
        "import os\nsource, sent = os.open('big', os.O_RDONLY), 1\nwhile sent:\n    sent = os.sendfile(1, source, None, 1 << 20)",
    );
    assert_eq!(project.write("big", format!("{}\n", "x".repeat(999)).repeat(300)).printed().len(), 300);
}

#[test]
fn the_system_log_is_an_output() {
    let project = python("import syslog\nsyslog.openlog('job')\nsyslog.syslog('paid')");
    assert_eq!(project.effects(), ["log syslog <14>Jan  1 00:00:00 job: paid"]);
}

#[test]
fn in_a_stack_trace_only_the_error_counts() {
    for (line, file, direct, nested) in [
        ("python3 job.py", "job.py", "raise KeyError('MESSAGE')", "def f():\n    raise KeyError('MESSAGE')\n\nf()"),
        (
            "node job.js",
            "job.js",
            "throw new RangeError('MESSAGE');",
            "\n[1].map(() => { throw new RangeError('MESSAGE'); });",
        ),
        ("perl job.pl", "job.pl", "die 'MESSAGE';", "sub f {\n die 'MESSAGE'; }\nf();"),
        ("ruby job.rb", "job.rb", "raise 'MESSAGE'", "def f\n raise 'MESSAGE'\nend\nf"),
        ("bash job.sh", "job.sh", "cd MESSAGE", "f() {\n cd MESSAGE; }\nf"),
    ] {
        let project = running(line, &[(file, direct)]);
        project.try_record().exits(0);
        assert_eq!(project.deltas_after(file, nested), NONE, "{file}");
        assert_eq!(project.deltas_after(file, &nested.replace("MESSAGE", "OTHER")), ["value log stderr"], "{file}");
    }
}

#[test]
fn a_go_panic_keeps_only_its_message() {
    let project = go("package main\nfunc main() { panic(\"no stock\") }");
    assert_eq!(project.ledger()[0], "log stderr panic: no stock");
    assert_eq!(
        project.deltas_after(
            "job.go",
            "package main\n//go:noinline\nfunc f() { panic(\"no stock\") }\nfunc main() { f() }"
        ),
        NONE
    );
}

#[test]
fn a_trace_in_a_log_file_is_treated_the_same() {
    let script = |call: &str| {
        format!(
            "import logging\nlogging.basicConfig(filename='log')\ntry:\n    {call}\nexcept ValueError:\n    logging.exception('bad')"
        )
    };
    let project = python(&script("int('x')"));
    project.try_record().exits(0);
    assert_eq!(project.deltas_after("job.py", &script("(lambda: int('x'))()")), NONE);
}

#[test]
fn the_projects_own_path_is_not_recorded() {
    let project = bash("echo $PWD/out ${PWD}s ~/notes");
    assert_eq!(project.printed(), [format!("<project>/out {}s ~/notes", project.root().display())]);
}

#[test]
fn a_message_that_the_runtime_words_from_names_does_not_count() {
    let project = node("const config = {}; config.load();");
    project.try_record().exits(0);
    assert_eq!(project.deltas_after("job.js", "const settings = {}; settings.load();"), NONE);
}

#[test]
fn the_programs_own_line_after_a_bare_stack_stays() {
    let project = python("import sys, traceback\ntraceback.print_stack()\nprint('    total 100', file=sys.stderr)");
    assert_eq!(project.effects(), ["log stderr     total 100"]);
}

#[test]
fn the_frames_of_an_aborted_node_do_not_count() {
    let project = node("process.abort();");
    project.try_record().exits(0);
    assert_eq!(project.deltas_after("job.js", "function stop() {\n  process.abort();\n}\nstop();"), NONE);
}
