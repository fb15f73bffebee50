//! The sandbox, the tracer and the frozen world, through the real binary and real runtimes.

#[path = "../support/mod.rs"]
mod support;

mod clock;
mod confinement;
mod files;
mod launchers;
mod limits;
mod output;
mod processes;
mod randomness;

use support::{Finished, Project};

/// A project whose scenario `job` runs this line.
fn running(line: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("unmoved.toml", format!("[scenario.job]\nrun = '''{line}'''\n"));
    for (name, source) in files {
        project.write(name, source);
    }
    project
}

fn bash(source: &str) -> Project {
    running("bash job.sh", &[("job.sh", source)])
}

fn python(source: &str) -> Project {
    running("python3 job.py", &[("job.py", source)])
}

fn node(source: &str) -> Project {
    running("node job.js", &[("job.js", source)])
}

fn built(setup: &str, line: &str, file: &str, source: &str) -> Project {
    let project = running(line, &[(file, source)]);
    project.append("unmoved.toml", &format!("setup = '{setup}'\n"));
    project
}

/// `body` is the body of `main`.
fn java(body: &str) -> Project {
    let source = format!(
        "import java.util.*; class Job {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
    );
    built("javac Job.java", "java Job", "Job.java", &source)
}

/// Statically linked, so that nothing can be slipped in through the loader.
fn c(body: &str) -> Project {
    let headers =
        "errno fcntl signal stdio stdlib string time unistd sys/mman sys/syscall sys/timerfd sys/uio sys/wait";
    let includes: String = headers.split(' ').map(|header| format!("#include <{header}.h>\n")).collect();
    let source = format!("#define _GNU_SOURCE\n{includes}int main(void) {{ {body} return 0; }}");
    built("cc -static-pie -o job job.c", "./job", "job.c", &source)
}

fn go(source: &str) -> Project {
    built("CGO_ENABLED=0 go build -o job job.go", "./job", "job.go", source)
}

impl Project {
    fn try_record(&self) -> Finished {
        self.unmoved(&["record"])
    }

    /// Records, and gives each event that is no read or sleep as `kind target payload`.
    #[track_caller]
    fn ledger(&self) -> Vec<String> {
        self.try_record().exits(0);
        let text = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), str::to_owned);
        self.events("job")
            .iter()
            .filter(|event| !["clock", "random", "env.read"].contains(&event["kind"].as_str().unwrap()))
            .map(|event| ["kind", "target", "payload"].map(|field| text(&event[field])).join(" "))
            .collect()
    }

    /// Records a job that succeeds, and gives the events before its exit.
    #[track_caller]
    fn effects(&self) -> Vec<String> {
        let mut ledger = self.ledger();
        assert_eq!(ledger.last().unwrap(), r#"exit command {"status":0}"#, "{ledger:#?}");
        ledger.pop();
        ledger
    }

    /// The same, keeping only the lines of standard output.
    #[track_caller]
    fn printed(&self) -> Vec<String> {
        self.effects().iter().filter_map(|event| Some(event.strip_prefix("log stdout ")?.to_owned())).collect()
    }

    /// The same, keeping only the changes to files.
    #[track_caller]
    fn written(&self) -> Vec<String> {
        self.effects().iter().filter_map(|event| Some(event.strip_prefix("fs.write ")?.to_owned())).collect()
    }

    /// Replaces a file, and gives the deltas that `check` then finds.
    #[track_caller]
    fn deltas_after(&self, file: &str, source: &str) -> Vec<String> {
        let checked = self.write(file, source).unmoved(&["check", "--format", "json"]);
        let deltas = checked.deltas();
        checked.exits(i32::from(!deltas.is_empty()));
        deltas
    }
}

const NONE: [&str; 0] = [];
