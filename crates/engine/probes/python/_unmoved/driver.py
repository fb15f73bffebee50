"""Loads a call scenario's source once, and runs each case in a fork."""

from __future__ import annotations

import _io
import _signal  # type: ignore[import-not-found]
import gc
import os
import sys
from os import _exit, waitpid

from . import TYPE_CHECKING, awaiting, cases, channel, errors, loading, randomness, state
from .snippet import Snippet

if TYPE_CHECKING:
    from typing import Any, NoReturn

# How a child says that its case ran to the end. Any other status is the program's own.
_FINISHED = 211


def _refuse(why: str) -> NoReturn:
    channel.say("error", why)
    _exit(2)


def _parse(case: dict[str, str]) -> Snippet:
    try:
        return Snippet(case["name"], case["code"])
    except (SyntaxError, ValueError) as error:
        _refuse(f"case {case['name']} does not parse: {error}")


def _import(source: str) -> dict[str, Any]:
    project = channel.REQUEST["project"]
    if not os.path.isfile(os.path.join(project, source)):
        _refuse(f"the source {source} does not exist")
    try:
        return loading.load(project, source)
    except BaseException as error:
        _refuse(f"{source} cannot be imported: {errors.cause(error)}")


def _load() -> dict[str, Any]:
    sys.argv[:] = [channel.REQUEST["source"]]
    scope = _import(channel.REQUEST["source"])
    if channel.REQUEST["stub"] or channel.REQUEST["watch"]:
        from . import collaborators, interception

        interception.source_scope = scope
        # A function may have moved, and left behind a re-export that nothing imports any more.
        for file in sorted(collaborators.unattached_files()):
            _import(os.path.relpath(file, channel.REQUEST["project"]))
    return scope


def _open_files() -> list[Any]:
    """Only those made since `gc.freeze`, which also keeps the search short."""
    files = (_io.TextIOWrapper, _io.BufferedWriter, _io.BufferedRandom)
    return [value for value in gc.get_objects() if issubclass(type(value), files)]


def _flush(files: list[Any]) -> None:
    for file in files:
        try:  # noqa: SIM105
            file.flush()
        except (OSError, ValueError):
            pass


def _positions() -> dict[int, int]:
    """Of the open files, which a fork shares with its parent."""
    positions = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor not in (1, 2) and os.path.isfile(f"/proc/self/fd/{descriptor}"):
            positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return positions


def _run(snippet: Snippet, scope: dict[str, Any], scopes: list[dict[str, Any]], files: list[Any]) -> None:
    cases.enter(snippet.name, isolated=True)
    process = os.getpid()
    status = snippet.run(scope, scopes)
    # What the interpreter would do on its way out, without the cost of taking every module apart.
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    _flush(files + _open_files())
    if os.getpid() != process:
        _exit(status or 0)
    if status is not None:
        channel.event("exit", "command", f'{{"status":{status}}}')


def _report_end(status: int) -> None:
    if os.WIFSIGNALED(status):
        names = (name for name, number in sorted(vars(_signal).items()) if number == os.WTERMSIG(status))
        name = next((name for name in names if name.startswith("SIG") and "_" not in name), os.WTERMSIG(status))
        channel.event("exit", "command", f'{{"signal":"{name}"}}')
    elif os.WEXITSTATUS(status) != _FINISHED:
        channel.event("exit", "command", f'{{"status":{os.WEXITSTATUS(status)}}}')


def main() -> NoReturn:
    first = int(os.environ.pop("UNMOVED_FIRST_CASE", "0"))
    snippets = [_parse(case) for case in channel.REQUEST["cases"][first:]]
    awaiting.install()
    cases.prepare()
    scope = _load()
    scopes, files = state.project_scopes(), _open_files()
    _flush(files)
    positions = _positions()
    # A fork would lose the threads that loading started. The tracer starts the driver again for the next case.
    threaded = len(sys._current_frames()) > 1
    gc.freeze()
    for snippet in snippets[:1] if threaded else snippets:
        if threaded:
            _run(snippet, scope, scopes, files)
        elif child := randomness.fork():
            _report_end(waitpid(child, 0)[1])
        else:
            _run(snippet, scope, scopes, files)
            _exit(_FINISHED)
        channel.send('{"case":null}')
        for descriptor, position in positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)
    _exit(0)
