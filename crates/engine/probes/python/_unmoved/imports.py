"""Patches a module right after the program has imported it."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING, channel, reads, sites

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_patches: dict[str, list[str]] = {}


def when_imported(name: str, patch: str) -> None:
    """`patch` is `part.function`; that part of the probe is compiled only if the module is ever imported."""
    _patches.setdefault(name, []).append(patch)
    if name in sys.modules:
        _apply(patch, sys.modules[name])


def _apply(patch: str, module: ModuleType) -> None:
    if sites.project_file(getattr(module, "__file__", None) or "<>"):
        return
    part, function = patch.split(".")
    try:
        getattr(getattr(__import__(__package__, fromlist=[part]), part), function)(module)
    except (AttributeError, ImportError) as error:
        channel.say("note", f"this version of {module.__name__} is not fully observed: {error}")


class _PatchingLoader:
    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        for patch in _patches[self._spec.name]:
            _apply(patch, module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name == "_time_machine":
            reads.restore_clocks()
        if name not in _patches:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _PatchingLoader(spec)  # type: ignore[assignment]
                return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder())
