//! What the probe adds to a command, and what it leaves alone.

use std::process::Command;

use crate::support::Finished;
use crate::{NONE, Project, project};

fn job(source: &str) -> Project {
    project("run = 'node job.mjs'", &[("job.mjs", source)])
}

#[test]
fn output_files_and_spawns_have_their_lines() {
    let project = job("import { execFileSync } from 'node:child_process';
        import { mkdirSync, promises } from 'node:fs';
        console.log('start');
        mkdirSync('out');
        await promises.writeFile('out/a', 'a');
        execFileSync('true');");
    project.ledger();
    assert_eq!(project.sites(), ["log job.mjs:3", "fs.write job.mjs:4", "fs.write job.mjs:5", "proc.spawn job.mjs:6"]);
    assert_eq!(project.deltas_after("job.mjs", "console", "\n\nconsole"), NONE);
}

#[test]
fn reads_and_sleeps_count_when_the_project_makes_them() {
    let project = job("import { setTimeout as pause } from 'node:timers/promises';
        import { randomUUID } from 'node:crypto';
        import 'noisy';
        new Date(0); ({ ...process.env });
        Date.now(); performance.now(); randomUUID(); Math.random(); process.env.REGION;
        await pause(1500);");
    project.write("node_modules/noisy/index.js", "Date.now(); Math.random(); process.env.DEBUG");
    assert_eq!(
        project.ledger(),
        [
            "clock now null",
            "clock monotonic null",
            "random uuid null",
            "random random null",
            "env.read REGION null",
            r#"clock sleep {"seconds":1.5}"#,
            r#"exit command {"status":0}"#,
        ]
    );
    assert_eq!(project.deltas_after("job.mjs", "Date.now()", "new Date()"), NONE);
    assert_eq!(project.deltas_after("job.mjs", "pause(1500)", "new Promise((go) => setTimeout(go, 1500))"), NONE);
    assert_eq!(project.deltas_after("job.mjs", "1500", "150"), ["value clock sleep"]);
}

#[test]
fn a_read_in_a_hot_loop_is_reported_a_few_times() {
    assert_eq!(job("for (let i = 0; i < 3e6; i++) Math.random()").ledger().len(), 21);
}

#[test]
fn the_hooks_do_not_show() {
    let project = job("import fs from 'node:fs';
        import { promisify } from 'node:util';
        class Day extends Date {}
        console.log(new Day() instanceof Day, new Date().constructor === Date, Date.now.name, setTimeout.name);
        process.env.N = 1;
        console.log(structuredClone(process.env).N, await promisify(setTimeout)(1, 'woke'), fs.writeFileSync.length);
        try { fs.unlinkSync('gone') } catch (error) { console.log(error.stack.split(' at ').length) }");
    let bare = Finished::of(Command::new("node").arg("job.mjs").current_dir(project.root())).exits(0).stdout;
    let ledger = project.ledger();
    let printed: Vec<_> = ledger.iter().filter_map(|event| event.strip_prefix("log stdout ")).collect();
    assert_eq!(printed, bare.lines().collect::<Vec<_>>());
}

#[test]
fn sqlite_statements_stand_in_for_page_writes() {
    let project = job("import Database from 'better-sqlite3';
        const db = new Database('shop.db');
        db.exec('create table t (n)');
        db.transaction(() => db.prepare('insert into t values (?)').run(7))();")
    .with_package("better-sqlite3@11.10.0");
    assert_eq!(
        project.ledger(),
        [
            r#"db.exec shop.db {"sql":"create table t (n)","params":[]}"#,
            r#"db.exec shop.db {"sql":"BEGIN","params":[]}"#,
            r#"db.exec shop.db {"sql":"insert into t values (?)","params":[7]}"#,
            r#"db.exec shop.db {"sql":"COMMIT","params":[]}"#,
            r#"exit command {"status":0}"#,
        ]
    );
}

#[test]
fn the_environment_can_be_sent_to_a_worker() {
    let project = job("import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
        if (isMainThread) {
            process.env.N = 'sent';
            new Worker(new URL(import.meta.url), { env: process.env, workerData: process.env })
                .on('message', ([data, env]) => console.log(data.N, env.N));
        } else parentPort.postMessage([workerData, process.env]);");
    assert_eq!(project.ledger(), ["log stdout sent sent", r#"exit command {"status":0}"#]);
}
