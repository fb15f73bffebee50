"""Runs one case's code in the source's scope, and reports how its last call ends."""

from __future__ import annotations

import _ast
import builtins
import sys

from . import TYPE_CHECKING, awaiting, calls, channel, errors, hooks, sites, spies, state
from .classes import Method, Module, lookup, module_of

if TYPE_CHECKING:
    from typing import Any, Callable

_FILE = "<case>"
_DEFER = "__unmoved_defer__"
_RESULT = "__unmoved_result__"
_COROUTINE = 0x80
_MOST_ITEMS = 10_000


class _Deferred:
    """The case's last call, with everything evaluated but the call itself."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> _Deferred:
        self.args, self.kwargs = args, kwargs
        return self

    def passed(self) -> dict[str, object]:
        args, kwargs = calls.positioned(self.function, self.args, self.kwargs)
        given = {id(value) for value in (*self.args, *self.kwargs.values())}
        named = [*enumerate(args, 1), *kwargs.items()]
        passed = {f"argument {name}": value for name, value in named if id(value) in given}
        bound = type(self.function) in (Method, type(len))
        receiver = self.function.__self__ if bound else self.function
        return passed if issubclass(type(receiver), (type, Module)) else {**passed, "receiver": receiver}


def _is_iterator(value: object) -> bool:
    return lookup(type(value), "__next__") is not None and module_of(type(value)) not in ("_io", "tempfile")


def _in_event_loop(coroutine: Any) -> None:
    import asyncio

    # Objects that were made before now may be tied to the default loop.
    loop = getattr(getattr(asyncio.get_event_loop_policy(), "_local", None), "_loop", None)
    if loop is None or loop.is_closed():
        asyncio.run(coroutine)
    else:
        loop.run_until_complete(coroutine)


class Snippet:
    def __init__(self, name: str, text: str) -> None:
        """Raises SyntaxError."""
        self.name = name
        lines = text.strip("\n").split("\n")
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        text = "\n".join(line[len(indent) :] if line.startswith(indent) else line for line in lines)
        flags = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        tree: Any = compile(text, _FILE, "exec", flags | _ast.PyCF_ONLY_AST, dont_inherit=True)
        if not tree.body or not isinstance(tree.body[-1], _ast.Expr):
            raise SyntaxError("it must end in a call")
        last = tree.body[-1].value
        last = last.value if isinstance(last, _ast.Await) else last
        if isinstance(last, _ast.Call):
            last.func = awaiting.call_of(_DEFER, last.func)
        tree.body[-1].value = awaiting.call_of(_RESULT, last)
        self._code = compile(awaiting.rewrite(tree) if "await" in text else tree, _FILE, "exec", flags, True)
        self._snapshot: state.Snapshot | None = None
        self._site = "null"
        self._outcome: list[Any] = []

    def run(self, scope: dict[str, Any], scopes: list[dict[str, Any]]) -> int | None:
        """Gives the status, if the case exits."""
        vars(builtins).update({**spies.HELPERS, _DEFER: _Deferred, _RESULT: self._outcome.append})
        names, modules = set(scope), len(sys.modules)

        def call() -> Any:
            last = self._outcome.pop()
            if type(last) is not _Deferred:
                return last
            self._site = sites.of_function(last.function)
            loaded = scopes if len(sys.modules) == modules else state.project_scopes()
            self._snapshot = state.Snapshot(last.passed(), loaded, set(scope) - names)
            return last.function(*last.args, **last.kwargs)

        status, failure = None, None
        try:
            preparing = eval(self._code, scope)
            if self._code.co_flags & _COROUTINE:
                _in_event_loop(self._prepare_and_settle(preparing, call))
            else:
                result = call()
                if awaiting.is_awaitable(result) or lookup(type(result), "__anext__"):
                    _in_event_loop(self._settle(result))
                else:
                    self._drain(result)
        except SystemExit as leaving:
            status = _status_of(leaving)
        except BaseException as error:
            failure = error
        changes = self._snapshot.changes() if self._snapshot else []
        if failure is not None:
            self._report_error(failure)
        for name, text in changes:
            channel.event("state", name, f'{{"value":{text}}}', self._site)
        return status

    async def _prepare_and_settle(self, preparing: Any, call: Callable[[], Any]) -> None:
        await preparing
        await self._settle(call())

    async def _settle(self, result: Any) -> None:
        if awaiting.is_awaitable(result):
            result = await result
        if lookup(type(result), "__anext__") is None:
            self._drain(result)
            return
        for _ in range(_MOST_ITEMS):
            try:
                calls.report_result("case", await result.__anext__(), self._site, "yield")
            except StopAsyncIteration:
                calls.report_result("case", None, self._site)
                return
        self._note_endless()

    def _drain(self, result: Any) -> None:
        if not _is_iterator(result):
            calls.report_result("case", result, self._site)
            return
        for _ in range(_MOST_ITEMS):
            try:
                calls.report_result("case", next(result), self._site, "yield")
            except StopIteration as stop:
                calls.report_result("case", stop.value, self._site)
                return
        self._note_endless()

    def _note_endless(self) -> None:
        channel.say("note", f"case {self.name}: only the first {_MOST_ITEMS} items of its result are recorded")

    def _report_error(self, error: BaseException) -> None:
        if _is_the_cases_mistake(error):
            channel.say("error", f"case {self.name}: {errors.cause(error)}")
            return
        # The case is over and its state has been copied, so the error's own `__str__` can spoil nothing.
        message = None if errors.prints_itself(error) else _own_words(error)
        channel.event("raise", "case", errors.describe(error, message), errors.site_of(error))


def _own_words(error: BaseException) -> str | None:
    with channel.Explained():
        try:
            return str(error)
        except Exception:
            return None


def _is_the_cases_mistake(error: BaseException) -> bool:
    step, file = error.__traceback__, ""
    while step is not None:
        file = file if hooks.is_ours(step.tb_frame) else step.tb_frame.f_code.co_filename
        step = step.tb_next
    if isinstance(error, spies.BadHelperCall):
        return True
    if file != _FILE or any(error is scripted for scripted in errors.scripted):
        return False
    # A result that has become None is the code's doing.
    return isinstance(error, (NameError, ImportError, AttributeError)) and "'NoneType'" not in str(error)


def _status_of(leaving: SystemExit) -> int:
    if leaving.code is None or isinstance(leaving.code, int):
        return (leaving.code or 0) & 0xFF
    print(leaving.code, file=sys.stderr)
    return 1
