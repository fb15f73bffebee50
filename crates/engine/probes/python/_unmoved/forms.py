"""The form that each type of value takes: finished JSON text, or a container whose children are still to be copied."""

from __future__ import annotations

from . import TYPE_CHECKING, hooks
from .channel import quote
from .classes import Function, Method, bases_of, fields_of, is_the_projects, lookup, module_of, name_of

if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Union

    Form = Union[str, "Container"]

_EXACT_INTEGERS = 2**53
# What these packages' objects hold is their own working state, and often leads to the whole process.
_MACHINERY = {
    *("_io", "_pytest", "_thread", "_unmoved", "_weakrefset", "asyncio", "concurrent", "logging", "multiprocessing"),
    *("pluggy", "selectors", "socket", "sqlite3", "ssl", "subprocess", "tempfile", "threading", "typing", "unittest"),
    "weakref",
}


class Container:
    __slots__ = ("children", "join", "levels")

    def __init__(self, children: list[Any], join: Callable[[list[str]], str], levels: int) -> None:
        self.children, self.join, self.levels = children, join, levels


def of(value: object) -> Form:
    known = _by_class.get(id(type(value)))
    if known is None:
        known = _by_class[id(type(value))] = (_choose(type(value)), type(value))
    return known[0](value)


def _tag(value: object) -> str:
    return '{"$":' + quote(name_of(type(value)))


def opaque(value: object) -> str:
    return _tag(value) + "}"


def labelled(kind: str, text: str) -> str:
    return f'{{"$":{quote(kind)},"value":{quote(text)}}}'


def _scalar(value: object, text: str) -> str:
    return labelled(name_of(type(value)), text)


def _text(value: str) -> str:
    try:
        str.isascii(value) or str.encode(value)
    except UnicodeEncodeError:
        return f'{_tag(value)},"hex":"{str.encode(value, "utf-8", "surrogatepass").hex()}"}}'
    return quote(value) if type(value) is str else _scalar(value, str.__str__(value))


def _integer(value: int) -> str:
    # Python refuses to write very long integers in decimal.
    text = int.__repr__(value) if int.bit_length(value) < 2000 else hex(int.__add__(value, 0))
    return text if type(value) is int and abs(value) <= _EXACT_INTEGERS else _scalar(value, text)


def _float(value: float) -> str:
    text = float.__repr__(value)
    return text if type(value) is float and text not in ("nan", "inf", "-inf", "-0.0") else _scalar(value, text)


def _binary(value: object, data: Any) -> str:
    return f'{_tag(value)},"hex":"{memoryview(data).hex()}"}}'


def _collection(value: object, key: str, children: list[Any], join: Callable[[list[str]], str], levels: int) -> Form:
    """A collection of a class of its own may have attributes too."""
    head, fields = f'{_tag(value)},"{key}":[', fields_of(value) if is_the_projects(type(value)) else None
    if not fields:
        return Container(children, lambda texts: head + join(texts) + "]}", levels)
    return Container([*children, fields], lambda texts: f'{head}{join(texts[:-1])}],"fields":{texts[-1]}}}', levels)


def _items(value: object, items: Iterable[object]) -> Form:
    return _collection(value, "items", list(items), ",".join, 2)


def _members(value: object, members: Iterable[object]) -> Form:
    return _collection(value, "members", list(members), lambda texts: ",".join(sorted(texts)), 2)


def _entries(value: object, pairs: Iterable[tuple[object, object]], form: str = "entries") -> Form:
    def join(texts: list[str]) -> str:
        return ",".join(f"[{key},{item}]" for key, item in zip(texts[::2], texts[1::2]))

    return _collection(value, form, [part for pair in list(pairs) for part in pair], join, 3)


def _named(fields: dict[str, Any], head: str, tail: str) -> Form:
    names = list(fields)

    def join(texts: list[str]) -> str:
        return head + ",".join([quote(name) + ":" + text for name, text in zip(names, texts)]) + tail

    return Container(list(fields.values()), join, len(tail))


