"""Ways to get between the program and a function without showing."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING
from .channel import PROBE_FOLDER

if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable


class StandIn:
    """Passes for a function. Like a built-in one, it does not turn into a method when a class holds it."""

    __wrapped__: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce_ex__(self, _protocol: object) -> Any:
        return self.__name__

    def __deepcopy__(self, _memo: object) -> StandIn:
        return self


def stand_in(owner: Any, name: str, call: object) -> type:
    """Replaces a function with an object whose class, which is returned, has `call` for its `__call__`."""
    real = getattr(owner, name)
    members = {"__call__": call, "__wrapped__": staticmethod(real), "__class__": type(real), "__doc__": real.__doc__}
    kind = type(name, (StandIn,), {**members, "__module__": getattr(owner, "__name__", None)})
    setattr(owner, name, kind())
    return kind


def notice(owner: Any, name: str, listener: Callable[[FrameType | None], None]) -> type:
    """Tells `listener` the caller of each call. It has returned before the function starts, so no frame is added."""
    real = getattr(owner, name)

    def get_function(_: object) -> Any:
        listener(sys._getframe().f_back)
        return real

    return stand_in(owner, name, property(get_function))


def unseen(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps the probe's frames out of the traceback of what `function` raises."""

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except BaseException as error:
            hide(error)
            raise

    return call


def around(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces a method or Python function with `wrapper`, which gets the real one as its first argument."""
    real = getattr(owner, name)
    call = unseen(lambda *args, **kwargs: wrapper(real, *args, **kwargs))
    for attribute in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(call, attribute, getattr(real, attribute, None))
    call.__dict__["__wrapped__"] = real
    setattr(owner, name, call)


def is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(PROBE_FOLDER)


def hide(error: BaseException | None) -> None:
    """Unlinks the probe's frames. Before 3.11 a bare `raise` puts the topmost back, so printing filters them too."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        head = error.__traceback__
        while head is not None and is_ours(head.tb_frame):
            head = head.tb_next
        BaseException.with_traceback(error, head)
        while head is not None and head.tb_next is not None:
            if is_ours(head.tb_next.tb_frame):
                head.tb_next = head.tb_next.tb_next
            else:
                head = head.tb_next
        error = error.__cause__ or error.__context__


def patch_traceback(traceback: Any) -> None:
    def format_theirs(real: Any, stack: Any, **options: Any) -> Any:
        return real(type(stack)(entry for entry in stack if not entry.filename.startswith(PROBE_FOLDER)), **options)

    around(traceback.StackSummary, "format", format_theirs)
    around(traceback, "walk_tb", lambda real, tb: (step for step in real(tb) if not is_ours(step[0])))
