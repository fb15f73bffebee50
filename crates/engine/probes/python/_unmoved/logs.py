"""Logging records inside a case, in place of whatever the handlers make of them."""

from __future__ import annotations

import sys

from . import TYPE_CHECKING, cases, channel, errors, hooks, sites, values

if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_INFO = 20
_LOGGING_METHODS = ("info", "warning", "error", "critical", "log")

_standard_fields = {"message", "asctime"}


def _text(value: object) -> object:
    return value if errors.prints_itself(value) else values.copy(value)


def _message(template: object, args: Any) -> str:
    """As `getMessage` would have it, if that runs none of the program's code."""
    text = str(_text(template))
    if type(args) is tuple and len(args) == 1 and type(args[0]) is dict and args[0]:
        args = args[0]
    safe = {key: _text(value) for key, value in args.items()} if type(args) is dict else None
    try:
        return text % (safe or tuple(map(_text, args))) if args else text
    except (TypeError, ValueError, KeyError):
        return f"{text} % {values.copy(args)}"


def _report(level: str, message: str, exc_info: Any, extra: Any) -> None:
    error = exc_info[1] if type(exc_info) is tuple else sys.exc_info()[1] if exc_info is True else exc_info
    described = f',"error":{errors.describe(error)}' if isinstance(error, BaseException) else ""
    if extra and type(extra) is dict:
        described += f',"extra":{values.copy(extra)}'
    payload = f'"level":{channel.quote(level)},"message":{channel.quote(errors.without_addresses(message))}'
    channel.event("log", "logger", "{" + payload + described + "}", sites.current())


def _call_handlers(real: Any, logger: object, record: Any) -> None:
    if cases.current is None:
        real(logger, record)
        return
    extra = {name: value for name, value in vars(record).items() if name not in _standard_fields}
    try:
        with channel.Explained():
            real(logger, record)
    finally:
        # A handler has usually formatted it by now, and formatting twice could have effects twice.
        message = vars(record).get("message")
        _report(
            record.levelname,
            message if type(message) is str else _message(record.msg, record.args),
            record.exc_info,
            extra,
        )


def patch(logging: Any) -> None:
    def is_enabled_for(real: Any, logger: Any, level: int) -> Any:
        """A case seldom configures logging as production does, so records of INFO and above count even when off."""
        enabled = real(logger, level)
        if not enabled and level >= _INFO and cases.current is not None:
            frame: FrameType | None = sys._getframe()
            while frame and (hooks.is_ours(frame) or frame.f_code.co_name == "isEnabledFor"):
                frame = frame.f_back
            caller = frame
            while caller and caller.f_globals is vars(logging):
                caller = caller.f_back
            if frame and frame is not caller and frame.f_code.co_name in _LOGGING_METHODS and sites.of(caller):
                given = frame.f_locals
                message = _message(given["msg"], given["args"])
                _report(
                    logging.getLevelName(level), message, given["kwargs"].get("exc_info"), given["kwargs"].get("extra")
                )
        return enabled

    _standard_fields.update(vars(logging.LogRecord("", 0, "", 0, "", (), None)))
    hooks.around(logging.Logger, "callHandlers", _call_handlers)
    hooks.around(logging.Logger, "isEnabledFor", is_enabled_for)
