use std::fs;
use std::path::Path;

use crate::support::{Finished, Project};

const SECRET: &str = "sk_test_madeUpForThisTest42";

fn with_secret(script: &str) -> Project {
    let project = Project::with_job(script);
    project.append("unmoved.toml", "secrets = [\"PAY_TOKEN\"]\n");
    project
}

fn knowing(project: &Project, secret: &str, args: &[&str]) -> Finished {
    Finished::of(project.command(args).env("PAY_TOKEN", secret)).never_says(secret)
}

fn stored(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { stored(path) } else { fs::read_to_string(path).unwrap() };
    folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn the_program_gets_a_stand_in_of_the_same_shape_and_check_needs_no_secret() {
    let script = format!(
        "echo \"key $PAY_TOKEN\" > out; echo ${{#PAY_TOKEN}}\n\
         case $PAY_TOKEN in {SECRET}) echo real;; sk_test_*) echo alike;; esac"
    );
    let project = with_secret(&script);
    project.append("unmoved.toml", "payloads = \"digest\"\n");
    knowing(&project, SECRET, &["record"]).exits(0).says("key <secret PAY_TOKEN>").says("\"27\"").says("alike");
    assert!(!stored(&project.path(".unmoved")).contains("madeUp"));
    project.unmoved(&["check"]).exits(0);
    knowing(&project, "rotated-and-of-another-shape", &["check"]).exits(0);
    project.unmoved(&["accept", "job", "--reason", "no secret at hand"]).exits(0).says("the same events");
    project.commit().append("job.sh", "\n# a comment").unmoved(&["check", "--against", "HEAD"]).exits(0);
}

#[test]
fn a_url_keeps_all_but_its_password() {
    let project = with_secret("echo \"${PAY_TOKEN##*@}\"; rest=${PAY_TOKEN##*:}; echo \"word ${rest%@*}\"");
    knowing(&project, "postgres://app:madeUpWord@db/shop", &["record"]).exits(0).says("db/shop").says("word <secret");
    assert!(!stored(&project.path(".unmoved")).contains("madeUpWord"));
}

#[test]
fn recording_needs_the_variable() {
    with_secret("true").unmoved(&["record"]).exits(2).says("PAY_TOKEN is not set");
}

#[test]
fn a_real_value_that_the_program_finds_in_a_file_is_removed_and_pointed_out() {
    let project = with_secret("cat .env");
    project.write(".env", "PAY_TOKEN=made up passphrase\n");
    knowing(&project, "made up passphrase", &["record"]).exits(0).says("the real value of PAY_TOKEN");
    assert!(!stored(&project.path(".unmoved")).contains("passphrase"));
}

#[test]
fn an_error_and_a_reason_hold_no_secret() {
    let project = with_secret("true");
    knowing(&project, "made up passphrase", &["record"]).exits(0);
    knowing(&project, "made up passphrase", &["accept", "job", "--reason", "was made up passphrase"]).exits(0);
    assert!(!stored(&project.path(".unmoved")).contains("passphrase"));
    project.write(".env", "made up passphrase\n").append("unmoved.toml", "setup = \"cat .env; exit 1\"\n");
    knowing(&project, "made up passphrase", &["check"]).exits(2).says("<secret PAY_TOKEN>");
}

#[test]
fn a_well_known_token_is_removed_undeclared() {
    let token = format!("ghp_{}", "madeUp123".repeat(4));
    let project = Project::with_job(&format!("echo using {token}"));
    project.unmoved(&["record"]).exits(0).never_says(&token);
    assert!(!stored(&project.path(".unmoved")).contains(&token));
}

#[test]
fn a_command_that_holds_a_secret_is_refused_and_the_advice_works() {
    let project = Project::new();
    let token = format!("ghp_{}", "madeUp123".repeat(4));
    project.unmoved(&["record", "job", "--", "echo", &token]).exits(2).never_says(&token);
    knowing(&project, "made-up-word", &["record", "job", "--", "echo", "made-up-word"])
        .exits(2)
        .says("secrets = [\"PAY_TOKEN\"]");
    assert!(!project.has("unmoved.toml"));

    project.write("unmoved.toml", "secrets = [\"PAY_TOKEN\"]\n");
    knowing(&project, "made-up-word", &["record", "job", "--", "echo \"$PAY_TOKEN\""])
        .exits(0)
        .says("<secret PAY_TOKEN>");
}
