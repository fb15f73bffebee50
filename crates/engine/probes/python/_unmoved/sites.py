"""Finds the line of the project's code that is running, and tells the tracer before each effect."""

from __future__ import annotations

import os
import sys

from . import TYPE_CHECKING, channel, hooks

if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable

_PROJECT = channel.REQUEST["project"].rstrip("/") + "/"
_TOOLCHAIN_FOLDERS = frozenset(channel.REQUEST["toolchain_folders"])
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_OS_EFFECTS = "chmod chown exec fork link mkdir posix_spawn remove removexattr rename rmdir setxattr symlink system"

# Each file name that code has had, with its absolute path as JSON if it is the project's, and otherwise "".
_files: dict[str, str] = {}
_announced = "null"
# Each is told of the code that is about to be executed, a module's included.
before_exec: list[Callable[[CodeType], None]] = []


def project_file(name: str) -> str:
    known = _files.get(name)
    if known is None:
        path = "" if name.startswith("<") else absolute(name)
        inside = path.startswith(_PROJECT) and not path.startswith(_STANDARD_LIBRARY)
        ours = inside and _TOOLCHAIN_FOLDERS.isdisjoint(path[len(_PROJECT) :].split("/"))
        known = _files[name] = channel.quote(path) if ours else ""
    return known


def absolute(name: str, getcwd: Callable[[], str] = os.getcwd, tidy: Callable[[str], str] = os.path.normpath) -> str:
    """Holds on to the real functions, which a test may have replaced with mocks."""
    try:
        return tidy(name if name.startswith("/") else getcwd() + "/" + name)
    except OSError:
        return name


def of(frame: FrameType | None) -> str:
    """The frame's site as JSON, or "" if its code is not the project's."""
    if frame is None:
        return ""
    file = project_file(frame.f_code.co_filename)
    return file and f"[{file},{frame.f_lineno or 0}]"


def of_function(function: Any) -> str:
    """Where it is defined."""
    function = function.__func__ if type(function) is type(current.__get__(0)) else function
    while type(function) is type(current) and "__wrapped__" in vars(function):
        function = vars(function)["__wrapped__"]
    file = type(function) is type(current) and project_file(function.__code__.co_filename)
    return f"[{file},{function.__code__.co_firstlineno}]" if file else "null"


def current() -> str:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        site = of(frame)
        if site:
            return site
        frame = frame.f_back
    return "null"


def forget() -> None:
    """As the tracer does when a case begins or ends."""
    global _announced
    _announced = "null"


def announce(*_: object) -> None:
    global _announced
    site = current()
    if site != _announced:
        _announced = site
        channel.send(f'{{"site":{site}}}')


def _on_open(path: object, _mode: object, flags: int) -> None:
    global _announced
    if flags & _WRITING and type(path) is not int:
        name = str(path) if type(path).__module__.startswith("pathlib") else path
        if type(name) is not str:
            announce()
        elif not name.startswith("/run/unmoved/"):
            _announced = current()
            channel.send(f'{{"site":{_announced},"path":{channel.quote(absolute(name))}}}')


def _on_exec(code: CodeType) -> None:
    # A script's name may be relative to a folder that it is about to leave.
    project_file(getattr(code, "co_filename", "<>"))
    for listener in before_exec:
        listener(code)


def _on_uncaught(_hook: object, _kind: object, error: BaseException, _traceback: object) -> None:
    hooks.hide(error)


def install() -> None:
    handlers: dict[str, Callable[..., None]] = {f"os.{name}": announce for name in _OS_EFFECTS.split()}
    handlers.update(dict.fromkeys(["os.truncate", "os.utime", "subprocess.Popen", "syslog.syslog"], announce))
    handlers.update({"open": _on_open, "exec": _on_exec, "sys.excepthook": _on_uncaught})

    def audit(name: str, arguments: tuple[Any, ...]) -> None:
        if name in handlers:
            handlers[name](*arguments)

    sys.addaudithook(audit)
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:
            hooks.notice(stream.buffer, "write", lambda _: announce())
