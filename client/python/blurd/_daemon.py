"""The public classes Daemon, Stream and Output, and the connection that the process shares."""
import ctypes
import functools
import itertools
import os
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from . import _arrays, _compare, _files, _library, _pictures
from ._effects import Effect
from ._library import DaemonError, InvalidError, call, encode
from ._session import Session, flatten, pixels_of
from ._signals import Signals, holding

Effects = str | Effect | Sequence[str | Effect]
_Result = TypeVar("_Result")

_stream_keys = itertools.count()
_daemons: "weakref.WeakSet[Daemon]" = weakref.WeakSet()
_registry = threading.RLock()


class Output:
    """One of several results: its own effects, and a file format unless it is to have the input's type."""

    def __init__(self, *effects: Effects, format: str | None = None) -> None:
        self.effects, self.format = flatten(effects), format


def _file_format(text: str) -> dict[str, Any]:
    name, _, options = text.partition(":")
    code = call("format_named", encode(name))
    if not code:
        raise InvalidError(f'"{name}" is no format that blurd writes; blurctl formats lists them', 1)
    return {"format": code, "options": encode(options)}


class _Request:
    """One picture's input buffer and chain, which apply, variants and frames each render in their own way."""

    def __init__(self, session: Session, signals: Signals, picture: object, effects: Sequence[Effects], linear: bool,
                 edge: str, premultiplied: bool, animated: bool) -> None:
        if edge not in _library.EDGES:
            raise InvalidError(f"edge is one of {', '.join(_library.EDGES)}, not {edge!r}", 1)
        self.session, self.signals, self.picture = session, signals, picture
        self.array = None if _pictures.is_file(picture) else _pictures.as_array(picture)
        self.alpha = _library.PREMULTIPLIED if premultiplied else _library.STRAIGHT
        self.input = session.buffer(picture if self.array is None else self.array, self.alpha)
        if self.array is not None:
            session.note_file_of(picture, self.input)
        self.chain = session.chain(flatten(effects), self.alpha, linear, _library.EDGES.index(edge))
        self.fields: dict[str, object] = {"chain": self.chain, "input": self.input, "animated": animated,
                                          "check_regions": True}

    def pixels_like(self, array: _arrays.Array) -> dict[str, Any]:
        return {"format": _arrays.FORMATS[_arrays.working_type(array)],
                "alpha": self.alpha if _arrays.channels(array) == 4 else _library.OPAQUE}

    def wanted(self, format: str | None) -> tuple[dict[str, Any], Callable[[int], Any]]:
        """Returns the fields that ask for a new result, and a function that converts its buffer for the user."""
        array = self.array
        if array is not None and not format:
            like, dtype = functools.partial(_pictures.like, self.picture, array), _arrays.working_type(array)
            return self.pixels_like(array), lambda buffer: like(pixels_of(buffer, dtype))
        if not format:
            own = call("identify", self.session.handle, self.input).contents.format.decode()
            format = {"HEIC": "jpeg", "OpenEXR": "exr"}.get(own, own if call("format_named", encode(own)) else "png")
        fields = _file_format(format)

        def read(buffer: int) -> bytes | str:
            data = ctypes.string_at(call("buffer_data", buffer), call("buffer_size", buffer))
            return data.decode() if call("format_media_type", fields["format"]) == b"text/plain" else data

        return fields, read

    def run(self, **fields: object) -> list[int]:
        """Renders with these further fields of blurd_request, and returns the new buffers."""
        return self.session.run(_library.sized(_library.Request, **self.fields, **fields), self.signals.deliver)

    def into(self, out: _arrays.Array) -> _arrays.Array:
        fields = self.pixels_like(out)
        buffer = self.session.view(out, fields["alpha"]) if out.flags.writeable else None
        if buffer:
            self.run(output=buffer)
            return out
        return _arrays.unpack(out, pixels_of(self.run(**fields)[0], _arrays.working_type(out)))

    def result(self, format: str | None, out: object) -> Any:
        if isinstance(out, np.ndarray):
            if format or out.dtype == np.bool_ or _arrays.channels(out) == 2:
                raise InvalidError("an array for out takes no format, and is grey, RGB or RGBA, of numbers", 1)
            return self.into(out)
        if isinstance(out, (str, os.PathLike)):
            path = Path(out)
            fields, read = self.wanted(format or path.suffix[1:] or "png")
            buffer, = self.run(**fields)
            _files.check_output(self.session, path, self.input, buffer)
            data = read(buffer)
            return _files.write_atomically(path, data.encode() if isinstance(data, str) else data)
        if out is not None:
            raise TypeError(f"out is a NumPy array or a path, not {type(out).__name__}")
        if self.array is None or format or self.session.resizes(self.chain):
            fields, read = self.wanted(format)
            return read(self.run(**fields)[0])
        staged = self.session.stage((*self.array.shape[:2], 4), _arrays.working_type(self.array))
        self.run(output=self.session.view(staged, self.pixels_like(self.array)["alpha"]))
        return _pictures.like(self.picture, self.array, staged)


