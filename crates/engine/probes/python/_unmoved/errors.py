"""Describes exceptions and messages, in words that do not depend on how the code is written."""

from __future__ import annotations

from . import TYPE_CHECKING, channel, sites, values
from .classes import Function, bases_of, fields_of, is_the_projects, lookup, members_of, module_of, name_of

if TYPE_CHECKING:
    from typing import Any

# The interpreter words these from the names and operators in the code, so equivalent code gets other words.
_WORDED_FROM_CODE = (TypeError, AttributeError, NameError, IndexError, ZeroDivisionError, RecursionError)
_MOST_CAUSES = 10
_PLAIN = (str, int, float, bool, bytes, type(None))
_PLAIN_MODULES = ("datetime", "decimal", "fractions", "pathlib", "uuid")

# What spies were told to raise, which has no `raise` statement behind it.
scripted: list[BaseException] = []


def _last_instruction(error: BaseException) -> int | None:
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    return last and last.tb_frame.f_code.co_code[last.tb_lasti]


try:
    raise ValueError
except ValueError as _sample:
    _RAISE = _last_instruction(_sample)


def prints_itself(value: Any, depth: int = 0) -> bool:
    """Whether `str` and `repr` of the value run none of the program's code."""
    kind = type(value)
    if any(kind is plain for plain in _PLAIN):
        return True
    if depth > 20:
        return False
    if kind is list or kind is tuple or kind is set or kind is frozenset or kind is dict:
        return all(prints_itself(item, depth + 1) for item in (value.items() if kind is dict else value))
    if issubclass(kind, BaseException):
        inherited = not any(type(lookup(kind, name)) is Function for name in ("__str__", "__repr__"))
        return inherited and prints_itself(value.args, depth + 1)
    return module_of(kind).partition(".")[0] in _PLAIN_MODULES and not is_the_projects(kind)


def without_addresses(text: str) -> str:
    first, *rest = text.split(" at 0x")
    for part in rest:
        tail = part.lstrip("0123456789abcdef")
        first += tail if tail.startswith(">") else " at 0x" + part
    return first


def _is_worded_from_code(error: BaseException) -> bool:
    if _last_instruction(error) in (None, _RAISE) or any(error is other for other in scripted):
        return False
    return type(error) in (*_WORDED_FROM_CODE, UnboundLocalError) or "values to unpack" in _message(error)


def _message(error: BaseException) -> str:
    if not prints_itself(error.args):
        return values.copy_all(error.args)
    writers = (members_of(base).get("__str__") for base in bases_of(type(error)))
    return str(next(writer for writer in writers if writer and type(writer) is not Function)(error))


def describe(error: BaseException, message: str | None = None, depth: int = 0) -> str:
    parts = [f'"type":{channel.quote(name_of(type(error)))}']
    if not _is_worded_from_code(error):
        parts.append(f'"message":{channel.quote(without_addresses(_message(error) if message is None else message))}')
    fields = fields_of(error)
    if fields:
        parts.append(f'"fields":{values.copy_named(fields)}')
    # Only what `raise … from` names: whether another error was being handled is a matter of style.
    if error.__cause__ is not None and depth < _MOST_CAUSES:
        parts.append(f'"cause":{describe(error.__cause__, depth=depth + 1)}')
    return "{" + ",".join(parts) + "}"


def site_of(error: BaseException) -> str:
    site, step = "null", error.__traceback__
    while step is not None:
        file = sites.project_file(step.tb_frame.f_code.co_filename)
        site = f"[{file},{step.tb_lineno or 0}]" if file else site
        step = step.tb_next
    return site


def cause(error: BaseException) -> str:
    """For the report of bad input."""
    site = site_of(error)
    place = "" if site == "null" else " (at {}:{})".format(*eval(site))
    return f"{type(error).__name__}: {error}{place}".replace(channel.REQUEST["project"] + "/", "")
