"""Seeded Monte Carlo in chunks, with results that depend on neither the workers nor their number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from numerics.primitives import Values

_T = TypeVar("_T")


def _run_chunk(work: Callable[[np.random.Generator, int], _T], seed: tuple[int, ...], count: int) -> _T:
    return work(np.random.default_rng(np.random.SeedSequence(seed[0], spawn_key=seed[1:])), count)


def run_chunks(
    work: Callable[[np.random.Generator, int], _T],
    replicates: int,
    chunk: int,
    seed: int | tuple[int, ...],
    jobs: int = 1,
) -> Iterator[_T]:
    """Yield `work(generator, count)` for successive chunks of at most `chunk` replicates.

    Each chunk's generator depends only on `seed` and the chunk's place. A tuple `(seed, k)` gives experiment k
    a stream of its own. `jobs` other than 1 goes through joblib: threads, unless the caller has chosen a backend.
    """
    stream = seed if isinstance(seed, tuple) else (seed,)
    tasks = ((work, (*stream, start // chunk), min(chunk, replicates - start)) for start in range(0, replicates, chunk))
    if jobs == 1:
        yield from (_run_chunk(*task) for task in tasks)
        return
    from joblib import Parallel, delayed

    yield from Parallel(jobs, prefer="threads", return_as="generator")(delayed(_run_chunk)(*task) for task in tasks)


@dataclass(frozen=True)
class Moments:
    """Sums of the first four powers of `value - centre`. Those of chunks add up, so memory stays constant.

    >>> total = Moments.of([1.0, 2.0], centre=2) + Moments.of([3.0, float("nan")], centre=2)
    >>> total.count, total.mean, total.variance
    (3, 2.0, 1.0)
    """

    centre: float
    count: int
    sums: tuple[float, ...]

    @classmethod
    def of(cls, values: Values, centre: float = 0.0) -> "Moments":
        """The moments of the finite values. A `centre` near their mean avoids cancellation."""
        gaps = np.asarray(values, dtype=float) - centre
        gaps = gaps[np.isfinite(gaps)]
        squares = gaps * gaps
        return cls(centre, gaps.size, tuple(float(t.sum()) for t in (gaps, squares, squares * gaps, squares * squares)))

    def __add__(self, other: "Moments") -> "Moments":
        sums = tuple(a + b for a, b in zip(self.sums, other.sums, strict=True))
        return Moments(self.centre, self.count + other.count, sums)

    def _raw(self, order: int) -> float:
        return self.sums[order - 1] / self.count if self.count > 1 else float("nan")

    @property
    def mean(self) -> float:
        return self.centre + self._raw(1)

    @property
    def variance(self) -> float:
        return max(self._raw(2) - self._raw(1) ** 2, 0.0) * self.count / max(self.count - 1, 1)

    @property
    def sd(self) -> float:
        return self.variance**0.5

    @property
    def mean_error(self) -> float:
        """The Monte Carlo standard error of `mean`; likewise for the other two."""
        return self.sd / max(self.count, 1) ** 0.5

    @property
    def variance_error(self) -> float:
        m1, m2, m3, m4 = map(self._raw, (1, 2, 3, 4))
        fourth = m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * (m1 * m1) * (m1 * m1)
        return (max(fourth - (m2 - m1 * m1) * (m2 - m1 * m1), 0.0) / max(self.count, 1)) ** 0.5

    @property
    def sd_error(self) -> float:
        return self.variance_error / (2 * self.sd) if self.sd else 0.0
