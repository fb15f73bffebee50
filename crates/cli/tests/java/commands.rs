//! The probe in a command scenario.

use crate::support::{Finished, Project};
use crate::{assert_ledger, copy_of};

#[test]
fn effects_have_their_lines_and_hooks_stay_out_of_stack_traces() {
    let project = copy_of("shop");
    project.write(
        "unmoved.toml",
        r#"[scenario.job]
        setup = "javac -d out src/shop/Rates.java"
        run = "java -cp out shop.Rates"
        stub = { "src/shop/Rates.java:fetch" = "((DoubleSupplier) () -> 1.25).getAsDouble()" }
        watch = ["src/shop/Rates.java:round"]"#,
    );
    project.unmoved(&["record"]).exits(0);
    let events = project.events("job");
    let site = |kind: &str| events.iter().find(|event| event["kind"] == kind).unwrap()["site"].to_string();
    for (kind, line) in [("call", "12"), ("log", "12"), ("fs.write", "13"), ("proc.spawn", "16")] {
        assert!(site(kind).contains("src/shop/Rates.java") && site(kind).contains(line), "{kind}: {}", site(kind));
    }
    let text = serde_json::to_string(&events).unwrap();
    assert!(text.contains("[shop.Rates.round(Rates.java:7), shop.Rates.main(Rates.java:17)]"), "{text}");
    assert!(text.contains("FileWriter.<init>(FileWriter.java"), "{text}");
    assert!(!text.contains("unmoved") && !text.contains("Picked up"), "{text}");
}

#[test]
fn a_job_without_java_compiles_and_loads_nothing() {
    let project = Project::with_job("echo \"[$JAVA_TOOL_OPTIONS]\"");
    Finished::of(project.command(&["record"]).env("XDG_CACHE_HOME", project.beside("cache"))).exits(0);
    assert!(!project.beside("cache/unmoved/java").exists());
    assert_ledger(&project, "command\n  log stdout \"[]\"\n  exit command {\"status\":0}");
}

#[test]
fn a_call_scenario_without_a_jdk_says_so() {
    let project = copy_of("shop");
    project.write("unmoved.toml", "[scenario.job]\nsource = 'src/shop/Rates.java'\ncases.a = 'round(1)'");
    let mut record = project.command(&["record"]);
    Finished::of(record.env("PATH", project.root()).env_remove("JAVA_HOME")).exits(2).says("there is no javac");
}
