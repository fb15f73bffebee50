"""Calls on unittest.mock's objects, in one order across all of them.

A mock goes by its own name, or `mock`. Those that would share a name are numbered in the order of their making, which
the test decides, so the names hold whatever order the code under test uses them in.
"""

from __future__ import annotations

import sys

from . import TYPE_CHECKING, calls, cases, channel, hooks, sites
from .classes import Function, Module, dict_of, lookup

if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_LABEL, _ORIGINAL = "_unmoved_label", "_unmoved_original"
# Printing, comparing or testing a mock is no use of the collaborator.
_INCIDENTAL = ("__bool__", "__eq__", "__fspath__", "__hash__", "__ne__", "__repr__", "__sizeof__", "__str__")

_made_in_case: dict[str, int] = {}
# By the file that made them, so that a new file of tests renames nothing.
_made_outside: dict[tuple[str, str], int] = {}
cases.on_start.append(_made_in_case.clear)


def _label(name: str) -> str:
    if cases.current is None or cases.shared:
        key = (sites.current().rpartition(",")[0], name)
        number = _made_outside[key] = _made_outside.get(key, 0) + 1
        # It outlives its case, and must not be taken for one of a test's own.
        name = f"shared {name}"
    else:
        number = _made_in_case[name] = _made_in_case.get(name, 0) + 1
    return name if number == 1 else f"{name}#{number}"


def name_of(mock: object) -> str:
    fields = dict_of(mock) or {}
    parent = fields.get("_mock_new_parent")
    if parent is None:
        return str(fields.get(_LABEL) or fields.get("_mock_name") or "mock")
    step = fields["_mock_new_name"]
    return name_of(parent) + (step if step == "()" else f".{step}")


def _original(mock: object) -> tuple[Any, bool]:
    """What the mock stands for, if that is known, and whether its callers leave out `self`."""
    fields = dict_of(mock) or {}
    parent = fields.get("_mock_new_parent")
    owner = None if parent is None else _original(parent)[0]
    if owner is None:
        return fields.get(_ORIGINAL) or (None, False)
    step = fields["_mock_new_name"]
    if type(owner) is Module:
        return vars(owner).get(step), False
    if step == "()":
        return (owner, True) if issubclass(type(owner), type) else (None, False)
    return lookup(owner if issubclass(type(owner), type) else type(owner), step), True


def _report(mock: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if cases.current is not None and vars(mock).get("_mock_new_name") not in _INCIDENTAL:
        original, bound = _original(mock)
        calls.report(name_of(mock), *calls.positioned(original, args, kwargs, int(bound)))


def _on_call(real: Any, mock: Any, /, *args: Any, **kwargs: Any) -> None:
    if "_mock_await_count" not in vars(mock):
        _report(mock, args, kwargs)
    real(mock, *args, **kwargs)


def _on_async_call(real: Any, mock: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Like the coroutine that it stands for, it has done nothing until it is awaited."""

    async def awaited() -> Any:
        _report(mock, args, kwargs)
        return await real(mock, *args, **kwargs)

    awaited.__qualname__ = real.__qualname__
    return awaited()


def _is_under_test(frame: FrameType | None) -> bool:
    if frame is None or not sites.of(frame):
        return False
    file = frame.f_code.co_filename.rpartition("/")[2]
    return not file.startswith(("test", "conftest")) and not file.endswith(("_test.py", "_tests.py"))


def _on_assigned(real: Any, mock: Any, name: str, value: object) -> Any:
    """What a test assigns is the mock's set-up, and no event."""
    if cases.current is not None and not name.startswith("_") and name not in ("return_value", "side_effect"):
        caller: FrameType | None = sys._getframe()
        while caller and hooks.is_ours(caller):
            caller = caller.f_back
        if _is_under_test(caller):
            calls.report(f"{name_of(mock)}.__setattr__", [name, value], {})
    return real(mock, name, value)


def _on_made(real: Any, mock: Any, /, *args: Any, **kwargs: Any) -> None:
    real(mock, *args, **kwargs)
    fields = vars(mock)
    if fields["_mock_new_parent"] is None and fields["_mock_parent"] is None:
        fields[_LABEL] = _label(str(fields["_mock_name"] or "mock"))


def _on_spec(real: Any, mock: Any, spec: object, /, *args: Any, **kwargs: Any) -> None:
    real(mock, spec, *args, **kwargs)
    if spec is not None and type(spec) not in (list, tuple):
        vars(mock)[_ORIGINAL] = (spec, False)


def _on_printed(real: Any, mock: object) -> Any:
    channel.alias(f"id='{id(mock)}'", "id='<id>'")
    return real(mock)


def patch(module: Any) -> None:
    def on_patched(real: Any, patcher: Any) -> Any:
        new = real(patcher)
        # A function that autospec makes is bound like the one it replaces, so its mock gets `self` too.
        made = vars(new).get("mock") if type(new) is Function else new
        if (
            issubclass(type(made), module.NonCallableMock)
            and getattr(patcher, "temp_original", module.DEFAULT) is not module.DEFAULT
        ):
            unbound = made is new and issubclass(type(patcher.target), type)
            vars(made)[_ORIGINAL] = (patcher.temp_original, unbound)
        return new

    def on_autospec(real: Any, spec: object, /, *args: Any, **kwargs: Any) -> Any:
        new = real(spec, *args, **kwargs)
        made = vars(new).get("mock") if type(new) is Function else new
        if issubclass(type(made), module.NonCallableMock):
            vars(made).setdefault(_ORIGINAL, (spec, False))
        return new

    hooks.around(module.CallableMixin, "_increment_mock_call", _on_call)
    hooks.around(module.NonCallableMock, "__init__", _on_made)
    hooks.around(module.NonCallableMock, "_mock_add_spec", _on_spec)
    hooks.around(module.NonCallableMock, "__repr__", _on_printed)
    hooks.around(module.NonCallableMock, "__setattr__", _on_assigned)
    hooks.around(module.AsyncMockMixin, "_execute_mock_call", _on_async_call)
    hooks.around(module._patch, "__enter__", on_patched)
    hooks.around(module, "create_autospec", on_autospec)
