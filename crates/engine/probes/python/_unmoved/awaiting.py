"""Lets a spy's reply be awaited or entered. The reply is a plain value, so the other side has to give way."""

from __future__ import annotations

import _ast
import builtins
import sys

from . import TYPE_CHECKING, hooks, imports, sites, spies
from .classes import lookup

if TYPE_CHECKING:
    from typing import Any

_ADAPTER, _STREAM_ADAPTER = "__unmoved_awaitable__", "__unmoved_stream__"
_CONTEXT_ADAPTER = "__unmoved_context__"


def is_awaitable(value: object) -> bool:
    return lookup(type(value), "__await__") is not None


async def _ready(value: object) -> object:
    return value


def _adapt(value: object) -> object:
    """Anything but a reply is left to fail as it would."""
    _, count = spies.unawaited.get(id(value), (None, 0))
    if not count or is_awaitable(value):
        return value
    spies.unawaited[id(value)] = (value, count - 1)
    return _ready(value)


async def _one_by_one(items: Any) -> Any:
    for item in items:
        yield item


def _adapt_stream(value: object) -> object:
    is_plain_reply = id(value) in spies.unawaited and lookup(type(value), "__aiter__") is None
    return _one_by_one(value) if is_plain_reply else value


def call_of(name: str, argument: Any) -> _ast.Call:
    place = {key: getattr(argument, key) for key in ("lineno", "col_offset", "end_lineno", "end_col_offset")}
    return _ast.Call(_ast.Name(name, _ast.Load(), **place), [argument], [], **place)


def rewrite(tree: Any) -> Any:
    """Turns each `await x` into `await adapter(x)`, and likewise `async for` and `with`."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(node)
        elif isinstance(node, _ast.AST):
            pending.extend(getattr(node, field, None) for field in node._fields)
            if isinstance(node, _ast.Await):
                node.value = call_of(_ADAPTER, node.value)
            elif isinstance(node, _ast.AsyncFor) or (isinstance(node, _ast.comprehension) and node.is_async):
                node.iter = call_of(_STREAM_ADAPTER, node.iter)
            elif isinstance(node, _ast.withitem):
                node.context_expr = call_of(_CONTEXT_ADAPTER, node.context_expr)
    return tree


def _get_code(real: Any, loader: Any, name: str) -> Any:
    source = loader.get_data(loader.path) if sites.project_file(loader.path) else b""
    if b"async" not in source and b"with " not in source:
        return real(loader, name)
    tree = compile(source, loader.path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    return compile(rewrite(tree), loader.path, "exec", dont_inherit=True)


def patch_asyncio(asyncio: Any) -> None:
    def adapt_each(real: Any, /, *args: Any, **kwargs: Any) -> Any:
        return real(*map(_adapt, args), **kwargs)

    def adapt_first(real: Any, /, *args: Any, **kwargs: Any) -> Any:
        return real(*map(_adapt, args[:1]), *args[1:], **kwargs)

    def adapt_listed(real: Any, fs: Any, **kwargs: Any) -> Any:
        return real([_adapt(each) for each in fs], **kwargs)

    hooks.around(asyncio, "gather", adapt_each)
    hooks.around(asyncio, "as_completed", adapt_listed)
    for name in ("create_task", "ensure_future", "run", "shield", "wait_for"):
        hooks.around(asyncio, name, adapt_first)
    for name in ("create_task", "run_until_complete"):
        hooks.around(asyncio.BaseEventLoop, name, adapt_each)
    if hasattr(asyncio, "TaskGroup"):
        hooks.around(asyncio.TaskGroup, "create_task", adapt_each)


def install() -> None:
    vars(builtins).update({_ADAPTER: _adapt, _STREAM_ADAPTER: _adapt_stream, _CONTEXT_ADAPTER: spies.as_context})
    hooks.around(sys.modules["_frozen_importlib_external"].SourceFileLoader, "get_code", _get_code)
    imports.when_imported("asyncio", "awaiting.patch_asyncio")
