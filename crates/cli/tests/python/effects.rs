use crate::*;

fn statements(project: &Project) -> Vec<String> {
    let events = project.effects();
    assert!(!events.iter().any(|event| event.starts_with("fs.write")), "{events:#?}");
    let statement = |event: &String| {
        let payload: Value = serde_json::from_str(event.strip_prefix("db.exec shop.db ")?).unwrap();
        Some(format!("{} {}", payload["sql"].as_str().unwrap(), payload["params"]))
    };
    events.iter().filter_map(statement).collect()
}

#[test]
fn sqlite_gives_statements_values_and_real_transactions_in_place_of_pages() {
    let project = script(
        "
import sqlite3
db = sqlite3.connect('shop.db')
db.executescript('PRAGMA journal_mode=WAL; CREATE TABLE t (a UNIQUE);')
with db:
    db.executemany('INSERT INTO t VALUES (?)', [(1,), (2,)])
try:
    with db:
        db.cursor().execute(\"INSERT INTO t VALUES (:a + length(':b'))\", {'a': -1})
except sqlite3.IntegrityError:
    db.commit()
",
    );
    assert_eq!(
        statements(&project),
        [
            "PRAGMA journal_mode=WAL []",
            "CREATE TABLE t (a UNIQUE) []",
            "BEGIN []",
            "INSERT INTO t VALUES (?) [1]",
            "INSERT INTO t VALUES (?) [2]",
            "COMMIT []",
            "BEGIN []",
            "INSERT INTO t VALUES (? + length(':b')) [-1]",
            "ROLLBACK []",
        ]
    );
    let in_a_loop = "for n in 1, 2: db.execute('INSERT INTO t VALUES (:n)', {'n': n})";
    assert_eq!(
        project.deltas_after("job.py", "db.executemany('INSERT INTO t VALUES (?)', [(1,), (2,)])", in_a_loop),
        NONE
    );
}

#[test]
fn a_programs_own_connection_class_and_trace_callback_still_work() {
    let project = script(
        "
import sqlite3
class Own(sqlite3.Connection): pass
db = sqlite3.connect('shop.db', factory=Own, isolation_level=None)
seen = []
db.set_trace_callback(seen.append)
db.execute('begin transaction'); db.execute('CREATE TABLE t (a)'); db.execute('end')
assert type(db) is Own and len(seen) == 3
db.close()
",
    );
    assert_eq!(statements(&project), ["BEGIN []", "CREATE TABLE t (a) []", "COMMIT []"]);
    assert_eq!(project.effects().last().unwrap(), r#"exit command {"status":0}"#);
}

#[test]
fn a_logging_record_is_one_event_whatever_its_handlers_and_logger() {
    let source = "
import logging
logging.basicConfig()
log = logging.getLogger(__name__)
def run():
    log.debug('detail')
    log.info('%d done', 2)
    try:
        int('x')
    except ValueError:
        log.exception('failed')
";
    let project = calling(source, "run()");
    assert_eq!(
        project.effects()[..2],
        [
            r#"log logger {"level":"INFO","message":"2 done"}"#,
            r#"log logger {"level":"ERROR","message":"failed","error":{"type":"ValueError","message":"invalid literal for int() with base 10: 'x'"}}"#,
        ]
    );
    project.replace("job.py", "__name__", "'renamed'");
    assert_eq!(project.deltas_after("job.py", "'%d done', 2", "f'{2} done'"), NONE);
}

#[test]
fn reads_and_sleeps_are_those_of_the_projects_own_code() {
    let source = "
import asyncio, datetime, os, random, secrets, tempfile, time, uuid
def run():
    time.time(), datetime.datetime.now(), datetime.date.today(), time.gmtime(0), time.perf_counter()
    random.choice('ab'), uuid.uuid4(), secrets.token_hex()
    'A' in os.environ, os.getenv('B'), dict(os.environ), os.environ.copy(), os.path.expanduser('~')
    time.sleep(1)
    print('awake')
    asyncio.run(asyncio.sleep(0.5))
";
    assert_eq!(
        calling(source, "run()").effects(),
        [
            "clock now null",
            "clock now null",
            "clock now null",
            "clock monotonic null",
            "random random null",
            "random uuid null",
            "random secrets null",
            "env.read A null",
            "env.read B null",
            r#"clock sleep {"seconds":1.0}"#,
            "log stdout awake",
            r#"clock sleep {"seconds":0.5}"#,
            r#"return case {"value":null}"#,
        ]
    );
}

#[test]
fn a_loop_of_reads_is_cut_short_and_a_scrubbed_variable_is_pointed_out() {
    let project = script("import os, random\nfor _ in range(9000): random.random()\nos.getenv('SHOP_REGION')");
    Finished::of(project.command(&["record"]).env("SHOP_REGION", "north")).exits(0).says("SHOP_REGION =");
    assert_eq!(project.events("job").iter().filter(|event| event["kind"] == "random").count(), 20);
}

#[test]
fn each_source_of_randomness_and_each_case_has_its_own_stream() {
    let source = "import random, secrets, uuid\ndef draw():\n    return [str(uuid.uuid4()), random.random()]";
    let project = project(&[("job.py", source)], "source = 'job.py'\ncases.a = 'draw()'\ncases.b = 'draw()'");
    let events = project.effects();
    assert_ne!(events[2], events[5]);
    assert_eq!(project.deltas_after("job.py", "    return", "    secrets.token_bytes(16)\n    return"), NONE);
}
