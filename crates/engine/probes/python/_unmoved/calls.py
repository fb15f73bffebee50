"""Reports calls, with each argument in one place however the caller spelled it."""

from __future__ import annotations

from . import TYPE_CHECKING, channel, hooks, sites, values
from .classes import Function, Method, dict_of, lookup

if TYPE_CHECKING:
    from typing import Any

_VARARGS = 0x04


def _like_built_in(function: Any) -> Any:
    """A Python function with the same parameters, where the built-in one states them."""
    parameters = [part.strip() for part in (function.__text_signature__ or "()")[1:-1].split(",")]
    if parameters[0].startswith("$"):
        del parameters[: 2 if parameters[1:2] == ["/"] else 1]
    try:
        return eval(f"lambda {', '.join(parameters)}: None", {})
    except (SyntaxError, NameError):
        return None


def _declaration(target: Any, skipped: int) -> tuple[Any, int]:
    """The Python function behind `target`, if any, and how many of its parameters the caller does not pass."""
    for _ in range(50):
        kind = type(target)
        if kind is Method or kind is classmethod:
            target, skipped = target.__func__, 1
        elif kind is staticmethod:
            target, skipped = target.__func__, 0
        elif issubclass(kind, hooks.StandIn):
            target = target.__wrapped__
        elif issubclass(kind, type):
            constructor = lookup(target, "__init__")
            target, skipped = constructor if type(constructor) is Function else None, 1
        elif kind is type(len):
            target, skipped = _like_built_in(target), 0
        elif "__wrapped__" in (dict_of(target) or ()):
            target = target.__wrapped__
        else:
            break
    return target if type(target) is Function else None, skipped


def positioned(
    target: object, args: tuple[Any, ...], kwargs: dict[str, Any], skipped: int = 0
) -> tuple[list[Any], dict[str, Any]]:
    """Moves keywords and defaults to their positions. A call that does not fit the signature stays as it is."""
    function, skipped = _declaration(target, skipped)
    if function is None:
        return list(args), kwargs
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(names[: code.co_argcount]), reversed(function.__defaults__ or ())))
    defaults.update(function.__kwdefaults__ or {})
    placed, rest = list(args), dict(kwargs)
    for index in range(min(skipped + len(args), code.co_argcount), len(names)):
        name = names[index]
        if name not in rest and name not in defaults:
            return list(args), kwargs
        if index < code.co_argcount or not code.co_flags & _VARARGS:
            placed.append(rest.pop(name) if name in rest else defaults[name])
        elif name not in rest:
            rest[name] = defaults[name]
    return placed, rest


def report(name: str, args: list[Any], kwargs: dict[str, Any]) -> None:
    keywords = f',"kwargs":{values.copy_named(dict(sorted(kwargs.items())))}' if kwargs else ""
    channel.event("call", name, f'{{"args":{values.copy_all(args)}{keywords}}}', sites.current())


def report_result(name: str, value: object, site: str, key: str = "value") -> None:
    channel.event("return", name, f'{{"{key}":{values.copy(value)}}}', site)
