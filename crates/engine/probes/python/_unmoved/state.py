"""Finds what a case's call leaves changed: its arguments, its receiver, and module and class variables."""

from __future__ import annotations

import os
import sys

from . import TYPE_CHECKING, following, hooks, sites, values
from .classes import Function, Module, is_the_projects, lookup, members_of, name_of

if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Iterator


def project_scopes() -> list[dict[str, Any]]:
    scopes = (vars(module) for module in list(sys.modules.values()) if type(module) is Module)
    return [scope for scope in scopes if sites.project_file(scope.get("__file__") or "<>")]


def _is_data(name: str, value: object) -> bool:
    kind = type(value)
    is_code = kind is Function or issubclass(kind, (Module, type, hooks.StandIn)) or lookup(kind, "__get__")
    return not is_code and not (name.startswith("__") and name.endswith("__"))


def _variables(scope: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in list(scope.items()):
        if _is_data(name, value):
            yield name, value
        elif issubclass(type(value), type) and is_the_projects(value) and not lookup(value, "_member_map_"):
            for member, held in list(members_of(value).items()):
                if _is_data(member, held):
                    yield f"{name_of(value)}.{member}", held


class Snapshot:
    def __init__(self, passed: dict[str, object], scopes: list[dict[str, Any]], own_names: set[str]) -> None:
        """`own_names` are the case's variables, which need no event of their own where they are passed."""
        self._passed = [(name, value, values.copy(value)) for name, value in passed.items()]
        self._own_names = own_names
        self._scopes = [(scope, self._copy(scope)) for scope in scopes]
        self._environment = dict(os.environ)
        sites.before_exec.append(self._on_exec)

    def _copy(self, scope: dict[str, Any]) -> dict[str, str]:
        return {
            name: values.copy(value)
            for name, value in _variables(scope)
            if name not in self._own_names or not any(value is passed for _, passed, _ in self._passed)
        }

    def _on_exec(self, code: CodeType) -> None:
        """A module that the call imports counts from how its import leaves it, as if it had been imported before."""
        if getattr(code, "co_name", "") == "<module>" and sites.project_file(code.co_filename):
            following.follow(code, self._on_step)

    def _on_step(self, scope: dict[str, Any], finished: bool) -> None:
        if finished:
            self._scopes.append((scope, self._copy(scope)))

    def changes(self) -> list[tuple[str, str]]:
        changes = [(name, after) for name, value, before in self._passed if (after := values.copy(value)) != before]
        # A set, since a variable that several modules import is still one variable.
        variables: set[tuple[str, str]] = set()
        for scope, earlier in self._scopes:
            now = self._copy(scope)
            variables.update((name, text) for name, text in now.items() if text != earlier.get(name))
            variables.update((name, '{"$":"undefined"}') for name in earlier if name not in now)
        environment = dict(os.environ)
        for name in {*environment, *self._environment}:
            if environment.get(name) != self._environment.get(name):
                variables.add((f"os.environ[{name}]", values.copy(environment.get(name))))
        return changes + sorted(variables)
