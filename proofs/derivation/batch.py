"""Do many pieces of work on all cores, keeping their order."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from proofs.kernel.errors import InputError

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

# Starting workers takes about this long, so a batch that ends sooner is better off without them.
_START_SECONDS = 0.6
_ITEMS_A_WORKER = 4


def in_parallel(
    function: Callable[[_Item], _Answer], items: Iterable[_Item], jobs: int | None = None
) -> Iterator[_Answer]:
    """`map`, on `jobs` processes or else on every core. Processes, as precision and alarms belong to a process."""
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    waiting = deque(items)
    alone_until = time.monotonic() + _START_SECONDS
    while waiting and (jobs == 1 or len(waiting) == 1 or time.monotonic() < alone_until):
        yield function(waiting.popleft())
    if waiting:
        import joblib

        workers = min(jobs or min(joblib.cpu_count(), 2 + len(waiting) // _ITEMS_A_WORKER), len(waiting))
        yield from joblib.Parallel(workers, return_as="generator")(map(joblib.delayed(function), waiting))
