"""Draws by the project's own code, and the generator's state from case to case."""

from __future__ import annotations

import os

from . import TYPE_CHECKING, cases, hooks, reads

if TYPE_CHECKING:
    from typing import Any

# The tracer keeps a stream for each size of request, so a size that nothing else asks for is a stream of its own.
_UUID_REQUEST = 251

_generator: Any = None
_seeded_by_program = False


def patch_random(random: Any) -> None:
    global _generator
    _generator = random._inst
    for name in random.__all__:
        if name not in ("seed", "getstate", "setstate") and hasattr(getattr(random, name), "__self__"):
            reads.notice(random, name, "random", "random")

    def on_seed(_caller: object) -> None:
        global _seeded_by_program
        _seeded_by_program = _seeded_by_program or cases.current is None

    hooks.notice(random, "seed", on_seed)
    cases.on_start.append(_reseed)


def _reseed() -> None:
    if not _seeded_by_program:
        _generator.seed()


def fork() -> int:
    """`random` reseeds itself in a child, which a freshly loaded module would not see."""
    state = _generator and _generator.getstate()
    child = os.fork()
    if child == 0 and state:
        _generator.setstate(state)
    return child


def patch_secrets(secrets: Any) -> None:
    for name in ("choice", "randbelow", "randbits", "token_bytes", "token_hex", "token_urlsafe"):
        reads.notice(secrets, name, "random", "secrets")


def patch_uuid(uuid: Any) -> None:
    urandom = os.urandom

    def from_its_own_stream(real: Any) -> Any:
        return uuid.UUID(bytes=urandom(_UUID_REQUEST)[:16], version=4) if os.urandom is urandom else real()

    hooks.around(uuid, "uuid4", from_its_own_stream)
    for name in ("uuid1", "uuid4"):
        reads.notice(uuid, name, "random", "uuid")
