"""One connection of libblurd, and what lives on it. Its owner lets one thread in at a time."""
import ctypes
import numbers
import os
import select
import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from . import _arrays, _effects, _library
from ._arrays import Array
from ._effects import Effect
from ._library import DaemonError, Error, InvalidError, call, encode
from ._pictures import as_array

# The buffers kept for slices of one block of shared memory. The daemon counts each against the client.
_MAX_VIEWS = 8
# The entries in each of the caches of located arrays and parsed chains.
_MAX_CACHED = 16
# How often a wait lets signal handlers run, and how long a cancelled render may take to end.
_WAKE_SECONDS = 0.02
_CANCEL_SECONDS = 1


class Session:
    def __init__(self, options: Any) -> None:
        self.handle: int = call("connect", options)
        self._timeout = options.timeout_ms / 1000 if options.timeout_ms > 0 else float("inf")
        # Set during a request. If an exception leaves it set, the session may be inconsistent, and is dropped.
        self.in_request = False
        self.rendering = False  # the daemon has a request that it has not answered
        self.opened: list[tuple[int, os.stat_result]] = []  # the request's files, with their buffers
        self.warnings: list[str] = []
        self.streams: dict[int, int] = {}
        self.queues: dict[int, int] = {}  # keyed from the same counter as the streams
        # Imported buffers, by memory and layout. Finalizers run on any thread, so they only add to the two lists
        # below, and sweep() does the freeing.
        self._views: dict[weakref.ref[_arrays.Memory], dict[_arrays.Layout, int]] = {}
        self.dead_memory: list[weakref.ref[_arrays.Memory]] = []
        self.dead_streams: list[int] = []
        # Caches, so that a loop over frames does not locate its arrays and parse its text each time.
        self._located: dict[object, tuple[weakref.ref[Array], int]] = {}
        self._chains: dict[object, int] = {}
        self._staging: list[Array] = []
        self._staged = 0
        self.scope = ExitStack()
        self._outcomes: list[Error | list[int]] = []
        self._callback = _library.Callback(self._on_rendered)
        self._poll = select.poll()
        self._poll.register(call("fd", self.handle), select.POLLIN)
        try:
            self.kinds = _effects.describe(self.handle)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Frees everything. It disconnects first, so that a forked child sends nothing on its parent's socket."""
        call("disconnect", self.handle)
        self.scope.close()
        self.dead_memory += self._views
        self.dead_streams += [*self.streams, *self.queues]
        self._staging.clear()
        self.sweep()
        while self._chains:
            call("chain_destroy", self._chains.popitem()[1])

    def sweep(self) -> None:
        while self.dead_memory:
            for buffer in self._views.pop(self.dead_memory.pop(), {}).values():
                call("buffer_destroy", buffer)
        while self.dead_streams:
            key = self.dead_streams.pop()
            call("stream_destroy", self.streams.pop(key, None))
            call("queue_destroy", self.queues.pop(key, None))

    def end_request(self) -> None:
        self.scope.close()
        del self._staging[self._staged:]
        self._staged = 0
        self.opened.clear()
        self.sweep()

    def _on_rendered(self, _: object, pointer: Any) -> None:
        result = pointer.contents
        self.warnings += (line.decode(errors="replace") for line in result.warnings[:result.warning_count])
        made = [result.created] if result.created else result.outputs[:result.output_count]
        self._outcomes.append(_library.error_of(result.error.contents) if result.error else list(map(self.own, made)))

    def _wait(self, seconds: float, meanwhile: Callable[[], None]) -> None:
        end = time.monotonic() + seconds
        while not self._outcomes:
            meanwhile()
            if time.monotonic() > end:
                raise DaemonError(f"the daemon did not answer within {seconds * 1000:.0f} ms", 102)
            if self._poll.poll(_WAKE_SECONDS * 1000):
                call("dispatch", self.handle)

    def run(self, request: Any, meanwhile: Callable[[], None]) -> list[int]:
        """Renders, and returns the new buffers, which last until the request ends.

        `meanwhile` is called during the wait. If it raises, the render is cancelled.
        """
        call("submit", self.handle, request, self._callback, None)
        self.rendering = True
        try:
            self._wait(self._timeout, meanwhile)
        except DaemonError:
            raise
        except BaseException:
            # Until it answers, the daemon may still write the output.
            call("cancel", self.handle, None)
            with suppress(DaemonError):
                self._wait(_CANCEL_SECONDS, lambda: None)
            raise
        finally:
            self.rendering = not self._outcomes
            outcomes, self._outcomes = self._outcomes, []
        outcome = outcomes.pop()
        if isinstance(outcome, Error):
            raise type(outcome)(str(outcome), outcome.code)
        return outcome

    def own(self, buffer: int) -> int:
        """Takes over a buffer, and destroys it when the request ends."""
        self.scope.callback(call, "buffer_destroy", buffer)
        return buffer

    def stage(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        """A scratch array in shared memory. The next request reuses it if it asks for the same shape and type."""
        index, self._staged = self._staged, self._staged + 1
        if [(kept.shape, kept.dtype) for kept in self._staging[index:index + 1]] != [(shape, dtype)]:
            self._staging[index:index + 1] = [_arrays.empty(shape, dtype)]
        return self._staging[index]

    def give_away_staged(self) -> None:
        """Keeps later requests from reusing the memory that this one has staged so far."""
        del self._staging[:self._staged]
        self._staged = 0

    def view(self, array: Array, alpha: int) -> int | None:
        """A buffer that shares the array's memory, or None if the array has to be copied."""
        looks = (id(array), array.shape, array.strides, array.dtype, alpha)
        known = self._located.get(looks)
        if known and known[0]() is array:
            return known[1]
        found = _arrays.locate(array, alpha)
        if not found:
            return None
        memory, layout = found
        self.sweep()
        views = self._views.setdefault(weakref.ref(memory, self.dead_memory.append), {})
        if layout not in views:
            if len(views) == _MAX_VIEWS:
                self._located.clear()
                self.own(views.pop(next(iter(views))))
            described = _library.sized(_library.Layout, **layout._asdict())
            views[layout] = call("buffer_import", self.handle, memory.fd, described)
        if len(self._located) == _MAX_CACHED:
            self._located.clear()
        self._located[looks] = weakref.ref(array), views[layout]
        return views[layout]

    def _open(self, path: str) -> int:
        name, mark, part = path.rpartition("#")
        if not mark or os.path.exists(path) or not os.path.exists(name):
            name, part = path, ""
        # O_NONBLOCK, so that opening a pipe does not wait for a writer. The daemon refuses it.
        with open(name, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            buffer = self.own(call("buffer_import_pass", self.handle, file.fileno(), encode(part) or None))
            self.opened.append((buffer, os.fstat(file.fileno())))
        return buffer

    def buffer(self, picture: object, alpha: int) -> int:
        if isinstance(picture, (str, os.PathLike)):
            return self._open(os.fsdecode(picture))
        if isinstance(picture, (bytes, bytearray, memoryview)):
            data = bytes(picture)
            return self.own(call("buffer_from_bytes", self.handle, data, len(data)))
        buffer = self._pixels(as_array(picture), alpha)
        self.note_file_of(picture, buffer)
        return buffer

    def note_file_of(self, picture: object, buffer: int) -> None:
        """Records the file that a Pillow image was opened from, so that no output replaces it by accident."""
        name = getattr(picture, "filename", None)
        if name and os.path.isfile(name):
            self.opened.append((buffer, os.stat(name)))

    def _pixels(self, array: Array, alpha: int) -> int:
        count = _arrays.channels(array)
        buffer = self.view(array, alpha)
        if not buffer:
            staged = self.stage((*array.shape[:2], 2 if count == 2 else 4), _arrays.working_type(array))
            _arrays.pack(staged, array)
            buffer = self.view(staged, alpha if count == 4 else _library.OPAQUE)
        assert buffer
        return buffer

    def _add(self, chain: int, position: int, key: str, value: object, alpha: int) -> None:
        where = (chain, position, encode(key))
        if isinstance(value, np.ndarray) and not value.ndim:
            value = value.item()
        if isinstance(value, (bool, np.bool_)):
            value = "yes" if value else "no"
        if isinstance(value, tuple):
            value = "/".join(map(str, value))
        if isinstance(value, numbers.Real):
            call("chain_add_number", *where, float(value))
        elif isinstance(value, str):
            call("chain_add_text", *where, encode(value))
        else:
            call("chain_add_buffer", *where, self.buffer(value, alpha))

    def _parse(self, text: str, scope: ExitStack) -> int:
        chain: int = call("chain_parse", encode(text)) if text.strip() else call("chain_create")
        scope.callback(call, "chain_destroy", chain)
        return chain

    def _load_images(self, chain: int) -> list[bytes]:
        """Opens the files that the chain's image keys name, and returns their paths."""
        raised: list[BaseException] = []
        paths = []

        def load(_: object, path: bytes, __: object) -> Any:
            paths.append(path)
            try:
                return call("buffer_retain", self._open(os.fsdecode(path)))
            except BaseException as error:
                raised.append(error)

        try:
            call("chain_load_images", chain, self.handle, _library.Loader(load), None)
        finally:
            if raised:
                raise raised.pop() from None
        return paths

    def chain(self, effects: Sequence[str | Effect], alpha: int, linear: bool = False, edge: int = 0) -> int:
        key = (*effects, bool(linear), edge) if all(isinstance(effect, str) for effect in effects) else None
        if key in self._chains:
            return self._chains[key]
        scope = self.scope.enter_context(ExitStack())
        chain = self._build(effects, alpha, scope)
        call("chain_set_linear", chain, linear)
        call("chain_set_edge", chain, edge)
        if not self._load_images(chain) and key:
            scope.pop_all()
            if len(self._chains) == _MAX_CACHED:
                self.scope.callback(call, "chain_destroy", self._chains.pop(next(iter(self._chains))))
            self._chains[key] = chain
        return chain

    def _build(self, effects: Sequence[str | Effect], alpha: int, scope: ExitStack) -> int:
        for effect in effects:
            if not isinstance(effect, (str, Effect)):
                raise TypeError(f"an effect is text, or a call such as blurd.motion(length=20), not {effect!r}")
        # An effect with an empty list of regions changes no pixel, so it is left out.
        effects = [effect for effect in effects if isinstance(effect, str) or effect.keys.get("region") != []]
        texts = [effect if isinstance(effect, str) else f"{effect.name}:" for effect in effects]
        chain = self._parse(" ".join(texts), scope)
        position = 0
        for effect in effects:
            if isinstance(effect, str):
                position += len(names(self._parse(effect, self.scope) if len(effects) > 1 else chain))
                continue
            for key, values in effect.keys.items():
                for value in values if isinstance(values, list) else [values]:
                    self._add(chain, position, key, value, alpha)
            position += 1
        if position != len(names(chain)):
            raise InvalidError(f"in {texts}, one effect runs into the next; end an effect with no keys with a colon", 1)
        return chain

    def resizes(self, chain: int) -> bool:
        return any(name not in self.kinds or self.kinds[name].resizes
                   or call("chain_text", chain, i, b"show") == b"pair" for i, name in enumerate(names(chain)))

    def stream(self, key: int) -> int:
        self.sweep()
        if key not in self.streams:
            self.streams[key] = call("stream_create", self.handle)
        return self.streams[key]


def names(chain: int) -> list[str]:
    found: list[str] = []
    while name := call("chain_name", chain, len(found)):
        found.append(os.fsdecode(name))
    return found


def pixels_of(buffer: int, dtype: np.dtype[Any]) -> Array:
    """The buffer's RGBA pixels as an array, with no copy. It is valid only as long as the buffer."""
    layout = call("buffer_layout", buffer).contents
    data = (ctypes.c_char * call("buffer_size", buffer)).from_address(call("buffer_data", buffer))
    return np.frombuffer(data, dtype).reshape(layout.height, layout.width, 4)


def flatten(effects: Iterable[str | Effect | Iterable[str | Effect]]) -> list[Any]:
    return [one for some in effects for one in (some if isinstance(some, (list, tuple)) else [some])]
