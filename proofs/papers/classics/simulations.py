"""Sampling laws that no identity expresses, tested on seeded exponential samples."""

from math import sqrt
from typing import Any

import numpy as np
from scipy.special import chdtr, fdtr, ndtr

from numerics.replicates import Moments, run_chunks
from proofs.papers.classics.exponentials import BY_RATE
from proofs.papers.classics.family import Family
from proofs.papers.numeric import compiled
from proofs.papers.outline import Paper

SEED, REPLICATES, RATE = 1, 10_000, 2.0
SMALL, LARGE = 10, 1000
# The Kolmogorov-Smirnov distance that the right law exceeds one time in a thousand.
CRITICAL_DISTANCE = 1.95 / sqrt(REPLICATES)


def sample_means(n: int, stream: int = 0) -> Any:
    def chunk(generator: np.random.Generator, count: int) -> Any:
        return generator.exponential(1 / RATE, (count, n)).mean(axis=1)

    return np.concatenate(list(run_chunks(chunk, REPLICATES, 1000, (SEED, n, stream))))


def write(paper: Paper) -> None:
    theory = Family(paper, "Simulation", BY_RATE).theory
    rate = theory.symbols["lambda"]
    log_density = compiled(theory.log_density, "x", "lambda")
    bias, variance = (compiled(matrix[0], rate.name) for matrix in (theory.bias, theory.covariance))
    means = {n: sample_means(n) for n in (SMALL, 100, LARGE)}
    estimates = {n: 1 / mean for n, mean in means.items()}
    with paper.section("By simulation"):
        paper.say(f"""Exponential samples with rate {RATE:g} were drawn {REPLICATES:,} times from a fixed seed. A law is
            accepted if the Kolmogorov-Smirnov distance to it is below {CRITICAL_DISTANCE:.4f}, the 0.1% point.""")
        _test_law(
            paper,
            "the F law",
            f"For two samples of sizes {SMALL} and 5, the ratio of the means, each over its own `theta`, is F with "
            f"{2 * SMALL} and 10 degrees of freedom",
            fdtr(2 * SMALL, 10, means[SMALL] / sample_means(5, stream=1)),
        )
        errors = [float(np.mean(np.abs(estimate / RATE - 1) > 0.1)) for estimate in estimates.values()]
        paper.observe(
            "Simulation: consistency",
            f"The MLE of the rate is off by over a tenth in {errors[0]:.1%}, {errors[1]:.1%} and {errors[2]:.1%} of "
            f"samples of size {SMALL}, 100 and {LARGE}.",
            errors[0] > errors[1] > errors[2] and errors[2] < 0.01,
        )
        _test_law(
            paper,
            "asymptotic normality",
            f"At `n = {LARGE}` the MLE is normal, with the inverse information for its variance",
            ndtr((estimates[LARGE] - RATE) / sqrt(variance(RATE) / LARGE)),
        )
        # The log-density is linear in x, so the log-likelihood is n times its value at the mean.
        ratios = 2 * LARGE * (log_density(means[LARGE], estimates[LARGE]) - log_density(means[LARGE], RATE))
        _test_law(
            paper,
            "Wilks' law",
            f"At `n = {LARGE}` twice the log-likelihood ratio is chi-square with one degree of freedom",
            chdtr(1, np.maximum(ratios, 0)),
        )
        plain = Moments.of(estimates[SMALL] - RATE)
        corrected = Moments.of(estimates[SMALL] - bias(estimates[SMALL]) / SMALL - RATE)
        paper.numbers |= {"bias_mle": plain.mean, "bias_corrected": corrected.mean}
        paper.observe(
            "Simulation: bias correction",
            f"""At `n = {SMALL}` subtracting the estimated first-order bias takes the bias from {plain.mean:.3f} to
            `{corrected.mean:.3f}` (standard error {corrected.mean_error:.3f}), and the standard deviation from
            {plain.sd:.3f} to {corrected.sd:.3f}.""",
            abs(corrected.mean) < 3 * corrected.mean_error < plain.mean and corrected.sd < plain.sd,
        )


def _test_law(paper: Paper, name: str, words: str, probabilities: Any) -> None:
    """`probabilities` are the law's distribution function at the draws: uniform, if the law is right."""
    above = np.arange(1, REPLICATES + 1) / REPLICATES - np.sort(probabilities)
    distance = max(above.max(), 1 / REPLICATES - above.min())
    paper.observe(f"Simulation: {name}", f"{words}: the distance is {distance:.4f}.", distance < CRITICAL_DISTANCE)
