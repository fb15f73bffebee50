use std::path::Path;
use std::process::Command;

use crate::*;

const SHOP: &str = "
import logging
def notify(to, text=''): raise SystemError('the real one ran')
def settle(ledger, archive):
    ledger.save(1)
    archive.save(1)
    notify('ann', text='paid')
    logging.getLogger('shop').warning('settled')
    print('done')
";
const SETTLING: [&str; 5] = [
    r#"call mock.save {"args":[1]}"#,
    r#"call mock#2.save {"args":[1]}"#,
    r#"call notify {"args":["ann","paid"]}"#,
    r#"log logger {"level":"WARNING","message":"settled"}"#,
    "log stdout done",
];
const PASSED: &str = r#"exit test {"outcome":"passed"}"#;

fn pytest(tests: &str) -> Project {
    const RELEASE: &str = "pytest==8.3.4";
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let packages = cache.join(RELEASE.replace("==", "-"));
    let lock = std::fs::File::create(cache.join("pytest.lock")).unwrap();
    lock.lock().unwrap();
    if !packages.join("pytest").exists() {
        let install = ["-m", "pip", "install", "--quiet", RELEASE, "--target"];
        Finished::of(Command::new("python3").args(install).arg(&packages)).exits(0);
    }
    let table = format!(
        "run = 'python3 -m pytest -v'\nenv = {{ PYTHONPATH = '{}', PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1' }}",
        packages.display()
    );
    project(&[("shop.py", SHOP), ("test_shop.py", tests)], &table)
}

#[test]
fn a_green_test_catches_a_swap_of_two_mock_calls_and_lets_a_refactor_pass() {
    let project = pytest(
        "
import shop
from unittest.mock import Mock, patch
def test_settle(capsys, caplog):
    with patch('shop.notify'):
        shop.settle(Mock(), Mock())
    assert capsys.readouterr().out == 'done\\n' and caplog.messages == ['settled']
",
    );
    assert_eq!(project.ledger(), [&["# test_shop.py::test_settle"], &SETTLING[..], &[PASSED]].concat());
    assert_eq!(project.deltas_after("shop.py", "'ann', text='paid'", "text='paid', to='ann'"), NONE);
    let swapped = project.deltas_after("shop.py", "ledger.save(1)\n    archive", "archive.save(1)\n    ledger");
    assert!(matches!(&swapped[..], [delta] if delta.starts_with("reorder call mock")), "{swapped:?}");
}

#[test]
fn output_and_files_show_once_and_the_runners_not_at_all() {
    let project = pytest(
        "
import os, pytest
def test_plain(tmp_path): (tmp_path / 'a').write_text('x'); print(tmp_path)
def test_unread(capsys): print('unread')
def test_descriptor(capfd):
    os.write(1, b'read\\n')
    assert capfd.readouterr().out == 'read\\n'
    print('left')
def test_fails(): assert 1 == 2
@pytest.mark.skip
def test_skipped(): pass
",
    );
    assert_eq!(
        project.effects(),
        [
            r#"fs.write <tmp_path>/a {"op":"write","text":"x"}"#,
            "log stdout <tmp_path>",
            PASSED,
            "log stdout unread",
            PASSED,
            "log stdout read",
            "log stdout left",
            PASSED,
            r#"exit test {"outcome":"failed","error":"AssertionError"}"#,
            r#"exit test {"outcome":"skipped"}"#,
        ]
    );
}

#[test]
fn a_new_test_moves_nothing_of_a_shared_fixture_and_a_vanished_one_is_a_delta() {
    let project = pytest(
        "
import pytest, random
@pytest.fixture(scope='module')
def server():
    print('up'); yield; print('down')
def test_old(server): print(random.random())
",
    );
    let ledger = project.ledger();
    assert_eq!(ledger[..2], ["# test_shop.py (server)", "log stdout up"]);
    assert_eq!(ledger[ledger.len() - 2..], ["# test_shop.py (server, teardown)", "log stdout down"]);
    assert_eq!(
        project.deltas_after("test_shop.py", "def test_old", "def test_new(server): random.random()\ndef test_old"),
        NONE
    );
    assert_ne!(project.deltas_after("test_shop.py", "def test_old", "def old"), NONE);
}

#[test]
fn a_test_module_that_does_not_import_is_refused() {
    pytest("import not_installed").unmoved(&["record"]).exits(2).says("No module named 'not_installed'");
    let unittest = project(&[("test_shop.py", "import not_installed")], "run = 'python3 -m unittest'");
    unittest.unmoved(&["record"]).exits(2).says("No module named 'not_installed'");
}

#[test]
fn unittest_gives_a_case_for_each_test() {
    let tests = "
import shop, unittest
from unittest.mock import Mock, patch
def tearDownModule(): print('last')
class Shop(unittest.TestCase):
    @classmethod
    def setUpClass(cls): print('once')
    @patch('shop.notify', autospec=True)
    def test_a(self, _): shop.settle(Mock(), Mock())
    def test_b(self):
        with self.subTest(): raise KeyError
    @unittest.skip('later')
    def test_c(self): pass
";
    let project = project(&[("shop.py", SHOP), ("test_shop.py", tests)], "run = 'python3 -m unittest -vb'");
    let before = ["# test_shop.Shop (setUpClass)", "log stdout once", "# test_shop.Shop.test_a"];
    let after = [
        PASSED,
        "# test_shop.Shop.test_b",
        r#"exit test {"outcome":"failed","error":"KeyError"}"#,
        "# test_shop.Shop.test_c",
        r#"exit test {"outcome":"skipped"}"#,
        "# test_shop (tearDownModule)",
        "log stdout last",
    ];
    assert_eq!(project.ledger(), [&before[..], &SETTLING, &after].concat());
}

#[test]
fn a_mock_tells_of_awaits_and_assignments_and_knows_a_built_ins_parameters() {
    let shop = "async def run(bus):\n    bus.timeout = 5\n    open('a', 'w')\n    await bus.send()";
    let tests = "
import shop, unittest
from unittest.mock import AsyncMock, mock_open, patch
class Shop(unittest.IsolatedAsyncioTestCase):
    async def test_run(self):
        with patch('builtins.open', mock_open()):
            await shop.run(AsyncMock())
";
    let project = project(&[("shop.py", shop), ("test_shop.py", tests)], "run = 'python3 -m unittest'");
    assert_eq!(project.effects().last().unwrap(), PASSED);
    assert_eq!(project.deltas_after("shop.py", "'w'", "mode='w'"), NONE);
    assert_eq!(project.deltas_after("shop.py", "5", "50"), ["value call mock#2.__setattr__"]);
    assert!(project.deltas_after("shop.py", "await ", "").contains(&"missing call mock#2.send".to_owned()));
}
