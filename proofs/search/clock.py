"""Time limits that interrupt whatever Python code is running."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any


class OutOfTime(BaseException):
    """A time limit has passed. Not an `Exception`, so that no library swallows it."""


class _Deadlines(threading.local):
    def __init__(self) -> None:
        self.stack: list[float] = []


_deadlines = _Deadlines()


def seconds_left() -> float:
    return min(_deadlines.stack, default=float("inf")) - monotonic()


def check_time(*_: Any) -> None:
    """Raise if a limit has passed. Long loops call this, for threads and systems that have no alarm."""
    if seconds_left() <= 0:
        raise OutOfTime


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the block once `seconds`, or an enclosing limit, have passed."""
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    depth, started = len(_deadlines.stack), monotonic()
    if has_alarm:
        handler, (pending, interval) = signal.signal(signal.SIGALRM, check_time), signal.getitimer(signal.ITIMER_REAL)
        hook = sys.unraisablehook
        sys.unraisablehook = lambda dropped: None if dropped.exc_type is OutOfTime else hook(dropped)
    try:
        _deadlines.stack.append(started + seconds)
        if has_alarm:
            # The alarm repeats, because one that lands in a finaliser is dropped.
            signal.setitimer(signal.ITIMER_REAL, min(max(seconds_left(), 1e-4), 1e6), 0.05)
        yield
    finally:
        del _deadlines.stack[depth:]
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, pending and max(pending - (monotonic() - started), 1e-4), interval)
            signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
            sys.unraisablehook = hook


@contextmanager
def uninterrupted() -> Iterator[None]:
    """No limit ends this block. One that has passed takes effect after it."""
    stack, _deadlines.stack = _deadlines.stack, []
    try:
        yield
    finally:
        _deadlines.stack = stack
