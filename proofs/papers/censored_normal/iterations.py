"""EM run in floating point, to see it do what Theorem 2 predicts."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import brentq

from numerics.em import EMRun, run_em
from numerics.plots import GUIDE
from proofs.papers.censored_normal.formulas import Formulas
from proofs.papers.outline import Paper

FAR = 1e6


@dataclass(frozen=True)
class Data:
    n: int
    n_1: int
    A: float
    M: float
    sigma: float


EXAMPLE = Data(n=50, n_1=10, A=2, M=3, sigma=2)


class Problem:
    """The derived formulas, compiled for one data set."""

    def __init__(self, derived: Formulas, data: Data) -> None:
        compiled = partial(derived.compiled, **vars(data))
        self.data = data
        self.step = compiled(derived.em_map, "mu")
        self.loglik = compiled(derived.loglikelihood, "mu")
        self.mu_q = float(compiled(derived.count_estimator)())
        reach = 100 * data.sigma
        self.root = brentq(compiled(derived.score, "mu"), data.M - reach, data.M + reach, xtol=1e-14)
        self.rate = float(compiled(derived.em_slope, "mu")(self.root))
        starts = {
            "`mu_Q`": self.mu_q,
            "`x_bar`": data.A / data.n_1,
            "`M - 10^6*sigma`": data.M - FAR * data.sigma,
            "`M + 10^6*sigma`": data.M + FAR * data.sigma,
        }
        self.runs = {name: run_em(self.step, start, self.loglik) for name, start in starts.items()}


def write(paper: Paper, derived: Formulas) -> None:
    example, heavy = Problem(derived, EXAMPLE), Problem(derived, replace(EXAMPLE, n=10_000))
    first = example.runs["`mu_Q`"]
    paper.numbers |= {"mu_q": example.mu_q, "em_limit": float(first.limit), "em_rate": first.rate}
    with paper.section("EM at work"):
        paper.say("""The derived map was compiled for NumPy and iterated until it stopped moving, on the paper's example
            (3.1), where `n = 50`, `n_1 = 10`, `A = 2`, `M = 3` and `sigma = 2`, and again with `n = 10000`. The
            root of the score was found separately, by Brent's method.""")
        _confirm(paper, "(3.1)", example)
        _confirm(paper, "99.9% censored", heavy)
        paper.table(
            "Each run of EM. The rate is the ratio of successive steps near the limit.",
            ["start", "`n`", "iterations", "limit", "rate"],
            [_row(name, problem.data, run) for problem in (example, heavy) for name, run in problem.runs.items()],
        )
        paper.figure(
            "The EM map against the diagonal under (3.1), and the path from `mu_Q`, enlarged on the right.",
            partial(_draw, example),
            panels=2,
        )


def _confirm(paper: Paper, name: str, problem: Problem) -> None:
    runs = problem.runs.values()
    paper.observe(
        f"EM runs: {name}, monotone",
        "From all four starts the iterates move one way, and the likelihood never falls.",
        all(run.converged and run.monotone and run.never_falls for run in runs),
    )
    paper.observe(
        f"EM runs: {name}, limit",
        f"Each run ends within `1e-9` of the score's root, {problem.root:.12f}.",
        all(abs(run.limit - problem.root) < 1e-9 for run in runs),
    )
    paper.observe(
        f"EM runs: {name}, rate",
        f"Each observed rate is within `1e-6` of `diff(f(mu), mu)` at the MLE, {problem.rate:.8f}.",
        all(abs(run.rate - problem.rate) < 1e-6 for run in runs),
    )


def _row(start: str, data: Data, run: EMRun) -> list[str]:
    return [start, f"{data.n:,}", f"{run.iterations:,}", f"{run.limit:.10f}", f"{run.rate:.6f}"]


def _draw(problem: Problem, whole: Any, enlarged: Any) -> None:
    staircase = np.repeat(problem.runs["`mu_Q`"].path, 2)
    for axes, mu in ((whole, np.linspace(-4, 12, 200)), (enlarged, np.linspace(4, 4.8, 50))):
        axes.plot(mu, problem.step(mu), label=r"$f(\mu)$")
        axes.plot(mu, mu, label="diagonal", **GUIDE)
        axes.plot(staircase[:-1], staircase[1:], linewidth=1, label="EM path")
        axes.plot(problem.root, problem.root, "ko", label="MLE")
        axes.set_xlabel(r"$\mu$")
