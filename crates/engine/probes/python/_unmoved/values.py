"""Copies a value to JSON text, at any depth."""

from __future__ import annotations

from . import TYPE_CHECKING, channel, forms
from .classes import name_of

if TYPE_CHECKING:
    from typing import Iterable, Iterator

_DEEPEST = 90
# A value that is reached along many paths is copied once for each, until this many have been copied again.
_MOST_REPEATS = 20_000


def copy(root: object) -> str:
    form = forms.of(root)
    if isinstance(form, str):
        return form
    # For each unfinished container: its form, its remaining children, its finished ones, its identity and its depth.
    stack: list[tuple[forms.Container, Iterator[object], list[str], int, int]] = []
    stack.append((form, iter(form.children), [], id(root), form.levels))
    enclosing = {id(root): 0}
    seen = {id(root): root}
    repeats = 0
    while True:
        form, children, texts, identity, depth = stack[-1]
        for child in children:
            inner = forms.of(child)
            if isinstance(inner, str):
                texts.append(inner)
                continue
            key = id(child)
            if key in enclosing:
                texts.append(f'{{"$":"cycle","up":{len(stack) - enclosing[key]}}}')
                continue
            if key in seen and inner.children:
                repeats += 1
                if repeats == _MOST_REPEATS:
                    channel.say(
                        "note", f"a {name_of(type(root))} refers to its parts so often that some repeats are cut"
                    )
                if repeats >= _MOST_REPEATS:
                    texts.append(forms.opaque(child))
                    continue
            seen[key] = child
            enclosing[key] = len(stack)
            stack.append((inner, iter(inner.children), [], key, depth + inner.levels))
            break
        else:
            stack.pop()
            del enclosing[identity]
            text = form.join(texts)
            if depth > _DEEPEST >= depth - form.levels:
                text = f'{{"$":"deep","json":{channel.quote(text)}}}'
            if not stack:
                return text
            stack[-1][2].append(text)


def copy_all(items: Iterable[object]) -> str:
    return "[" + ",".join(map(copy, items)) + "]"


def copy_named(items: dict[str, object]) -> str:
    return "{" + ",".join(f"{channel.quote(name)}:{copy(item)}" for name, item in items.items()) + "}"