class Daemon:
    """A connection. Threads take turns on it, and a forked child gets one of its own."""

    def __init__(self, socket: str | os.PathLike[str] | None = None, backend: str | None = None,
                 timeout: float | None = 600) -> None:
        self._options = _library.sized(
            _library.Options, socket=socket and os.fsencode(socket), backend=backend and encode(backend),
            daemon=_library.PRIVATE_DAEMON if backend else _library.ANY_DAEMON,
            timeout_ms=-1 if timeout is None or timeout > 2e6 else max(int(timeout * 1000), 1))
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._closed = False
        holding(_registry, lambda _: _daemons.add(self))
        self.kinds = self._take_turn(lambda session, _: session.kinds)

    def _drop(self) -> None:
        if self._session:
            self._session = None
            self._finalizer()

    def _connected(self) -> Session:
        if self._closed:
            raise DaemonError("the connection is closed", 101)
        if self._session and self._session.in_request:
            self._drop()
        try:
            if self._session:
                call("dispatch", self._session.handle)
        except DaemonError:
            self._drop()
        if not self._session:
            self._session = Session(self._options)
            self._finalizer: weakref.finalize = weakref.finalize(self, self._session.close)
            self._finalizer.atexit = False
        return self._session

    def _serve(self, work: Callable[[Session, Signals], _Result], signals: Signals, said: list[str]) -> _Result:
        session = self._connected()
        session.in_request = True
        try:
            return work(session, signals)
        finally:
            said += session.warnings
            session.warnings.clear()
            if session.rendering:
                self._drop()
            else:
                session.end_request()
                session.in_request = False

    def _take_turn(self, work: Callable[[Session, Signals], _Result]) -> _Result:
        said: list[str] = []

        def in_turn(signals: Signals) -> _Result:
            try:
                return self._serve(work, signals, said)
            except DaemonError:
                self._drop()
                raise

        result = holding(self._lock, in_turn)
        for line in said:
            warnings.warn(line, _library.BlurdWarning, stacklevel=3)
        return result

    def apply(self, picture: Any, *effects: Effects, out: Any = None, format: str | None = None, linear: bool = False,
              edge: str = "clamp", premultiplied: bool = False, animated: bool = False, clock: float = 0,
              stream: "Stream | None" = None) -> Any:
        """Applies the effects to a picture.

        Returns a result of the same type as `picture`, or bytes if that is a path. With `format` it returns the
        encoded bytes, and with `out`, an array or a path, it fills and returns that.
        """
        def work(session: Session, signals: Signals) -> Any:
            request = _Request(session, signals, picture, effects, linear, edge, premultiplied, animated)
            request.fields.update(clock=clock, stream=stream and session.stream(stream.key))
            return request.result(format, out)

        return self._take_turn(work)

    def variants(self, picture: Any, *effects: Effects, outputs: Sequence[Output], linear: bool = False,
                 edge: str = "clamp", premultiplied: bool = False, animated: bool = False) -> list[Any]:
        """A result for each output, from one decode and one run of the shared effects."""
        def work(session: Session, signals: Signals) -> list[Any]:
            request = _Request(session, signals, picture, effects, linear, edge, premultiplied, animated)
            wanted = [request.wanted(output.format) for output in outputs]
            listed = (_library.Output * len(outputs))(*(
                _library.sized(_library.Output, chain=session.chain(output.effects, request.alpha), **fields)
                for output, (fields, _) in zip(outputs, wanted)))
            buffers = request.run(outputs=listed, output_count=len(outputs))
            return [read(buffer) for buffer, (_, read) in zip(buffers, wanted)]

        return self._take_turn(work)

    def frames(self, pictures: Iterable[Any], *effects: Effects, fps: float = 24, format: str | None = None,
               linear: bool = False, edge: str = "clamp", premultiplied: bool = False) -> Iterator[Any]:
        """Yields a result for each frame of a video. Effects see its neighbours, and the clock advances by `fps`."""
        if not fps > 0:
            raise InvalidError(f"fps is a positive number, not {fps!r}", 1)
        key, waiting = next(_stream_keys), deque[_Request]()

        def step(number: int, picture: Any, session: Session, signals: Signals) -> list[Any]:
            if number and key not in session.queues:
                raise DaemonError("the daemon was lost, and with it the earlier frames", 101)
            frame = None
            if number >= 0:
                # The caller may reuse its array for the next frame.
                own = picture.copy() if isinstance(picture, np.ndarray) else picture
                waiting.append(pushed := _Request(session, signals, own, effects, linear, edge, premultiplied, False))
                session.give_away_staged()
                if not number:
                    session.queues[key] = call("queue_create", session.handle, pushed.chain, False)
                frame = _library.sized(_library.Frame, input=pushed.input, number=number, time=number / fps)
            call("queue_push", session.queues[key], frame)
            if not call("queue_frame", session.queues[key], 0):
                return []
            ready, request = _library.sized(_library.Request), waiting.popleft()
            call("queue_prepare", session.queues[key], ready, 0)
            request.signals, request.chain = signals, ready.chain
            request.fields.update(chain=ready.chain, stream=ready.stream, clock=ready.clock)
            return [request.result(format, None)]

        try:
            for number, picture in enumerate(pictures):
                yield from self._take_turn(functools.partial(step, number, picture))
            while waiting:
                yield from self._take_turn(functools.partial(step, -1, None))
        finally:
            self._end_stream(key)

    def assert_same(self, expected: Any, actual: Any, ignore: Sequence[_compare.Box] = (), budget: int = 0,
                    diff: str | os.PathLike[str] | None = None) -> None:
        """Raises AssertionError if the pictures do not look the same, after drawing the changes in the file `diff`."""
        __tracebackhide__ = True  # for pytest
        complaint = self._take_turn(lambda session, signals: _compare.complain(
            session, signals, (expected, actual), ignore, budget, Path(diff) if diff else None))
        if complaint:
            raise AssertionError(complaint)

    def stream(self) -> "Stream":
        return Stream(self)

    def _end_stream(self, key: int) -> None:
        session = self._session
        if session:
            session.dead_streams.append(key)

    def close(self) -> None:
        def end(_: Signals) -> None:
            self._closed = True
            self._drop()

        holding(self._lock, end)

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Stream:
    """Frames in order, of which `trail` and `velocity` keep what they need."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self.key = daemon, next(_stream_keys)
        weakref.finalize(self, daemon._end_stream, self.key)

    def apply(self, picture: Any, *effects: Effects, **options: Any) -> Any:
        return self._daemon.apply(picture, *effects, stream=self, **options)

    def close(self) -> None:
        """Makes the daemon forget the stream's earlier frames."""
        self._daemon._end_stream(self.key)

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_default: Daemon | None = None
_held: list[Daemon] = []


def default() -> Daemon:
    def connect(_: Signals) -> Daemon:
        global _default
        _default = _default or Daemon()
        return _default

    return _default or holding(_registry, connect)


def any_daemon() -> Daemon:
    ready = holding(_registry, lambda _: [daemon for daemon in _daemons if hasattr(daemon, "kinds")])
    return ready[0] if ready else default()


def _before_fork() -> None:
    """Takes every lock, so that no thread is inside the library while the process is copied."""
    _registry.acquire()
    _held.extend(_daemons)
    for daemon in _held:
        daemon._lock.acquire()


def _after_fork(in_child: bool) -> None:
    while _held:
        daemon = _held.pop()
        if in_child:
            daemon._drop()
        daemon._lock.release()
    _registry.release()


os.register_at_fork(before=_before_fork, after_in_parent=lambda: _after_fork(False),
                    after_in_child=lambda: _after_fork(True))
