"""Puts a stub or a watch in place.

A function of the project's is changed in place, so that every reference to it is covered, however and whenever it was
taken. Anything else is replaced where it is named, so that a library's own use of it stays out of the ledger.
"""

from __future__ import annotations

from . import TYPE_CHECKING, calls, cases, channel, errors, hooks, sites, spies
from .classes import Function, Method, Module, dict_of, lookup

if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    # The object or the globals that hold it, its name there, and what is stored under that name.
    Found = tuple[Any, str, Any]

_COROUTINE = 0x80
_Generator = type(_ for _ in ())
_TRAMPOLINE = """
def enclosing({cells}):
    {prefix}def trampoline(*args, __unmoved__, **kwargs):
        if False:
            [{cells}]
        try:
            return {wait}__unmoved__[0](*args, **kwargs)
        except BaseException as error:
            __unmoved__[1](error)
            raise
    return trampoline
"""

# The scope of a call scenario's source, in which a stub's expression may also find its names.
source_scope: dict[str, Any] = {}


def find(scope: dict[str, Any], dotted: str) -> Found | None:
    first, *rest = dotted.split(".")
    owner: Any = scope
    name, member = first, scope.get(first)
    for name in rest:
        owner = member
        if issubclass(type(owner), type):
            member = lookup(owner, name)
        else:
            member = (dict_of(owner) or {}).get(name)
            if member is None and type(owner) is not Module and callable(lookup(type(owner), name)):
                member = getattr(owner, name)
    return (owner, name, member) if callable(_inner(member)) else None


def _inner(member: Any) -> Any:
    if type(member) is staticmethod or type(member) is classmethod:
        return member.__func__
    return member.fget if type(member) is property else member


def _redirect(function: Any, handler: Callable[..., Any]) -> Any:
    """Makes `function` call `handler`, and returns a copy that does what it did."""
    code = function.__code__
    real = Function(code, function.__globals__, function.__name__, function.__defaults__, function.__closure__)
    real.__kwdefaults__, real.__qualname__ = function.__kwdefaults__, function.__qualname__
    real.__annotations__ = function.__annotations__
    vars(real).update(vars(function))
    # New code must have as many free variables as the old.
    cells = [f"cell{index}" for index in range(len(code.co_freevars))]
    prefix, wait = ("async ", "await ") if code.co_flags & _COROUTINE else ("", "")
    made: dict[str, Any] = {}
    exec(compile(_TRAMPOLINE.format(cells=",".join(cells), prefix=prefix, wait=wait), __file__, "exec"), made)
    function.__code__ = made["enclosing"](*cells).__code__
    function.__kwdefaults__ = {"__unmoved__": (handler, hooks.hide)}
    function.__wrapped__ = real
    return real


class Interception:
    def __init__(
        self, name: str, reply: str | None, fail: Callable[[str], None], scope: dict[str, Any], found: Found
    ) -> None:
        self.active = True
        self._name, self._reply, self._fail, self._scope = name, reply, fail, scope
        self._series: spies.Series | None = None
        cases.on_start.append(lambda: setattr(self, "_series", None))
        owner, attribute, self._installed = found
        member = self._installed
        if reply is None and issubclass(type(member), type) and type(lookup(member, "__init__")) is Function:
            owner, attribute, member = member, "__init__", lookup(member, "__init__")
        self._real = _inner(member)
        binds = type(member) is not staticmethod and lookup(type(member), "__get__") is not None
        self._receivers = int(issubclass(type(owner), type) and binds)
        code = self._real.__code__ if type(self._real) is Function else None
        self._is_async = bool(getattr(getattr(self._real, "__code__", None), "co_flags", 0) & _COROUTINE)
        if code and sites.project_file(code.co_filename):
            self._real = _redirect(self._real, self._call)
        else:
            replacement = self._replace(owner, attribute, member)
            self._installed = replacement if member is self._installed else self._installed

    def _replace(self, owner: Any, attribute: str, member: Any) -> Any:
        holder = type("Holder", (), {})()
        setattr(holder, attribute, self._real)
        kind: Any = hooks.stand_in(holder, attribute, staticmethod(hooks.unseen(self._call)))
        replacement = getattr(holder, attribute)
        if type(member) in (staticmethod, classmethod, property):
            replacement = type(member)(replacement)
        elif self._receivers:
            kind.__get__ = lambda this, instance, _=None: this if instance is None else Method(this, instance)
        if type(owner) is dict:
            owner[attribute] = replacement
        else:
            try:
                setattr(owner, attribute, replacement)
            except (AttributeError, TypeError) as error:
                self._fail(f"it cannot be replaced: {error}")
        return replacement

    def covers(self, found: Found) -> bool:
        return found[2] is self._installed

    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        if not self.active:
            return self._real(*args, **kwargs)
        calls.report(self._name, *calls.positioned(self._real, args[self._receivers :], kwargs, self._receivers))
        if self._reply is not None:
            return self._stub_later() if self._is_async else self._stub()
        site = sites.current()
        try:
            result = self._real(*args, **kwargs)
        except BaseException as error:
            self._report_error(error)
            raise
        if type(result).__name__ == "coroutine":
            return self._watch_coroutine(result, site)
        if type(result) is _Generator:
            return self._watch_generator(result, site)
        calls.report_result(self._name, result, site)
        return result

    def _stub(self) -> Any:
        if self._series is not None:
            return spies.give(self._series)
        try:
            reply = eval(str(self._reply).strip(), {**spies.HELPERS, **source_scope, **self._scope})
        except Exception as error:
            self._fail(f"its expression fails: {errors.cause(error)}")
            raise
        if type(reply) is spies.Series:
            self._series = reply
        return spies.give(reply)

    async def _stub_later(self) -> Any:
        return self._stub()

    def _report_error(self, error: BaseException) -> None:
        channel.event("raise", self._name, errors.describe(error), errors.site_of(error))

    async def _watch_coroutine(self, coroutine: Any, site: str) -> Any:
        try:
            result = await coroutine
        except BaseException as error:
            self._report_error(error)
            hooks.hide(error)
            raise
        calls.report_result(self._name, result, site)
        return result

    def _watch_generator(self, generator: Any, site: str) -> Generator[Any, Any, Any]:
        resume, argument = generator.send, None
        while True:
            try:
                item = resume(argument)
            except StopIteration as stop:
                calls.report_result(self._name, stop.value, site)
                return stop.value
            except BaseException as error:
                if type(error) is not GeneratorExit:
                    self._report_error(error)
                hooks.hide(error)
                raise
            calls.report_result(self._name, item, site, "yield")
            try:
                resume, argument = generator.send, (yield item)
            except BaseException as thrown:
                resume, argument = generator.throw, thrown
