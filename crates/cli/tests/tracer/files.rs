use crate::*;

#[test]
fn every_way_of_writing_the_same_bytes_is_the_same_event() {
    let project = python("open('out', 'w').write('one\\ntwo\\n')");
    assert_eq!(project.write("source", "one\ntwo\n").written(), [r#"out {"op":"write","text":"one\ntwo\n"}"#]);
    let opened = "import mmap, os, shutil\nsource = os.open('source', os.O_RDONLY)\nout = os.open('out', os.O_RDWR | os.O_CREAT, 0o666)\n";
    for way in [
        "os.writev(out, [b'one', b'\\n']); open('out', 'a').write('two\\n')",
        "os.pwrite(out, b'two\\n', 4); os.pwrite(out, b'one\\n', 0)",
        "os.sendfile(out, source, 0, 8)",
        "shutil.copy2('source', 'out')",
        "read, write = os.pipe(); os.write(write, b'one\\ntwo\\n'); os.splice(read, out, 8)",
        "os.ftruncate(out, 8); mmap.mmap(out, 8)[:] = b'one\\ntwo\\n'",
        "os.write(out, b'one\\ntwo\\nthree'); os.ftruncate(out, 8)",
    ] {
        assert_eq!(project.deltas_after("job.py", &format!("{opened}{way}")), NONE, "{way}");
    }
}

#[test]
fn each_kind_of_change_is_named() {
    let project = python(
        "import os\nos.mkdir('d', 0o750)\nf = open('old', 'r+b', 0)\nf.write(b'X')\nos.fsync(f.fileno())\n\
         os.chmod('old', 0o600)\nos.truncate('old', 2)\nos.rename('old', 'd/new')\nos.link('d/new', 'hard')\n\
         os.symlink('d/new', 'soft')\nos.utime('hard', (0, 86400))\nos.unlink('hard')\nopen('log', 'a').write('x')",
    );
    assert_eq!(
        project.write("old", "abc").written(),
        [
            r#"d {"op":"mkdir","mode":"750"}"#,
            r#"old {"op":"patch","offset":0,"text":"X"}"#,
            r#"old {"op":"sync"}"#,
            r#"old {"op":"chmod","mode":"600"}"#,
            r#"old {"op":"truncate","size":2}"#,
            r#"d/new {"op":"rename","from":"old"}"#,
            r#"hard {"op":"link","to":"d/new"}"#,
            r#"soft {"op":"symlink","to":"d/new"}"#,
            r#"hard {"op":"touch","time":"1970-01-02T00:00:00Z"}"#,
            r#"hard {"op":"delete"}"#,
            r#"log {"op":"append","text":"x"}"#,
        ]
    );
}

#[test]
fn failed_calls_and_files_that_nobody_could_see_are_no_events() {
    let project = python(
        "import contextlib, os, tempfile\nwith contextlib.suppress(OSError):\n    os.unlink('absent')\n\
         os.makedirs('.', exist_ok=True)\nopen('job.py', 'a').close()\nopen('/dev/null', 'w').write('x')\n\
         tempfile.gettempdir()\nwith tempfile.TemporaryFile() as f:\n    f.write(b'x')",
    );
    assert_eq!(project.effects(), NONE);
}

#[test]
fn a_write_through_mapped_memory_keeps_its_place() {
    let project = c(r#"char *p = mmap(0, 4, PROT_WRITE, MAP_SHARED, open("data", O_RDWR), 0);
        puts("before"); p[1] = 'X'; puts("after");"#);
    assert_eq!(
        project.write("data", "abcd").effects(),
        ["log stdout before", r#"fs.write data {"op":"patch","offset":1,"text":"X"}"#, "log stdout after"]
    );
}

#[test]
fn io_uring_is_refused_so_that_no_write_goes_unseen() {
    let project =
        c(r#"char parameters[120] = {0}; syscall(SYS_io_uring_setup, 1, parameters); puts(strerror(errno));"#);
    assert_eq!(project.printed(), ["Function not implemented"]);
}

#[test]
fn an_existing_folder_and_a_temp_file_can_be_renamed() {
    let project = python(
        "import os\nos.rename('logs', 'logs.1')\nopen('/tmp/report', 'w').close()\nos.replace('/tmp/report', 'logs.1/report')\n\
         print(sorted(os.listdir('logs.1')), os.path.exists('logs'))",
    );
    assert_eq!(
        project.write("logs/a", "").effects(),
        [
            r#"fs.write logs.1 {"op":"rename","from":"logs"}"#,
            r#"fs.write /tmp/report {"op":"write","text":""}"#,
            r#"fs.write logs.1/report {"op":"rename","from":"/tmp/report"}"#,
            "log stdout ['a', 'report'] False",
        ]
    );
}

#[test]
fn a_made_up_name_is_a_placeholder_everywhere_and_a_fixed_one_stays() {
    let script = |name: &str| format!("t={name}; echo x > job.lock; echo \"in $t\" > $t; mv $t out; rm job.lock");
    let project = bash(&script("out.$$"));
    let ledger = project.effects().join("\n");
    assert!(ledger.contains(r#"<tmp> {"op":"write","text":"in <tmp>\n"}"#), "{ledger}");
    assert!(ledger.contains(r#"mv {"args":["<tmp>","out"]}"#), "{ledger}");
    assert!(ledger.contains("fs.write job.lock"), "{ledger}");
    assert_eq!(project.deltas_after("job.sh", &script("tmp$RANDOM$RANDOM")), NONE);
    assert_ne!(project.deltas_after("job.sh", &script("out.$$").replace("job.lock", "job.lck")), NONE);
}

#[test]
fn a_listing_is_sorted_neither_way_and_hides_the_tools_own_files() {
    let project = python("import os\nprint(*os.listdir())");
    project.write("a.csv", "").write("b.csv", "").write("c.csv", "");
    assert_eq!(project.printed(), ["job.py b.csv c.csv a.csv"]);
    project.unmoved(&["check"]).exits(0);
}

#[test]
fn a_listing_longer_than_one_call_is_whole_and_survives_deletion() {
    let project = python(
        "import os, shutil\nos.mkdir('/tmp/many')\nfor n in range(1500):\n    os.mkdir(f'/tmp/many/entry number {n}')\n\
         print(len(set(os.listdir('/tmp/many'))))\nshutil.rmtree('/tmp/many')\nprint(os.listdir('/tmp').count('many'))",
    );
    assert_eq!(project.printed(), ["1500", "0"]);
}

#[test]
fn an_archive_is_compared_by_what_it_holds() {
    let script = |owner: u32, text: &str| {
        format!(
            "import io, tarfile\nbuffer = io.BytesIO()\nwith tarfile.open(fileobj=buffer, mode='w:gz') as tar:\n    \
             entry = tarfile.TarInfo('note')\n    entry.uid, entry.size = {owner}, 2\n    \
             tar.addfile(entry, io.BytesIO(b'{text}'))\nopen('out.tgz', 'wb').write(buffer.getvalue())"
        )
    };
    let project = python(&script(0, "hi"));
    assert!(project.written()[0].contains(r#""tar":{"note":{"time":0,"mode":"644","text":"hi"}}"#));
    assert_eq!(project.deltas_after("job.py", &script(1000, "hi")), NONE);
    assert_eq!(project.deltas_after("job.py", &script(0, "ho")), ["value fs.write out.tgz"]);
}

#[test]
fn names_and_text_that_are_not_utf8_lose_nothing() {
    let project = python("open(b'caf\\xe9', 'wb').write(b'd\\xe9j\\xe0\\n')\nopen('blob', 'wb').write(b'\\0\\1')");
    let written = project.written();
    assert_eq!(written[0], r#"caf\xe9 {"op":"write","escaped":"d\\xe9j\\xe0\n"}"#);
    assert!(written[1].contains(r#""bytes":2,"summary":"data""#), "{written:?}");
}

#[test]
fn where_a_buffer_happens_to_fill_is_no_event() {
    let script = |size: u32| {
        format!(
            "a, b = open('a', 'w', {size}), open('b', 'w')\nfor n in range(3000):\n    print('row', n, file=a)\n    print(n, file=b)\n    if n % 500 == 0:\n        print(n)\na.close()\nb.close()"
        )
    };
    let project = python(&script(4096));
    project.try_record().exits(0);
    assert_eq!(project.deltas_after("job.py", &script(20_000)), NONE);
}

#[test]
fn taking_a_lock_is_an_event() {
    let project = python("import fcntl\nfcntl.flock(open('job.py'), fcntl.LOCK_EX)");
    assert_eq!(project.written(), [r#"job.py {"op":"lock","shared":false}"#]);
}

#[test]
fn a_random_name_that_stays_in_the_project_keeps_its_fixed_parts() {
    let project = python("import os, tempfile\nos.write(tempfile.mkstemp('.xml', 'order-', '.')[0], b'x')");
    assert_eq!(project.written(), [r#"order-<tmp>.xml {"op":"write","mode":"600","text":"x"}"#]);
}
