//! Maven projects: suites, `exec:java`, and the class path of a call scenario.

use crate::support::{Finished, Project};
use crate::{assert_ledger, copy_of, replace};

const TILL: &str = "src/main/java/till/Till.java";
const TEST: &str = "src/test/java/till/TillTest.java";
const SUITE: &str = r#"
till.TillTest#fails
  log stderr "java.lang.Exception: printed"
  exit test {"outcome":"failed","error":"IllegalStateException"}
till.TillTest#sells
  log logger {"level":"INFO","message":"selling for 250"}
  call bank.charge {"args":[250]}
  call printer.print {"args":["paid"]}
  log stdout "sold"
  exit test {"outcome":"passed"}
till.TillTest#waits
  exit test {"outcome":"skipped"}"#;

fn till(scenario: &str) -> Project {
    let project = copy_of("till");
    project.write(".mvn/maven.config", "-o -Dmaven.repo.local=/usr/share/maven-repo");
    project.write("unmoved.toml", format!("[scenario.job]\n{scenario}"));
    project
}

fn build_outside(project: &Project) {
    let mut javac = std::process::Command::new("javac");
    javac.args(["-cp", "/usr/share/java/slf4j-api.jar", "-d", "target/classes", TILL]);
    Finished::of(javac.current_dir(project.root())).exits(0);
}

#[test]
fn a_swap_of_two_mock_calls_is_caught_though_the_test_stays_green_and_old_classes_lie_about() {
    let project = till("run = 'mvn test'");
    project.unmoved(&["record"]).exits(0);
    assert_ledger(&project, SUITE);
    build_outside(&project);
    replace(&project, TILL, "        printer.print(\"paid\");\n", "");
    replace(&project, TILL, "String id =", "printer.print(\"paid\"); String id =");
    let deltas = project.unmoved(&["check", "--format", "json"]).exits(1).deltas();
    assert!(deltas.len() == 1 && deltas[0].starts_with("reorder call "), "{deltas:?}");
}

#[test]
fn junit_5_and_inline_mocks_give_the_same_cases() {
    let project = till("run = 'mvn test'");
    let jupiter = "org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>debian";
    replace(&project, "pom.xml", "junit</groupId><artifactId>junit</artifactId><version>4.x", jupiter);
    // Debian's Mockito cannot mock newer classes inline.
    replace(&project, "pom.xml", ">17<", ">8<");
    replace(&project, TEST, "org.junit.", "org.junit.jupiter.api.");
    replace(&project, TEST, "Ignore", "Disabled");
    project.write("src/test/resources/mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-inline");
    project.unmoved(&["record"]).exits(0);
    assert_ledger(&project, SUITE);
}

#[test]
fn exec_java_records_the_program_and_not_maven() {
    let project = till("run = 'mvn compile exec:java -Dexec.mainClass=till.Till'");
    let plugin = "<groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId>";
    let build =
        format!("<build><plugins><plugin>{plugin}<version>3.1.0</version></plugin></plugins></build></project>");
    replace(&project, "pom.xml", "</project>", &build);
    project.unmoved(&["record"]).exits(0);
    assert_ledger(&project, "command\n  log stdout \"open\"\n  exit command {\"status\":0}");
}

#[test]
fn a_call_scenario_finds_mavens_dependencies_and_never_runs_stale_classes() {
    let project = till(&format!("source = '{TILL}'\ncases.a = 'sell(cents -> \"c\", line -> {{}}, 5)'"));
    build_outside(&project);
    project.unmoved(&["record"]).exits(0).says("selling for 5");
    replace(&project, TILL, "return id;", "return id + 1;");
    assert_eq!(project.unmoved(&["check", "--format", "json"]).exits(1).deltas(), ["value return case"]);
}

#[test]
fn a_call_scenario_finds_gradles_dependencies() {
    let project = copy_of("till");
    std::fs::remove_file(project.path("pom.xml")).unwrap();
    project.write("build.gradle", "def logging = '1.7.32'\ndependencies { api \"org.slf4j:slf4j-api:$logging\" }");
    let cache = "home/caches/modules-2/files-2.1/org.slf4j/slf4j-api";
    project.write(
        &format!("{cache}/1.7.32/5d/slf4j-api-1.7.32.jar"),
        std::fs::read("/usr/share/java/slf4j-api.jar").unwrap(),
    );
    project.write(&format!("{cache}/2.0.0/7e/slf4j-api-2.0.0.jar"), "another version");
    let scenario =
        format!("source = '{TILL}'\nenv = {{ GRADLE_USER_HOME = 'home' }}\ncases.a = 'sell(c -> \"c\", l -> {{}}, 5)'");
    project.write("unmoved.toml", format!("[scenario.job]\n{scenario}"));
    project.unmoved(&["record"]).exits(0).says("selling for 5");
}
