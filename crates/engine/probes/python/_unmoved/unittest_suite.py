"""Makes each of unittest's tests a case."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING, cases, channel, hooks, sites

if TYPE_CHECKING:
    from typing import Any

_OUTCOMES = {
    "addError": "failed",
    "addFailure": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
_PRINTING = (*_OUTCOMES, "startTest", "stopTest", "addSuccess", "addSubTest")


class _Listener:
    """Stands before the runner's result for one test: hears the outcome, and keeps the runner's output apart."""

    def __init__(self, result: Any, test: object) -> None:
        self._result, self._test = result, test
        self.outcome = "passed"
        self.error: type | None = None

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._result, name)
        if name not in _PRINTING:
            return member

        def tell(test: object, *args: Any) -> Any:
            raised = args[-1] if args and type(args[-1]) is tuple else None
            outcome = _OUTCOMES.get(name, "failed" if raised else None)
            if outcome and self.outcome != "failed" and (outcome == "failed" or test is self._test):
                self.outcome, self.error = outcome, raised[0] if raised else None
            with channel.Explained():
                return member(test, *args)

        return tell


def _run(real: Any, test: Any, result: Any = None) -> Any:
    if cases.current is not None or result is None:
        return real(test, result)
    if type(test).__name__ == "_FailedTest":
        channel.say("error", str(test._exception))
        return real(test, result)
    # With -b the test's output would go no further than memory.
    result.buffer = False
    listener = _Listener(result, test)
    cases.enter(test.id())
    try:
        real(test, listener)
    finally:
        cases.finish_test(listener.outcome, listener.error, getattr(test, test._testMethodName, None))
    return result


def _as_shared_case(owner: Any, fixture: str, real: Any, *args: Any) -> None:
    """Legacy tests often run the code once in a fixture, and only look at the results afterwards."""
    if cases.current is not None or sites.of_function(getattr(owner, fixture, None)) == "null":
        real(*args)
        return
    args[-1].buffer = False
    name = f"{owner.__module__}.{owner.__qualname__}" if isinstance(owner, type) else owner.__name__
    cases.enter(f"{name} ({fixture})", sharing=True)
    try:
        real(*args)
    finally:
        cases.leave()


def _set_up_class(real: Any, suite: object, test: object, result: Any) -> None:
    changes = type(test) is not getattr(result, "_previousTestClass", None)
    _as_shared_case(type(test) if changes else None, "setUpClass", real, suite, test, result)


def _tear_down_class(real: Any, suite: object, test: object, result: Any) -> None:
    previous = getattr(result, "_previousTestClass", None)
    _as_shared_case(None if type(test) is previous else previous, "tearDownClass", real, suite, test, result)


def _change_module(real: Any, suite: Any, test: object, result: Any) -> None:
    """The real one begins by tearing down the last module, which is done first here so that it is a case apart."""
    name = type(test).__module__
    if cases.current is not None or name == suite._get_previous_module(result):
        real(suite, test, result)
        return
    suite._handleModuleTearDown(result)
    suite._handleModuleTearDown = lambda _result: None
    try:
        _as_shared_case(sys.modules.get(name), "setUpModule", real, suite, test, result)
    finally:
        del suite._handleModuleTearDown


def _tear_down_module(real: Any, suite: Any, result: Any) -> None:
    _as_shared_case(sys.modules.get(suite._get_previous_module(result)), "tearDownModule", real, suite, result)


def patch_case(module: Any) -> None:
    hooks.around(module.TestCase, "run", _run)


def patch_suite(module: Any) -> None:
    hooks.around(module.TestSuite, "_handleClassSetUp", _set_up_class)
    hooks.around(module.TestSuite, "_handleModuleFixture", _change_module)
    hooks.around(module.TestSuite, "_tearDownPreviousClass", _tear_down_class)
    hooks.around(module.TestSuite, "_handleModuleTearDown", _tear_down_module)
