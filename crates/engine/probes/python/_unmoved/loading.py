"""Imports a call scenario's source under the name that the rest of its project knows it by."""

from __future__ import annotations

import os
import sys

from . import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any


def _root_of(path: str, project: str) -> str:
    """The folder above the outermost package. Without an `__init__.py`, folders are namespace packages."""
    folders = [os.path.dirname(path)]
    while folders[-1] not in (project, "/"):
        folders.append(os.path.dirname(folders[-1]))
    below_src = next((index for index, folder in enumerate(folders) if os.path.basename(folder) == "src"), None)
    packages = [folder for folder in folders if os.path.isfile(folder + "/__init__.py")]
    if below_src is not None and folders[below_src] not in packages:
        return folders[below_src]
    return os.path.dirname(packages[-1]) if packages else project


def load(project: str, source: str) -> dict[str, Any]:
    """Gives the module's globals."""
    path = os.path.normpath(os.path.join(project, source))
    root = _root_of(path, project)
    folders = dict.fromkeys([root, project, project + "/src"])
    sys.path[:] = [*filter(os.path.isdir, folders), *(entry for entry in sys.path if entry not in folders)]
    # For a script that imports its neighbours by their bare names.
    sys.path.append(os.path.dirname(path))
    parts = os.path.relpath(path, root)[: -len(".py")].split("/")
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    if _is_importable(parts, root):
        __import__(name)
        return vars(sys.modules[name])
    module = sys.modules["__source__"] = type(sys)("__source__")
    module.__file__ = path
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader(module.__name__, path)
    exec(loader.get_code(module.__name__), vars(module))
    return vars(module)


def _is_importable(parts: list[str], root: str) -> bool:
    """Not if the path has dots, or its first name leads elsewhere, as `time` does."""
    if any("." in part for part in parts):
        return False
    spec = sys.modules["_frozen_importlib"]._find_spec(parts[0], None)
    loaded = sys.modules.get(parts[0])
    spec = getattr(loaded, "__spec__", None) if loaded else spec
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return any(place in (f"{root}/{parts[0]}", f"{root}/{parts[0]}.py") for place in places)
