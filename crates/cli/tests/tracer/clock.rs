use crate::support::Finished;
use crate::*;

const START: &str = "1767225600";

#[test]
fn a_coroutine_sleeps_a_minute_within_a_shorter_time_limit() {
    let project = python(
        "import asyncio, time\nasync def main():\n    start = time.monotonic()\n    await asyncio.sleep(60)\n    \
         return time.monotonic() - start\nprint(asyncio.run(main()), time.time())",
    );
    assert_eq!(project.append("unmoved.toml", "timeout = 30\n").printed(), ["60.0 1767225660.0"]);
}

#[test]
fn a_jvm_sleeps_and_runs_timers_on_the_virtual_clock() {
    let project = java(
        r#"System.out.println(java.time.Instant.now());
        Thread.sleep(1000);
        System.out.println(java.time.Instant.now());
        Timer timer = new Timer();
        timer.schedule(new TimerTask() { public void run() { System.out.println(java.time.Instant.now()); timer.cancel(); } }, 90_000);"#,
    );
    assert_eq!(project.printed(), ["2026-01-01T00:00:00Z", "2026-01-01T00:00:01Z", "2026-01-01T00:01:31Z"]);
}

#[test]
fn a_go_program_sees_the_virtual_clock_and_no_terminal() {
    let project = go(r#"package main
        import ("fmt"; "os"; "time")
        func main() {
            start := time.Now()
            time.Sleep(2 * time.Minute)
            out, _ := os.Stdout.Stat()
            fmt.Println(start.Unix(), time.Since(start), out.Mode()&os.ModeCharDevice != 0)
        }"#);
    assert_eq!(project.printed(), [format!("{START} 2m0s false")]);
}

#[test]
fn a_static_program_cannot_get_the_real_time_by_any_call() {
    let project = c(r#"struct timespec t; syscall(SYS_clock_gettime, CLOCK_REALTIME, &t);
        printf("%ld %ld %ld\n", time(0), t.tv_sec, syscall(SYS_time, 0));"#);
    assert_eq!(project.printed(), [[START; 3].join(" ")]);
}

#[test]
fn local_and_universal_time_agree_whatever_the_hosts_zone() {
    let project = python(
        "import calendar, datetime, time\nprint(int(time.mktime(time.localtime())), calendar.timegm(time.gmtime()), \
         int(datetime.datetime.now().timestamp()))",
    );
    Finished::of(project.command(&["record"]).env("TZ", "Asia/Tokyo")).exits(0).says(&[START; 3].join(" "));
    Finished::of(project.command(&["check"]).env("TZ", "America/Lima")).exits(0);
}

#[test]
fn spawned_workers_and_shell_children_share_the_clock() {
    let project = python(
        "import multiprocessing, os, time\ndef work():\n    print(int(time.time()))\nif __name__ == '__main__':\n    \
         worker = multiprocessing.get_context('spawn').Process(target=work)\n    worker.start()\n    worker.join()\n    \
         os.system('env -i date +%s')",
    );
    assert_eq!(project.printed(), [START, START]);
}

#[test]
fn the_scenario_chooses_the_date() {
    let project = bash("date -Iseconds");
    assert_eq!(
        project.append("unmoved.toml", "clock = '2041-02-28T23:59:59Z'\n").printed(),
        ["2041-02-28T23:59:59+00:00"]
    );
}

#[test]
fn computing_uses_no_processor_time() {
    let project = bash("TIMEFORMAT='%R %U %S'; { time { for i in {1..50000}; do :; done; sleep 2; }; } 2>&1");
    assert_eq!(project.printed(), ["2.000 0.000 0.000"]);
}

#[test]
fn node_timers_go_off_in_order() {
    let project = node(
        "const start = Date.now();\nfor (const ms of [300000, 5, 1500]) setTimeout(() => console.log(Date.now() - start), ms);",
    );
    assert_eq!(project.printed(), ["5", "1500", "300000"]);
}

#[test]
fn a_timeout_does_not_beat_work_that_is_under_way() {
    let project = python(
        "import subprocess, threading, time\n\
         subprocess.run(['sh', '-c', 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done'], timeout=0.01)\n\
         done = []\nthreading.Thread(target=lambda: done.append(sum(range(3_000_000)))).start()\ntime.sleep(0.002)\n\
         print(len(done), round(time.time() % 1, 4))",
    );
    assert_eq!(project.printed(), ["1 0.002"]);
}

#[test]
fn a_timeout_beats_a_longer_sleep() {
    let project = bash("timeout 5 sleep 100; echo $? $SECONDS; read -t 3 < <(sleep 50); echo $? $SECONDS");
    assert_eq!(project.printed(), ["124 5", "142 8"]);
}

#[test]
fn alarms_and_timer_descriptors_follow_the_clock() {
    let project = c(r#"void ring(int s) { (void) s; } signal(SIGALRM, ring);
        alarm(40); unsigned left = sleep(100); printf("%u %ld\n", left, time(0) % 3600);
        int fd = timerfd_create(CLOCK_MONOTONIC, 0); long ticks;
        timerfd_settime(fd, 0, &(struct itimerspec){{30, 0}, {10, 0}}, 0);
        read(fd, &ticks, 8); read(fd, &ticks, 8); printf("%ld\n", time(0) % 3600);"#);
    assert_eq!(project.printed(), ["60 40", "80"]);
}

#[test]
fn a_child_that_ends_does_not_restart_its_parents_sleep() {
    let project = c(r#"if (!fork()) { sleep(4); _exit(0); } sleep(10); printf("%ld\n", time(0) % 3600);"#);
    assert_eq!(project.printed(), ["10"]);
}

#[test]
fn timed_waits_of_every_kind_expire() {
    let project = python(
        "import multiprocessing, queue, select, socket, threading, time\nstart = time.time()\n\
         threading.Event().wait(100)\nleft, right = socket.socketpair()\nprint(select.select([left], [], [], 100))\n\
         for make in queue.Queue, multiprocessing.Queue:\n    try:\n        make().get(timeout=100)\n    \
         except queue.Empty:\n        print(round(time.time() - start))",
    );
    assert_eq!(project.printed(), ["([], [], [])", "300", "400"]);
}

#[test]
fn a_busy_loop_ends_at_its_deadline() {
    let project = python("import time\nend = time.time() + 30\nwhile time.time() < end:\n    pass\nprint(time.time())");
    assert_eq!(project.printed(), ["1767225630.0"]);
    let project = node("const end = Date.now() + 250;\nwhile (Date.now() < end);\nconsole.log(Date.now() % 1000);");
    assert_eq!(project.printed(), ["250"]);
}

#[test]
fn a_timer_stops_a_computation_that_never_would() {
    let project = bash("timeout 1 sh -c 'while :; do :; done'; echo $?");
    assert_eq!(project.append("unmoved.toml", "timeout = 12\n").printed(), ["124"]);
}

#[test]
fn files_are_dated_by_the_virtual_clock() {
    let project = bash(
        "echo > new; sleep 90; echo > newer; touch -d 2020-05-05 dated; cp -p job.sh kept; mv newer /tmp/moved
         stat -c %Y job.sh new /tmp/moved dated kept",
    );
    assert_eq!(project.printed(), ["1767225599", START, "1767225690", "1588636800", "1767225599"]);
}

#[test]
fn make_rebuilds_what_is_out_of_date() {
    let project = running("cat built", &[("built", "stale\n"), ("Makefile", "built: source\n\tcp source built\n")]);
    let an_hour_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(3600);
    std::fs::File::open(project.path("built")).unwrap().set_modified(an_hour_ago).unwrap();
    assert_eq!(project.write("source", "fresh\n").append("unmoved.toml", "setup = 'make'\n").printed(), ["fresh"]);
}

#[test]
fn tools_that_compare_times_find_the_file_that_was_written_last() {
    let project = bash(
        "make -s; echo second > source; make -s; cat built
         for name in b c a; do echo > $name.bak; done; ls -t *.bak; find *.bak -newer c.bak",
    );
    project.write("Makefile", "built: source\n\tcp source built\n").write("source", "first\n");
    assert_eq!(project.printed(), ["second", "a.bak", "c.bak", "b.bak", "a.bak"]);
}

#[test]
fn sleeping_another_time_is_a_delta_without_a_probe_too() {
    let project = running("perl job.pl", &[("job.pl", "sleep 2; sleep 3;")]);
    project.try_record().exits(0);
    assert_eq!(project.deltas_after("job.pl", "sleep 5;"), NONE);
    assert_eq!(project.deltas_after("job.pl", "sleep 4;"), ["value clock sleep"]);
}
