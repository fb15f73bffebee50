"""Makes each of pytest's tests a case.

A fixture that several tests share is a case of its own. Otherwise its effects would belong to whichever test happens
to come first or last, and a new test would move them.
"""

from __future__ import annotations

import os
import sys

from . import TYPE_CHECKING, cases, channel, hooks, sites

if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    Wrapper = Generator[None, Any, None]


def _plugin(hookimpl: Any) -> object:
    outermost: Callable[[Any], Any] = hookimpl(hookwrapper=True, tryfirst=True)
    for name, member in list(vars(_Plugin).items()):
        if name.startswith("pytest_"):
            outermost(member)
    return _Plugin()


def _runs_project_code(fixture: Any, request: Any) -> bool:
    """pytest runs `setup_module`, `setUpClass` and their like through fixtures of its own."""
    functions = [fixture.func]
    if fixture.argname.startswith(("_unittest", "unittest_")):
        functions = [request.cls.setUpClass, request.cls.tearDownClass]
    return "xunit_setup" in fixture.argname or any(sites.of_function(function) != "null" for function in functions)


class _Plugin:
    def __init__(self) -> None:
        # The test that is being set up, and is not a case yet.
        self._waiting: str | None = None
        self._test: str | None = None
        self._function: object = None
        self._outcome = "passed"
        self._error: type | None = None

    def _begin(self) -> None:
        if self._waiting is not None and cases.current is None:
            self._test, self._waiting = self._waiting, None
            cases.enter(self._test)

    def _finish(self) -> None:
        if self._test is not None:
            self._test = None
            cases.finish_test(self._outcome, self._error, self._function)

    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        """Tests that xdist spreads over processes would have no one order."""
        if getattr(config.option, "numprocesses", None):
            config.option.numprocesses, config.option.dist = 0, "no"
        yield

    def pytest_collectreport(self, report: Any) -> Wrapper:
        if report.failed:
            lines = report.longreprtext.splitlines()
            cause = " ".join(line[1:].strip() for line in lines if line.startswith("E ")) or " ".join(lines[-1:])
            channel.say("error", f"pytest cannot collect {report.nodeid}: {cause}")
        yield

    def pytest_runtestloop(self, session: Any) -> Wrapper:
        """Nobody sees the report of a failure, and the long form is slow and calls `repr` on the test's objects."""
        session.config.option.tbstyle = "native"
        yield

    def pytest_runtest_setup(self, item: Any) -> Wrapper:
        self._waiting, self._outcome, self._error = item.nodeid, "passed", None
        self._function = getattr(item, "function", None)
        yield

    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if fixturedef.scope == "function":
            self._begin()
            yield
            return
        parameter = f"[{request.param_index}]" if hasattr(request, "param") else ""
        name = f"{request.node.nodeid or 'session'} ({fixturedef.argname}{parameter}"
        separate = _runs_project_code(fixturedef, request) and cases.current is None
        if separate:
            cases.enter(name + ")", sharing=True)
        fixturedef.addfinalizer(self._after_shared_teardown)
        yield
        if separate:
            cases.leave()
        fixturedef.addfinalizer(lambda: self._before_shared_teardown(name + ", teardown)" if separate else None))

    def _before_shared_teardown(self, name: str | None) -> None:
        self._begin()
        self._finish()
        if name is not None:
            cases.enter(name, sharing=True)

    def _after_shared_teardown(self) -> None:
        if cases.shared:
            cases.leave()

    def pytest_runtest_call(self) -> Wrapper:
        self._begin()
        yield

    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        report = (yield).get_result()
        if self._outcome != "failed" and not report.passed:
            self._outcome = "failed" if report.failed else "skipped"
            self._error = call.excinfo.type if call.excinfo else None
        if call.when == "teardown":
            self._begin()
            self._finish()

    def pytest_sessionfinish(self) -> Wrapper:
        """A test may have ended the session."""
        self._finish()
        yield

    def pytest_runtest_logreport(self, report: Any) -> Wrapper:
        if cases.current is None:
            yield
            return
        if report.failed:
            self._outcome = "failed"
        with channel.Explained():
            yield


def patch_rewrite(module: Any) -> None:
    def compile_plainly(real: Any, path: Any, config: Any) -> Any:
        """Rewriting `assert` is a third of a small suite's time, for messages that only a test itself could see."""
        if path.name.startswith("test_") or path.name.endswith("_test.py"):
            source = path.read_bytes()
            if b"AssertionError" not in source and not sys.flags.optimize:
                return os.stat(path), compile(source, str(path), "exec", dont_inherit=True)
        return real(path, config)

    hooks.around(module, "_rewrite_test", compile_plainly)


def patch_config(module: Any) -> None:
    def register(real: Any, manager: Any) -> None:
        real(manager)
        # A test may run pytest itself, and that is no new suite.
        if cases.current is None:
            cases.prepare()
            manager.register(_plugin(module.hookimpl), "unmoved")

    hooks.around(module.PytestPluginManager, "__init__", register)
