"""Follows a module's top-level code as it runs, whether it is imported, run as a script or loaded by hand."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING

if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable

    Listener = Callable[[dict[str, Any], bool], None]

_starting: list[tuple[CodeType, Listener]] = []


def follow(code: CodeType, listener: Listener) -> None:
    """Gives `listener` the globals before each line, and once more with True if the module runs to its end."""
    if not _starting:
        sys.settrace(_Follower(sys.gettrace()).on_call)
    _starting.append((code, listener))


class _Follower:
    def __init__(self, previous: Any) -> None:
        self._previous = previous
        self._listeners: list[Listener] = []
        self._failing = False

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if self._listeners or not _starting or frame.f_code is not _starting[0][0]:
            return None
        self._listeners = [listener for _, listener in _starting]
        _starting.clear()
        return self._on_step

    def _on_step(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "return":
            sys.settrace(self._previous)
        else:
            self._failing = event == "exception"
        for listener in self._listeners:
            listener(frame.f_globals, event == "return" and not self._failing)
        return self._on_step
