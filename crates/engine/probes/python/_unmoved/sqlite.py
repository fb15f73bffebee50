"""SQLite's statements and transactions, in place of its writes to pages.

Statements and their values are taken as the program passes them. What the `sqlite3` module decides on its own, and the
statements of a script, come from SQLite's trace callback, so the transactions are the real ones.
"""

from __future__ import annotations

import os
import sys

from . import TYPE_CHECKING, channel, hooks, sites, sql, values

if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

_MEMORY = ":memory:"


def _target(database: Any) -> str:
    name = os.fsdecode(database)
    if name.startswith("file:"):
        name, _, options = name[len("file:") :].partition("?")
        name = _MEMORY if "mode=memory" in options else name[2:] if name.startswith("///") else name
    return _MEMORY if name in ("", _MEMORY) else sites.absolute(name)


class _Database:
    """One connection's reporter. It does not refer to the connection, which must be freed when it would have been."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.their_callback: Callable[[str], object] | None = None
        self.in_script = False

    def __enter__(self) -> None:
        if self.target != _MEMORY:
            channel.explain(True)

    def __exit__(self, *_: object) -> None:
        if self.target != _MEMORY:
            channel.explain(False)

    def on_trace(self, statement: str) -> None:
        boundary = sql.boundary(statement)
        if boundary or self.in_script:
            self._send(boundary or statement, "[]")
        if self.their_callback is not None:
            self.__exit__()
            try:
                self.their_callback(statement)
            finally:
                self.__enter__()

    def _send(self, statement: str, params: str) -> None:
        payload = f'{{"sql":{channel.quote(sql.trimmed(statement))},"params":{params}}}'
        channel.event("db.exec", self.target, payload, sites.current())

    def report(self, statement: object, params: Any) -> None:
        if not isinstance(statement, str) or sql.boundary(statement):
            return
        if isinstance(params, dict):
            statement, params = sql.by_position(statement, params)
        elif isinstance(params, (tuple, list)) or type(params).__name__ == "Row":
            params = list(params)
        else:
            params = [params]
        self._send(statement, values.copy_all(int(value) if type(value) is bool else value for value in params))

    def reporting(self, statement: object, rows: Any) -> Iterator[Any]:
        """One event for each row, as from a loop. What a generator of rows does is the program's, and is not hidden."""
        lazy = type(rows) not in (list, tuple)
        rows = iter(rows)
        while True:
            if lazy:
                self.__exit__()
            try:
                row = next(rows)
            except StopIteration:
                return
            finally:
                if lazy:
                    self.__enter__()
            self.report(statement, row)
            yield row


def _database_of(connection: Any) -> _Database:
    return getattr(connection, "_unmoved", None) or _Database(_MEMORY)


def _execute(real: Any, cursor: Any, /, *args: Any) -> Any:
    database = _database_of(cursor.connection)
    try:
        with database:
            return real(cursor, *args)
    finally:
        if args:
            database.report(args[0], args[1] if len(args) > 1 else ())


def _execute_many(real: Any, cursor: Any, statement: object, rows: object, /) -> Any:
    with (database := _database_of(cursor.connection)):
        return real(cursor, statement, database.reporting(statement, rows))


def _execute_script(real: Any, cursor: Any, script: object, /) -> Any:
    with (database := _database_of(cursor.connection)):
        database.in_script = True
        try:
            return real(cursor, script)
        finally:
            database.in_script = False


def _explained(real: Any, connection: Any, /, *args: Any, **kwargs: Any) -> Any:
    with _database_of(connection):
        return real(connection, *args, **kwargs)


def _explained_property(real: Any) -> property:
    return property(real.__get__, hooks.unseen(lambda connection, value: _explained(real.__set__, connection, value)))


def _set_trace_callback(real: Any, connection: Any, trace_callback: Any) -> None:
    real(connection, _database_of(connection).on_trace)
    _database_of(connection).their_callback = trace_callback


def _note_blob(real: Any, /, *args: Any, **kwargs: Any) -> Any:
    channel.say("note", "what is written through sqlite3's blobopen is not seen")
    return real(*args, **kwargs)


def _subclass(base: type, wrappers: dict[str, Callable[..., Any]], **members: object) -> Any:
    kind = type(base.__name__, (base,), {"__module__": base.__module__, "__doc__": base.__doc__, **members})
    for name, wrapper in wrappers.items():
        if hasattr(base, name):
            hooks.around(kind, name, wrapper)
    return kind


def patch(module: Any) -> None:
    plain = module.Connection
    statements: dict[str, Any] = {"execute": _execute, "executemany": _execute_many, "executescript": _execute_script}
    cursor = _subclass(module.Cursor, statements)

    def initialise(real: Any, connection: Any, /, *args: Any, **kwargs: Any) -> None:
        database = _Database(_target(args[0] if args else kwargs.get("database", "")))
        with database:
            real(connection, *args, **kwargs)
        vars(connection)["_unmoved"] = database
        plain.set_trace_callback(connection, database.on_trace)
        if connection.in_transaction:
            database.on_trace("BEGIN")

    def new_cursor(real: Any, connection: Any, factory: Any = cursor) -> Any:
        return real(connection, factory)

    def shortcut(real: Any, connection: Any, /, *args: Any) -> Any:
        """Before 3.11 the real one goes through `cursor`, which a subclass may override; later it goes past ours."""
        made = plain.cursor(connection, cursor) if sys.version_info >= (3, 11) else connection.cursor()
        return getattr(made, real.__name__)(*args)

    def close_unclosed(connection: Any) -> None:
        """Closing may write pages, and so may being freed."""
        if getattr(connection, "_unmoved", None) and connection._unmoved.target != _MEMORY:
            try:  # noqa: SIM105
                _explained(plain.close, connection)
            except module.Error:
                pass

    wrappers: dict[str, Any] = {"__init__": initialise, "cursor": new_cursor, "blobopen": _note_blob}
    wrappers.update(dict.fromkeys(statements, shortcut), set_trace_callback=_set_trace_callback)
    wrappers.update(dict.fromkeys(["commit", "rollback", "close", "__exit__"], _explained))
    observed = _subclass(plain, wrappers, __del__=close_unclosed)
    # Setting one of these may commit.
    for name in ("isolation_level", "autocommit"):
        if hasattr(plain, name):
            setattr(observed, name, _explained_property(vars(plain)[name]))
    real_connect = module.connect

    def connect(*args: Any, **kwargs: Any) -> Any:
        return real_connect(*args, **(kwargs if len(args) > 5 else {"factory": observed, **kwargs}))

    hooks.stand_in(module, "connect", staticmethod(hooks.unseen(connect)))
    module.Connection, module.Cursor = observed, cursor
