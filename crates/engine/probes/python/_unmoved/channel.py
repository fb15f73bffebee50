"""The request, and messages to the tracer. Messages are built as JSON text, so that `json` need not be imported."""

from __future__ import annotations

import posix  # Tests replace the functions of `os`, wherever they have been imported.
from os import path

from . import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

PROBE_FOLDER = path.dirname(path.dirname(__file__))
_RUN_FOLDER = path.dirname(PROBE_FOLDER)
# Far from the numbers that the program's own files get.
_HIGH_DESCRIPTOR = 1019
_ESCAPES = {**{code: f"\\u{code:04x}" for code in range(32)}, 34: '\\"', 92: "\\\\"}

with open(_RUN_FOLDER + "/request.json", "rb") as _file:
    # The JSON that unmoved writes is also a Python literal.
    REQUEST: dict[str, Any] = eval(_file.read(), {"null": None, "true": True, "false": False})


def _open() -> int:
    low = posix.open(_RUN_FOLDER + "/channel", posix.O_WRONLY | posix.O_APPEND)
    try:
        posix.dup2(low, _HIGH_DESCRIPTOR, inheritable=False)
    except OSError:
        return low
    posix.close(low)
    return _HIGH_DESCRIPTOR


_descriptor = _open()


def send(message: str) -> None:
    global _descriptor
    data = (message + "\n").encode("utf-8", "replace")
    try:
        written = posix.write(_descriptor, data)
    except OSError:  # A daemon closes every descriptor.
        _descriptor, written = _open(), 0
    while written < len(data):
        written += posix.write(_descriptor, data[written:])


def quote(text: str) -> str:
    if text.isprintable() and '"' not in text and "\\" not in text:
        return '"' + text + '"'
    return '"' + text.translate(_ESCAPES) + '"'


def say(key: str, text: str) -> None:
    send(f'{{"{key}":{quote(text)}}}')


def alias(text: str, placeholder: str) -> None:
    send(f'{{"alias":{quote(text)},"as":{quote(placeholder)}}}')


def event(kind: str, target: str, payload: str, site: str = "null") -> None:
    send(f'{{"event":"{kind}","target":{quote(target)},"payload":{payload},"site":{site}}}')


def explain(on: bool) -> None:
    send('{"explains":true}' if on else '{"explains":false}')


class Explained:
    """Output and file changes inside `with Explained():` are no events."""

    def __enter__(self) -> None:
        explain(True)

    def __exit__(self, *_: object) -> None:
        explain(False)
