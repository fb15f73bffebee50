"""Finds the functions that `stub` and `watch` name, as soon as their module defines them."""

from __future__ import annotations

import os

from . import TYPE_CHECKING, channel, following, interception, sites

if TYPE_CHECKING:
    from types import CodeType
    from typing import Any


class _Collaborator:
    def __init__(self, key: str, reply: str | None) -> None:
        self.key, self.reply = key, reply
        file, _, self.name = key.rpartition(":")
        self.file_name = os.path.basename(file)
        self.path = os.path.realpath(os.path.join(channel.REQUEST["project"], file))
        self.is_attached = False
        self._interception: interception.Interception | None = None

    def fail(self, why: str) -> None:
        channel.say("error", f"{'watch' if self.reply is None else 'stub'} {self.key}: {why}")

    def _attach(self) -> None:
        if not self.is_attached:
            self.is_attached = True
            channel.say("attached", self.key)

    def check(self) -> None:
        """A file that this run never loads is no mistake if it has the name: its calls are simply not there."""
        try:
            if self.reply is not None:
                compile(self.reply.strip(), "<stub>", "eval")
            with open(self.path, "rb") as file:
                source = file.read().decode("utf-8", "replace")
        except SyntaxError as error:
            self.fail(f"its expression does not parse: {error.msg}")
        except OSError:
            pass  # `setup` may be about to make it.
        else:
            *owners, function = self.name.split(".")
            if f"def {function}(" in source and all(f"class {owner}" in source for owner in owners):
                self._attach()

    def on_step(self, scope: dict[str, Any], finished: bool) -> None:
        found = interception.find(scope, self.name)
        if found is None:
            if finished:
                self.fail(f"the file has no function {self.name}")
        elif self._interception is None or not self._interception.covers(found):
            # As in `f = retry(f)`: what the name means in the end is what counts.
            if self._interception is not None:
                self._interception.active = False
            self._interception = interception.Interception(self.name, self.reply, self.fail, scope, found)
            self._attach()
        if finished:
            # If the module runs again, these functions stay in use beside the new ones.
            self._interception = None


_all: list[_Collaborator] = []


def unattached_files() -> set[str]:
    return {each.path for each in _all if not each.is_attached and os.path.isfile(each.path)}


def install() -> None:
    named = {**dict.fromkeys(channel.REQUEST["watch"]), **channel.REQUEST["stub"]}
    _all[:] = [_Collaborator(key, reply) for key, reply in named.items() if key.rpartition(":")[0].endswith(".py")]
    realpath = os.path.realpath

    def on_exec(code: CodeType) -> None:
        if getattr(code, "co_name", "") == "<module>":
            for collaborator in _all:
                same_name = code.co_filename.rpartition("/")[2] == collaborator.file_name
                if same_name and realpath(code.co_filename) == collaborator.path:
                    following.follow(code, collaborator.on_step)

    for collaborator in _all:
        collaborator.check()
    sites.before_exec.append(on_exec)