def _record(value: object, fields: dict[str, Any] | None) -> Form:
    return opaque(value) if fields is None else _named(fields, _tag(value) + ',"fields":{', "}}")


def _list(value: list[object]) -> Form:
    if type(value) is list:
        return Container(value[:], lambda texts: "[" + ",".join(texts) + "]", 1)
    return _items(value, list.__iter__(value))


def _tuple(value: tuple[object, ...]) -> Form:
    names = lookup(type(value), "_fields")
    if type(names) is tuple:
        return _record(value, dict(zip(names, tuple.__iter__(value))))
    return _items(value, tuple.__iter__(value))


def _dict(value: dict[Any, Any]) -> Form:
    if type(value) is dict:
        value = value.copy()
        if all(type(key) is str and key != "$" and (key.isascii() or key.isprintable()) for key in value):
            return _named(value, "{", "}")
    return _entries(value, dict.items(value))


def _function(value: Any) -> str:
    """Only a public name says which function this is; any other is the code's own business."""
    public = "<" not in value.__qualname__ and not value.__name__.startswith("_")
    return labelled("function", value.__name__ if public else "")


def _method(value: Any) -> Form:
    return of(value.__func__)


def _moment(base: Any) -> Callable[[Any], Form]:
    def form(value: Any) -> Form:
        zone = base.tzinfo.__get__(value)
        if zone is not None and is_the_projects(type(zone)):
            return _scalar(value, f"{base.isoformat(base.replace(value, tzinfo=None))}[{name_of(type(zone))}]")
        key = getattr(zone, "key", None)
        return _scalar(value, base.isoformat(value) + (f"[{key}]" if key else ""))

    return form


def _buffer(base: Any) -> Callable[[Any], Form]:
    return lambda value: (
        opaque(value) if base.closed.__get__(value) else _record(value, {"value": base.getvalue(value)})
    )


def _enum(value: Any) -> str:
    fields = fields_of(value) or {}
    return _scalar(value, fields.get("_name_") or repr(fields.get("_value_")))


def _error(value: BaseException) -> Form:
    return _record(value, {"args": list(vars(BaseException)["args"].__get__(value)), **(fields_of(value) or {})})


def _mock(value: object) -> str:
    from . import mocks

    return labelled("mock", mocks.name_of(value))


def _printed(base: Any) -> Callable[[Any], Form]:
    write = base.__repr__ if base.__str__ is object.__str__ else base.__str__
    return lambda value: _scalar(value, write(value))


def _iterated(base: Any) -> Callable[[Any], Form]:
    return lambda value: _items(value, base.__iter__(value))


def _attributes(*names: str) -> Callable[[Any], Form]:
    return lambda value: _record(value, {name: getattr(value, name) for name in names})


def _deque(base: Any) -> Callable[[Any], Form]:
    def form(value: Any) -> Form:
        items, most = list(base.__iter__(value)), base.maxlen.__get__(value)
        return _items(value, items) if most is None else _record(value, {"items": items, "maxlen": most})

    return form


def _table(base: Any) -> Callable[[Any], Form]:
    def form(value: Any) -> Form:
        columns = {"columns": list(value.columns)} if name_of(base) == "DataFrame" else {}
        return _record(value, {"index": list(value.index), **columns, "values": base.to_numpy(value).tolist()})

    return form


