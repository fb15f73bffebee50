"""Spells equivalent SQLite statements alike."""

from __future__ import annotations

from . import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

_BOUNDARIES = {"BEGIN": "BEGIN", "COMMIT": "COMMIT", "END": "COMMIT", "ROLLBACK": "ROLLBACK"}
_CLOSERS = {"'": "'", '"': '"', "`": "`", "[": "]", "--": "\n", "/*": "*/"}


def trimmed(sql: str) -> str:
    return sql.strip().rstrip(";").rstrip()


def boundary(sql: str) -> str | None:
    """The usual spelling of a statement that starts or ends a transaction; None for any other."""
    words = trimmed(sql).upper().split() if len(sql) < 80 else []
    if not words or words[0] not in _BOUNDARIES or "TO" in words:
        return None
    return " ".join([_BOUNDARIES[words[0]], *(word for word in words[1:] if word in ("IMMEDIATE", "EXCLUSIVE"))])


def by_position(sql: str, named: dict[str, Any]) -> tuple[str, list[Any]]:
    """Replaces each named parameter with `?`, and lists the values."""
    pieces, params, start = [], [], 0
    while start < len(sql):
        end = start + 1
        opener = sql[start] if sql[start] in _CLOSERS else sql[start : start + 2]
        if opener in _CLOSERS:
            closer = sql.find(_CLOSERS[opener], start + len(opener))
            end = len(sql) if closer < 0 else closer + len(_CLOSERS[opener])
        elif sql[start] in ":@$":
            while end < len(sql) and (sql[end].isalnum() or sql[end] == "_"):
                end += 1
        if sql[start] in ":@$" and dict.__contains__(named, sql[start + 1 : end]):
            pieces.append("?")
            params.append(dict.get(named, sql[start + 1 : end]))
        else:
            pieces.append(sql[start:end])
        start = end
    return "".join(pieces), params
