use std::process::Command;

use crate::*;

const ONE: [&str; 1] = [r#"return case {"value":1}"#];

fn source(path: &str, files: &[(&str, &str)]) -> Project {
    project(files, &format!("source = '{path}'\ncases.only = 'one()'"))
}

#[test]
fn packages_import_relatively_and_absolutely_wherever_they_lie() {
    let main = "from ..util import one\nfrom shop import util\nassert __name__ == 'shop.jobs.main'";
    for (root, marked) in [("", true), ("src/", true), ("services/api/", true), ("", false), ("src/", false)] {
        let project = source(&format!("{root}shop/jobs/main.py"), &[]);
        project.write(&format!("{root}shop/jobs/main.py"), main);
        project.write(&format!("{root}shop/util.py"), "def one(): return 1");
        if marked {
            project.write(&format!("{root}shop/__init__.py"), "").write(&format!("{root}shop/jobs/__init__.py"), "");
        }
        assert_eq!(project.effects(), ONE, "{root}");
    }
}

#[test]
fn a_script_finds_its_neighbours_whatever_it_is_called() {
    for path in ["bin/night-run.py", "bin/v1.2.py", "time.py"] {
        let neighbour = std::path::Path::new(path).with_file_name("helpers.py");
        let files = [(path, "from helpers import one"), (neighbour.to_str().unwrap(), "def one(): return 1")];
        assert_eq!(source(path, &files).effects(), ONE, "{path}");
    }
}

#[test]
fn the_projects_own_environment_is_used_with_its_editable_installs() {
    let project = source("job.py", &[("job.py", "from installed import one"), ("libs/linked.py", "VALUE = 1")]);
    Finished::of(Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(project.path(".venv"))).exits(0);
    let version = std::fs::read_dir(project.path(".venv/lib")).unwrap().next().unwrap().unwrap().file_name();
    let packages = format!(".venv/lib/{}/site-packages", version.to_str().unwrap());
    project.write(&format!("{packages}/editable.pth"), project.path("libs").to_str().unwrap());
    // What an installed package reads is not the project's doing.
    project
        .write(&format!("{packages}/installed.py"), "import linked, time\ndef one(): time.time(); return linked.VALUE");
    assert_eq!(project.effects(), ONE);
}
