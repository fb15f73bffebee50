//! The other tests use the `python3` on the path, and so cover another version with `PYENV_VERSION=3.8`.

use crate::*;

#[test]
#[ignore = "needs Python 2.7, 3.6 and 3.7 from pyenv"]
fn an_old_python_runs_undisturbed_and_the_report_says_what_is_not_seen() {
    for version in ["2.7", "3.6", "3.7"] {
        let job = "import sys, sitecustomize\nprint('%d.%d' % sys.version_info[:2])\nprint(sitecustomize.MARK)";
        let table = format!("run = 'python job.py'\nenv = {{ PYENV_VERSION = '{version}', PYTHONPATH = 'lib' }}");
        let project = project(&[("job.py", job), ("lib/sitecustomize.py", "MARK = 1")], &table);
        project.unmoved(&["record"]).exits(0).says("needs CPython 3.8");
        assert_eq!(
            project.effects(),
            [&format!("log stdout {version}"), "log stdout 1", r#"exit command {"status":0}"#]
        );
    }
}
