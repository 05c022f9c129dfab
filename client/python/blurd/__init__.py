"""Motion blur, lens blur and frosted glass, through the blurd daemon.

    out = blurd.apply(frame, "motion:length=20")
    out = blurd.apply(frame, blurd.velocity(map=flow, shutter=0.5))

Each of the daemon's effects is a function here; dir(blurd) lists them, and help() gives their keys.
"""
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import _daemon
from ._arrays import empty
from ._daemon import Daemon, Effects, Output, Stream
from ._effects import Effect
from ._library import BlurdWarning, DaemonError, Error, InvalidError, LimitError

__all__ = ["BlurdWarning", "Daemon", "DaemonError", "Effect", "Error", "InvalidError", "LimitError", "Output",
           "Stream", "apply", "assert_same", "connect", "empty", "frames", "variants"]


def connect(socket: str | os.PathLike[str] | None = None, backend: str | None = None,
            timeout: float | None = 600) -> Daemon:
    """Connects to the daemon at `socket`, or the usual one, or else starts one. A `backend` always starts one."""
    return Daemon(socket, backend, timeout)


def apply(picture: Any, *effects: Effects, **options: Any) -> Any:
    """Daemon.apply, on a connection that the process shares."""
    return _daemon.default().apply(picture, *effects, **options)


def assert_same(expected: Any, actual: Any, **options: Any) -> None:
    """Daemon.assert_same, on the connection that the process shares."""
    __tracebackhide__ = True  # for pytest
    _daemon.default().assert_same(expected, actual, **options)


def frames(pictures: Iterable[Any], *effects: Effects, **options: Any) -> Iterator[Any]:
    """Daemon.frames, on the connection that the process shares."""
    return _daemon.default().frames(pictures, *effects, **options)


def variants(picture: Any, *effects: Effects, **options: Any) -> list[Any]:
    """Daemon.variants, on the connection that the process shares."""
    return _daemon.default().variants(picture, *effects, **options)


def __getattr__(name: str) -> Callable[..., Effect]:
    kinds = {} if name.startswith("_") else _daemon.any_daemon().kinds
    if name not in kinds:
        raise AttributeError(f"blurd has no effect or attribute {name!r}; its effects are {', '.join(kinds)}")
    return kinds[name].make


def __dir__() -> list[str]:
    return [*__all__, *_daemon.any_daemon().kinds]
