"""Which case this process is in."""

from __future__ import annotations

from . import TYPE_CHECKING, channel, imports, reads, sites

if TYPE_CHECKING:
    from typing import Callable

current: str | None = None
# Whether the case is the set-up that several tests share.
shared = False
on_start: list[Callable[[], None]] = [reads.start_over, sites.forget]
_prepared = False


def prepare() -> None:
    """Installs what only a process with cases needs."""
    global _prepared
    if not _prepared:
        _prepared = True
        imports.when_imported("logging", "logs.patch")


def enter(name: str, isolated: bool = False, sharing: bool = False) -> None:
    global current, shared
    leave()
    prepare()
    current, shared = name, sharing
    channel.send(f'{{"case":{channel.quote(name)},"isolated":{"true" if isolated else "false"}}}')
    for listener in on_start:
        listener()


def leave() -> None:
    global current
    if current is not None:
        current = None
        sites.forget()
        channel.send('{"case":null}')


def finish_test(outcome: str, error: type | None, function: object) -> None:
    named = f',"error":{channel.quote(error.__name__)}' if error and outcome == "failed" else ""
    channel.event("exit", "test", f'{{"outcome":"{outcome}"{named}}}', sites.of_function(function))
    leave()
