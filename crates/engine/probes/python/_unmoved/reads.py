"""Reads of the clock and the environment, and sleeps, by the project's own code."""

from __future__ import annotations

import os
import sys
import time

from . import TYPE_CHECKING, channel, hooks, sites

if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

_MOST_FOR_A_SITE = 20
# After this many calls in one case a function is left alone, so that a tight loop runs at nearly its own speed.
_MOST_NOTICED = 5000
_MONOTONIC = ("monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns")
# These read the clock unless they are given a time, as the argument at this index.
_NOW_BY_DEFAULT = {"localtime": 0, "gmtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}
_ENVIRON_LOOKUPS = ("get", "getenv", "getenvb", "__contains__", "setdefault", "pop")

_counts: dict[object, int] = {}
_retired: list[tuple[Any, object]] = []
# The code that last went through the environment's names, its instruction, and the last name.
_listing: tuple[object, int, object] = (None, 0, None)


def start_over() -> None:
    _counts.clear()
    while _retired:
        kind, call = _retired.pop()
        kind.__call__ = call


def report(kind: str, target: str, caller: FrameType | None) -> bool:
    site = sites.of(caller)
    if not site:
        return False
    count = _counts[target, site] = _counts.get((target, site), 0) + 1
    if count <= _MOST_FOR_A_SITE:
        channel.event(kind, target, "null", site)
    return count <= _MOST_FOR_A_SITE


def notice(owner: Any, name: str, kind: str, target: str) -> None:
    real = getattr(owner, name)

    def listener(caller: FrameType | None) -> None:
        report(kind, target, caller)
        calls = _counts[stand_in] = _counts.get(stand_in, 0) + 1
        if calls == _MOST_NOTICED:
            _retired.append((stand_in, vars(stand_in)["__call__"]))
            stand_in.__call__ = staticmethod(real)

    stand_in: Any = hooks.notice(owner, name, listener)


def _inspect(owner: Any, name: str, listener: Callable[[FrameType | None, tuple[Any, ...]], None]) -> None:
    real = getattr(owner, name)

    def call(*args: Any, **kwargs: Any) -> Any:
        listener(sys._getframe(1).f_back, (*args, kwargs["delay"]) if "delay" in kwargs else args)
        return real(*args, **kwargs)

    hooks.stand_in(owner, name, staticmethod(hooks.unseen(call)))


def _on_sleep(caller: FrameType | None, args: tuple[Any, ...]) -> None:
    site = sites.of(caller)
    if site and args and isinstance(args[0], (int, float)) and 0 < args[0] < 1e300:
        channel.event("clock", "sleep", f'{{"seconds":{float(args[0])!r}}}', site)


def _notice_default_time(name: str, index: int) -> None:
    def listener(caller: FrameType | None, args: tuple[Any, ...]) -> None:
        if len(args) <= index or args[index] is None:
            report("clock", "now", caller)

    _inspect(time, name, listener)


def _notice_environment(environ: Any) -> None:
    """Hooks the conversions of names, which have returned by the time that a KeyError is raised."""
    encode, decode, lookup = environ.encodekey, environ.decodekey, type(environ).__getitem__.__code__

    def on_listed(key: bytes) -> Any:
        global _listing
        frame = sys._getframe(1)
        while frame.f_code.co_name == "__iter__" and frame.f_back:
            frame = frame.f_back
        _listing = (frame.f_code, frame.f_lasti, key)
        return decode(key)

    def on_named(name: Any) -> Any:
        key = encode(name)
        frame = sys._getframe(1)
        if frame.f_code is lookup:
            caller = frame.f_back
            while caller and caller.f_code.co_name in _ENVIRON_LOOKUPS and not sites.of(caller):
                caller = caller.f_back
            # Copying the whole environment is not a read of each variable that it happens to hold.
            copying = caller and caller.f_code is _listing[0] and (caller.f_lasti == _listing[1] or key == _listing[2])
            text = key.decode("utf-8", "replace")
            if not copying and report("env.read", text, caller) and key not in environ._data:
                channel.say("unset", text)
        return key

    environ.encodekey, environ.decodekey = on_named, on_listed


def install() -> None:
    for name in ("time", "time_ns"):
        notice(time, name, "clock", "now")
    for name in _MONOTONIC:
        notice(time, name, "clock", "monotonic")
    for name, index in _NOW_BY_DEFAULT.items():
        _notice_default_time(name, index)
    _inspect(time, "sleep", _on_sleep)
    notice(os, "urandom", "random", "secrets")
    _notice_environment(os.environ)
    _notice_environment(os.environb)


def patch_asyncio(asyncio: Any) -> None:
    _inspect(asyncio, "sleep", _on_sleep)


class _ReadsTheClock:
    def __init__(self, method: Any) -> None:
        self.__wrapped__ = method

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        report("clock", "now", sys._getframe().f_back)
        return self.__wrapped__.__get__(instance, owner)


def _datetime_members(module: Any) -> Any:
    """The class refuses assignment, and a subclass in its place would show. `today` needs no hook: it calls `time`."""
    import gc

    sys._clear_type_cache()
    return gc.get_referents(vars(module.datetime))[0]


def patch_datetime(module: Any) -> None:
    members = _datetime_members(module)
    for name in ("now", "utcnow"):
        if not isinstance(members[name], _ReadsTheClock):
            members[name] = _ReadsTheClock(members[name])


def restore_clocks() -> None:
    """The package time-machine rewrites the built-in functions in C, and would crash on anything else."""
    channel.say("note", "reads of the clock are not seen where time-machine is imported")
    for name, function in list(vars(time).items()):
        if isinstance(function, hooks.StandIn) and name != "sleep":
            setattr(time, name, function.__wrapped__)
    members = _datetime_members(__import__("_datetime"))
    for name in ("now", "utcnow"):
        members[name] = getattr(members[name], "__wrapped__", members[name])
