"""Lets a test's output and files through pytest to the tracer, each once and under a stable name."""

from __future__ import annotations

import posix
import sys

from . import TYPE_CHECKING, cases, channel, hooks, sites

if TYPE_CHECKING:
    from typing import Any


def patch_capture(capture: Any) -> None:
    # The real streams, on high descriptors, for while a fixture has redirected them.
    streams = {target: posix.dup2(target, 1019 + target, inheritable=False) for target in (1, 2)}

    def capture_input_only(real: Any, method: str) -> Any:
        if method == "no" or cases.current is not None:
            return real(method)
        return capture.MultiCapture(
            in_=capture.FDCapture(0) if method == "fd" else capture.SysCapture(0), out=None, err=None
        )

    def copy_to_real_stream(real: Any, this: Any, *args: Any, **kwargs: Any) -> None:
        """What `capsys` and `capfd` take is output all the same."""
        real(this, *args, **kwargs)
        target = args[0] if args else kwargs["fd"]
        if target not in streams or cases.current is None or not isinstance(this.tmpfile, capture.CaptureIO):
            return
        keep = this.tmpfile.buffer.write

        def tee(data: bytes) -> Any:
            sites.announce()
            posix.write(streams[target], data)
            return keep(data)

        this.tmpfile.buffer.write = tee

    def close_quietly(real: Any, fixture: Any) -> None:
        """It passes on what the test did not read, which has been copied already."""
        if fixture.captureclass.__name__.startswith("FD"):
            real(fixture)
            return
        with channel.Explained():
            real(fixture)

    def copy_what_is_read(real: Any, fixture: Any) -> Any:
        read = real(fixture)
        if fixture.captureclass.__name__.startswith("FD"):
            for descriptor, data in zip(streams.values(), read):
                posix.write(descriptor, data if isinstance(data, bytes) else data.encode())
        return read

    hooks.around(capture, "_get_multicapture", capture_input_only)
    hooks.around(getattr(capture, "SysCaptureBase", None) or capture.SysCaptureBinary, "__init__", copy_to_real_stream)
    hooks.around(capture.CaptureFixture, "close", close_quietly)
    hooks.around(capture.CaptureFixture, "readouterr", copy_what_is_read)


def patch_tmpdir(tmpdir: Any) -> None:
    made: dict[str, int] = {}
    cases.on_start.append(made.clear)

    def base(real: Any, factory: object) -> Any:
        with channel.Explained():
            path = real(factory)
        channel.alias(str(path), "<pytest tmp>")
        return path

    def folder(real: Any, factory: object, basename: str, *args: Any, **kwargs: Any) -> Any:
        with channel.Explained():
            path = real(factory, basename, *args, **kwargs)
        caller = sys._getframe()
        while hooks.is_ours(caller) and caller.f_back:
            caller = caller.f_back
        name = "tmp_path" if caller.f_globals is vars(tmpdir) else f"tmp {basename}"
        made[name] = made.get(name, 0) + 1
        channel.alias(str(path), f"<{name}>" if made[name] == 1 else f"<{name} {made[name]}>")
        return path

    hooks.around(tmpdir.TempPathFactory, "getbasetemp", base)
    hooks.around(tmpdir.TempPathFactory, "mktemp", folder)