# By top-level package and class name, so that none has to be imported. Each takes the class, and uses only its methods.
_LIBRARY: dict[str, Callable[[Any], Callable[[Any], Form]]] = {
    **dict.fromkeys(["builtins.complex", "builtins.range", "builtins.ellipsis", "re.Pattern", "uuid.UUID"], _printed),
    **dict.fromkeys(["decimal.Decimal", "fractions.Fraction", "pathlib.PurePath", "zoneinfo.ZoneInfo"], _printed),
    **dict.fromkeys(["datetime.date", "datetime.timedelta", "datetime.timezone", "itertools.count"], _printed),
    **dict.fromkeys([f"ipaddress.IPv{n}{kind}" for n in "46" for kind in ("Address", "Network")], _printed),
    **dict.fromkeys(["datetime.datetime", "datetime.time"], _moment),
    **dict.fromkeys(["builtins.dict_keys", "builtins.dict_values", "builtins.dict_items"], _iterated),
    **dict.fromkeys(["array.array", "sqlite3.Row"], _iterated),
    **dict.fromkeys(["_io.StringIO", "_io.BytesIO"], _buffer),
    **dict.fromkeys(["pandas.DataFrame", "pandas.Series"], _table),
    **dict.fromkeys(["unittest.NonCallableMock", "mock.NonCallableMock"], lambda _: _mock),
    **dict.fromkeys(["random.Random", "os._Environ", "builtins.module"], lambda _: opaque),
    # As a sequence of pairs, since two in another order are not equal.
    "collections.OrderedDict": lambda base: lambda value: _entries(value, base.items(value), "items"),
    "builtins.mappingproxy": lambda _: lambda value: _entries(value, value.items()),
    "numpy.ndarray": lambda base: (
        lambda value: _record(value, {"dtype": str(value.dtype), "items": base.tolist(value)})
    ),
    "numpy.generic": lambda base: lambda value: _scalar(value, str(base.item(value))),
    "functools.partial": lambda _: _attributes("func", "args", "keywords"),
    "collections.deque": _deque,
    "re.Match": lambda _: lambda value: _record(value, {"groups": [value[0], *value.groups()], "spans": value.regs}),
    "_contextvars.ContextVar": lambda _: lambda value: _record(value, {"value": value.get(None)}),
    "queue.Queue": lambda _: lambda value: _items(value, (fields_of(value) or {}).get("queue", ())),
    "asyncio.Queue": lambda _: lambda value: _items(value, (fields_of(value) or {}).get("_queue", ())),
    "_unmoved.Spy": lambda _: lambda value: labelled("spy", value._spy_name),
    "_pytest.LocalPath": _printed,
}
_BUILT_IN: list[tuple[type, Callable[[Any], Form]]] = [
    (type(None), lambda _: "null"),
    (bool, lambda value: "true" if value else "false"),
    (str, _text),
    (int, _integer),
    (float, _float),
    (bytes, lambda value: _binary(value, value)),
    (bytearray, lambda value: _binary(value, value)),
    (memoryview, lambda value: _binary(value, value)),
    (list, _list),
    (tuple, _tuple),
    (dict, _dict),
    (set, lambda value: _members(value, set.__iter__(value))),
    (frozenset, lambda value: _members(value, frozenset.__iter__(value))),
    (type, lambda value: labelled("type", name_of(value))),
    (Function, _function),
    (type(len), _function),
    (hooks.StandIn, _function),
    (Method, _method),
    (BaseException, _error),
]
# By the class's identity, since a metaclass may define hashing. The class is kept so that its identity stays its own.
_by_class: dict[int, tuple[Callable[[Any], Form], type]] = {}


def _choose(kind: type) -> Callable[[Any], Form]:
    bases = bases_of(kind)
    names = [module_of(base).partition(".")[0] + "." + name_of(base) for base in bases]
    if "enum.Enum" in names:
        return _enum
    for base, name in zip(bases, names):
        if name in _LIBRARY and not is_the_projects(base):
            return _guarded(_LIBRARY[name](base))
        for built_in, form in _BUILT_IN:
            if base is built_in:
                return form
    if (names[0].partition(".")[0] in _MACHINERY and not is_the_projects(kind)) or "unittest.TestCase" in names:
        return opaque
    return lambda value: _record(value, fields_of(value))


def _guarded(form: Callable[[Any], Form]) -> Callable[[Any], Form]:
    """An object that is still being constructed cannot answer, and the program must not hear of that."""

    def attempt(value: object) -> Form:
        try:
            return form(value)
        except (AttributeError, TypeError, ValueError):
            return opaque(value)

    return attempt
