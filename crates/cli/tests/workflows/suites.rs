//! The tests of a suite, as they come and go.

use crate::support::Project;

const TESTS: &str = "import unittest
class T(unittest.TestCase):
    def test_one(self): print('one')
    def test_two(self): print('two')
";

fn recorded(tests: &str) -> Project {
    let project = Project::new();
    project.write("test_it.py", tests).unmoved(&["record", "suite", "--", "python3", "-m", "unittest"]).exits(0);
    project
}

#[test]
fn a_new_test_is_a_note_until_record_adds_it() {
    let project = recorded(TESTS);
    project.append("test_it.py", "    def test_another(self): print('three')\n");
    project.unmoved(&["check"]).exits(0).says("2 tests").says("not compared until recorded").says("test_another");

    project.replace("test_it.py", "'one'", "'uno'").unmoved(&["record"]).exits(0).says("added to suite: 1 test");
    project.replace("test_it.py", "'three'", "'tres'");
    assert_eq!(project.unmoved(&["check", "--format", "json"]).exits(1).deltas(), ["value log stdout"; 2]);
}

#[test]
fn a_vanished_test_is_one_delta() {
    let project = recorded(TESTS);
    project.replace("test_it.py", "test_two", "helper");
    project.unmoved(&["check"]).exits(1).says("1 delta").says("test_two] the test is gone");
}

#[test]
fn failing_tests_are_counted() {
    let project = recorded(&TESTS.replace("print('two')", "self.fail()"));
    project.unmoved(&["check"]).exits(0).says("1 of 2 tests failed").never_says("the command");
}
