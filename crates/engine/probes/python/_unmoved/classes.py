"""Looks at classes and instances without going through anything that the program can override."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING, sites

if TYPE_CHECKING:
    from typing import Any, Callable, Mapping

name_of: Callable[[type], str] = vars(type)["__name__"].__get__
bases_of: Callable[[type], tuple[type, ...]] = vars(type)["__mro__"].__get__
members_of: Callable[[type], Mapping[str, Any]] = vars(type)["__dict__"].__get__

Function: Any = type(lambda: None)
Method = type((lambda: None).__get__(0))
Module = type(sys)
_Slot = type(vars(Function)["__globals__"])
_Computed = type(vars(Function)["__dict__"])


def module_of(kind: type) -> str:
    try:
        name = vars(type)["__module__"].__get__(kind)
    except AttributeError:
        return ""
    return name if type(name) is str else ""


def is_the_projects(kind: type) -> bool:
    module = sys.modules.get(module_of(kind))
    return type(module) is Module and bool(sites.project_file(vars(module).get("__file__") or "<>"))


def lookup(kind: type, name: str) -> Any:
    """A class's own or inherited member as it is stored, or None."""
    for base in bases_of(kind):
        if name in members_of(base):
            return members_of(base)[name]
    return None


def dict_of(value: object) -> dict[Any, Any] | None:
    for base in bases_of(type(value)):
        descriptor: Any = members_of(base).get("__dict__")
        if type(descriptor) is _Computed or type(descriptor) is _Slot:
            found = descriptor.__get__(value)
            return found if isinstance(found, dict) else None
    return None


def fields_of(value: object) -> dict[str, Any] | None:
    """An instance's attributes and slots, or None if it keeps its state out of sight."""
    own = dict_of(value)
    fields = None if own is None else {name: field for name, field in dict.items(own) if type(name) is str}
    for base in bases_of(type(value)):
        if "__slots__" in members_of(base):
            fields = {} if fields is None else fields
            for name, slot in members_of(base).items():
                if type(slot) is _Slot:
                    try:  # noqa: SIM105
                        fields[name] = slot.__get__(value)
                    except AttributeError:
                        pass
    return fields
