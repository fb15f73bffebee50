//! The verdicts of `check --against`. `revisions.rs` is about what the old side sees.

use std::fs;

use crate::support::{Finished, Project};

const COMMAND: [&str; 6] = ["check", "--against", "HEAD", "--", "sh", "job.sh"];

fn committed(script: &str) -> Project {
    let project = Project::new();
    project.write("job.sh", script).commit();
    project
}

#[test]
fn a_command_needs_no_files_and_leaves_none() {
    let project = committed("echo 1 > a; echo done");
    project.unmoved(&COMMAND).exits(0).says("no source has changed");
    project.write("job.sh", "printf '1\\n' > a; echo done").unmoved(&COMMAND).exits(0).says("1 changed file: job.sh");
    project.write("job.sh", "echo done; echo 1 > a").unmoved(&COMMAND).exits(1).says("another order");
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), " M job.sh\n");
}

#[test]
fn scenarios_need_no_baseline_and_may_be_newer_than_the_revision() {
    let project = committed("echo total 1");
    project.write("unmoved.toml", "[scenario.job]\nrun = \"sh job.sh\"\n").write("job.sh", "echo total 2");
    let report = project.unmoved(&["check", "--against", "HEAD", "--format", "json"]).exits(1);
    assert_eq!(report.deltas(), ["value log stdout"]);
    project.append("unmoved.toml", "[[allow]]\nclass = \"value\"\nreason = \"new total\"\n");
    project.unmoved(&["check", "--against", "HEAD", "job"]).exits(0);
}

#[test]
fn a_command_runs_in_the_current_folder_over_the_whole_tree() {
    let project = committed("");
    project.write("app/job.sh", ". ../lib/rate.sh").write("lib/rate.sh", "echo rate 1").commit();
    project.write("lib/rate.sh", "echo rate 2");
    Finished::of(project.command(&COMMAND).current_dir(project.path("app"))).exits(1).says("rate 1");
}

#[test]
fn the_index_the_stash_and_the_checkout_stay_as_they_are() {
    let project = committed("echo 1");
    project.write("touched", "same").commit().write("job.sh", "echo 2");
    project.git(&["stash", "-q"]);
    project.write("job.sh", "echo 3").git(&["add", "job.sh"]);
    project.write("job.sh", "echo 4").write("touched", "same").write("untracked", "");
    let state =
        || (fs::read(project.path(".git/index")).unwrap(), project.git(&["stash", "list"]), project.read("job.sh"));
    let before = state();
    project.unmoved(&COMMAND).exits(1);
    assert!(state() == before);
}

#[test]
fn an_unrebuilt_output_is_not_a_pass_until_setup_builds_it() {
    let project = committed("read -r version < package.json; . dist/main.sh");
    project.write(".gitignore", "dist\n").write("package.json", "1\n");
    project.write("src/main.sh", "echo total 1").write("dist/main.sh", "echo total 1").commit();
    project.write("src/main.sh", "echo total 2").write("package.json", "2\n");
    project.unmoved(&COMMAND).exits(2).says("no run opened any source").says("src/main.sh");
    project.write("unmoved.toml", "setup = \"cp src/main.sh dist/\"\n").unmoved(&COMMAND).exits(1);
}

#[test]
fn a_pass_names_the_changed_sources_that_nothing_opened_and_docs_are_not_source() {
    let project = committed("echo 1");
    project.write("README.md", "new").write("docs/guide.txt", "new").unmoved(&COMMAND).exits(0);
    project.append("job.sh", " # a comment").write("other.sh", "echo 2");
    project.unmoved(&COMMAND).exits(0).says("not checked: other.sh").never_says("README");
}

#[test]
fn a_changed_lockfile_is_not_a_pass_unless_it_is_another_projects() {
    let project = committed("");
    project.write("app/job.sh", "echo 1").write("app/uv.lock", "1").write("web/yarn.lock", "1").commit();
    project.append("app/job.sh", " # a comment").write("web/yarn.lock", "2");
    let check = || Finished::of(project.command(&COMMAND).current_dir(project.path("app")));
    check().exits(0);
    project.write("app/uv.lock", "2");
    check().exits(2).says("app/uv.lock changed").says("dependencies");
}

#[test]
fn a_driver_that_the_revision_lacks_is_no_alarm_and_the_advice_works() {
    let project = committed("echo 1");
    project.write("drive.sh", ". ./job.sh");
    let check = || project.unmoved(&["check", "--against", "HEAD", "--", "sh", "drive.sh"]);
    check().exits(2).says("HEAD lacks drive.sh");
    project.write(".git/info/exclude", "drive.sh\n");
    check().exits(0);
}

#[test]
fn output_left_by_an_earlier_run_is_pointed_out() {
    let project = committed("mkdir -p out; echo 1 > out/total");
    project.write("out/total", "1\n").unmoved(&COMMAND).exits(1).says("only the new side started with out");
}

#[test]
fn a_missing_revision_repository_or_folder_is_an_error() {
    let project = Project::new();
    project.unmoved(&COMMAND).exits(2).says("--against needs git");
    project.commit().unmoved(&["check", "--against=--all", "--", "true"]).exits(2).says("no commit called `--all`");
    project.unmoved(&["check", "--against", "HEAD"]).exits(2).says("there is no unmoved.toml");
    project.unmoved(&["check", "--", "true"]).exits(2).says("--against");
    project.write("new/job.sh", "");
    Finished::of(project.command(&COMMAND).current_dir(project.path("new"))).exits(2).says("does not exist in HEAD");
}

#[test]
fn a_changed_submodule_could_not_tell() {
    let library = committed("echo 1");
    let project = committed(". lib/job.sh");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root().to_str().unwrap(),
        "lib",
    ]);
    project.commit().unmoved(&COMMAND).exits(0);
    project.write("lib/job.sh", "echo 2").unmoved(&COMMAND).exits(2).says("the submodule lib changed");
}
