"""`spy`, `raises` and `series`, for cases and stubs to use."""

from __future__ import annotations

from . import TYPE_CHECKING, calls, errors, hooks

if TYPE_CHECKING:
    from typing import Any, Callable

# Replies that have been given and not awaited, by identity, with how many times.
unawaited: dict[int, tuple[object, int]] = {}
# The spy that was called last, if it had no reply.
_unanswered: list[Spy] = []


class Raises:
    def __init__(self, error: BaseException | type[BaseException]) -> None:
        self.error = error() if isinstance(error, type) else error
        if not isinstance(self.error, BaseException):
            raise BadHelperCall("raises() takes an exception")
        errors.scripted.append(self.error)


class Series:
    def __init__(self, *replies: object) -> None:
        if not replies:
            raise BadHelperCall("series() takes at least one reply")
        self.replies = list(replies)


class BadHelperCall(Exception):
    pass


def give(reply: Any) -> Any:
    while type(reply) is Series:
        reply = reply.replies.pop(0) if len(reply.replies) > 1 else reply.replies[0]
    if type(reply) is Raises:
        raise reply.error.with_traceback(None)
    unawaited[id(reply)] = (reply, unawaited.get(id(reply), (None, 0))[1] + 1)
    return reply


class Spy:
    """Each attribute is a spy too, whose replies are those under its dotted path."""

    _spy_name: str
    _spy_replies: dict[str, Any]
    _spy_path: str

    def __init__(self, name: str, replies: dict[str, Any], path: str = "") -> None:
        vars(self).update(_spy_name=name, _spy_replies=replies, _spy_path=path)

    def __getattr__(self, name: str) -> Any:
        # Libraries ask for such names to find out what sort of object this is.
        if name.startswith(("__", "_spy_", "_is_coroutine", "_asyncio_")):
            raise AttributeError(name)
        return vars(self).setdefault(name, _member(self, name))

    def __setattr__(self, name: str, value: object) -> None:
        calls.report(f"{self._spy_name}.__setattr__", [name, value], {})
        vars(self)[name] = value

    def __repr__(self) -> str:
        return f"<spy {self._spy_name}>"

    def __deepcopy__(self, _memo: object) -> Spy:
        return self

    @hooks.unseen
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        calls.report(self._spy_name, list(args), kwargs)
        key = self._spy_path or "()"
        _unanswered[:] = [] if key in self._spy_replies else [self]
        return give(self._spy_replies.get(key))

    def __enter__(self) -> Any:
        entered = _member(self, "__enter__")()
        return self if entered is None else entered

    def __exit__(self, kind: object, *_: object) -> Any:
        return _member(self, "__exit__")(kind)

    async def __aenter__(self) -> Any:
        return self.__enter__()

    async def __aexit__(self, kind: object, *_: object) -> Any:
        return self.__exit__(kind)

    def __iter__(self) -> Any:
        return iter(_member(self, "__iter__")() or ())


def _member(parent: Spy, name: str) -> Spy:
    path = f"{parent._spy_path}.{name}" if parent._spy_path else name
    return Spy(f"{parent._spy_name}.{name}", parent._spy_replies, path)


def as_context(value: object) -> object:
    """Lets `with db.begin():` work without a reply. What it enters is the spy `db.begin()`."""
    if value is not None or not _unanswered:
        return value
    called = _unanswered.pop()
    return Spy(f"{called._spy_name}()", called._spy_replies, f"{called._spy_path}()")


def _operator(name: str) -> Callable[..., Any]:
    return lambda self, *args: _member(self, name)(*args)


for _name in ("__getitem__", "__setitem__", "__delitem__", "__contains__"):
    setattr(Spy, _name, _operator(_name))


def spy(name: str, replies: dict[str, Any] | None = None) -> Spy:
    if not isinstance(name, str) or not isinstance(replies, (dict, type(None))):
        raise BadHelperCall('spy() takes a name and a dict of replies, as in spy("db", {"get": 1})')
    return Spy(name, replies or {})


HELPERS = {"spy": spy, "raises": Raises, "series": Series}
