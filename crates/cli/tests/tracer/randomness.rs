use crate::*;

#[test]
fn every_source_repeats_and_the_seed_changes_them_all() {
    for project in [
        bash("echo $RANDOM; head -c 12 /dev/urandom | base64; cat /proc/sys/kernel/random/uuid; shuf -i 1-999999 -n 1"),
        python(
            "import random, secrets, uuid\nprint(random.random(), uuid.uuid4(), secrets.token_hex(), hash('a'), sep='\\n')",
        ),
        node(
            "const c = require('crypto');\nfor (const x of [Math.random(), c.randomUUID(), c.randomInt(1e9), \
              crypto.getRandomValues(new Uint32Array(2)).join()]) console.log(x);",
        ),
        java("System.out.println(Math.random()); System.out.println(UUID.randomUUID());"),
    ] {
        let lines = project.printed().len();
        let reseeded = project.read("unmoved.toml") + "seed = 7\n";
        assert_eq!(project.deltas_after("unmoved.toml", &reseeded), vec!["value log stdout"; lines]);
    }
}

#[test]
fn draws_differ_from_one_another() {
    let mut lines = bash("for i in 1 2 3; do tr -dc a-z < /dev/urandom | head -c 20; echo; done").printed();
    lines.dedup();
    assert_eq!(lines.len(), 3);
}

#[test]
fn a_new_import_or_another_draw_shifts_nothing() {
    let draws = "import random, uuid\nprint(uuid.uuid4(), random.random())";
    let project = python(draws);
    project.try_record().exits(0);
    assert_eq!(
        project.deltas_after("job.py", &format!("import multiprocessing, os, ssl\nos.urandom(5)\n{draws}")),
        NONE
    );

    let draws = "console.log(Math.random(), require('crypto').randomUUID());";
    let project = node(draws);
    project.try_record().exits(0);
    let more = format!("require('https'); require('zlib'); require('crypto').randomBytes(16);\n{draws}");
    assert_eq!(project.deltas_after("job.js", &more), NONE);
}

#[test]
fn addresses_do_not_depend_on_the_callers_environment() {
    let project = c(r#"char name[] = "XXXXXX"; printf("%s %p\n", mktemp(name), (void *) name);"#);
    project.try_record().exits(0);
    Finished::of(project.command(&["check"]).env("CLASSPATH", "x".repeat(3000))).exits(0);
}
