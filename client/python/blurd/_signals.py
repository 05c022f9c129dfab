"""Keeps signal handlers, such as the one that raises KeyboardInterrupt, out of the package's bookkeeping.

Python runs a handler between any two bytecodes. An exception there would lose a buffer that the library has just
made, or leave a cache half changed. So during a call the handlers are put off, and run where the call waits.
"""
import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

_Result = TypeVar("_Result")
# The signals whose handlers usually raise: for Ctrl-C, for a timeout, and for an orderly exit.
_DEFERRED = (signal.SIGINT, signal.SIGALRM, signal.SIGTERM)


class Signals:
    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[int, FrameType | None], Any]] = {}
        self._pending: list[tuple[int, FrameType | None]] = []
        self._defers = True

    def _defer(self, number: int, frame: FrameType | None) -> None:
        if self._defers:
            self._pending.append((number, frame))
        else:
            # Another signal's exception kept defer_during from restoring the original handler, so do that now.
            signal.signal(number, self._handlers[number])
            self._handlers[number](number, frame)

    def deliver(self) -> None:
        """Runs the handlers of the signals that have come. Call it only where an exception does no harm."""
        while self._pending:
            number, frame = self._pending.pop(0)
            self._handlers[number](number, frame)

    def defer_during(self, work: Callable[[], _Result]) -> _Result:
        if threading.current_thread() is not threading.main_thread():
            return work()
        try:
            for number in _DEFERRED:
                handler = signal.getsignal(number)
                if callable(handler):
                    self._handlers[number] = handler
                    signal.signal(number, self._defer)
            return work()
        finally:
            self._defers = False
            try:
                for deferred, original in self._handlers.items():
                    # A handler that ran meanwhile may have set another.
                    if signal.getsignal(deferred) == self._defer:
                        signal.signal(deferred, original)
            finally:
                self.deliver()


def holding(lock: "threading.Lock | threading.RLock", work: Callable[[Signals], _Result]) -> _Result:
    """Runs `work` under the lock, with signals deferred.

    With a plain `with`, a signal's exception could come just after the lock is taken, and leave it taken.
    """
    signals = Signals()

    def in_turn() -> _Result:
        while not lock.acquire(timeout=0.05):
            signals.deliver()
        try:
            return work(signals)
        finally:
            lock.release()

    return signals.defer_during(in_turn)
