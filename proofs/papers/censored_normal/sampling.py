"""The estimators in finite samples: the paper's simulation, and the exact variance of the count estimator."""

from functools import partial
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from numerics.plots import GUIDE
from numerics.replicates import Moments, run_chunks
from proofs.papers.censored_normal.formulas import SETTING, Formulas
from proofs.papers.outline import Paper, Step

SEED = 1
SIZE, REPLICATES = 100, 100_000
FIGURE_SIZES, FIGURE_REPLICATES = (20, 50, 200, 500, 1000), 10_000
# The paper's figures are simulated too, so they are allowed the error of a run of this length.
PRINTED_REPLICATES = 10_000
PRINTED = {"mu_Q": (49.26, 7.05), "mu_EM": (49.97, 4.03)}
_DRAWS_IN_A_CHUNK = 1_000_000


class CountLaw(NamedTuple):
    """Of the count estimator, given that some values are censored and some are not; and the paper's (2.2)."""

    mean: float
    variance: float
    printed_variance: float


def count_law(derived: Formulas, n: int) -> CountLaw:
    n_1, censored = np.arange(1, n), derived.compiled(derived.censored, **SETTING)()
    ways = gammaln(n + 1) - gammaln(n_1 + 1) - gammaln(n - n_1 + 1)
    masses = np.exp(ways + n_1 * np.log1p(-censored) + (n - n_1) * np.log(censored))
    estimates = derived.compiled(derived.count_estimator, "n_1", n=n, **SETTING)(n_1)
    mean = np.average(estimates, weights=masses)
    quantiles = SETTING["M"] - estimates
    printed = masses @ (quantiles - masses @ quantiles) ** 2
    return CountLaw(float(mean), float(np.average((estimates - mean) ** 2, weights=masses)), float(printed))


def simulate(derived: Formulas, n: int, replicates: int) -> dict[str, Moments]:
    """Both estimators on each sample that has censored and uncensored values. EM runs on all samples at once."""
    mu, sigma, threshold = SETTING["mu"], SETTING["sigma"], SETTING["M"]
    by_count = derived.compiled(derived.count_estimator, "n_1", n=n, M=threshold, sigma=sigma)
    step = derived.compiled(derived.em_map, "mu", "n_1", "A", n=n, M=threshold, sigma=sigma)

    def chunk(generator: np.random.Generator, count: int) -> tuple[Moments, Moments]:
        values = generator.normal(mu, sigma, (count, n))
        is_exact = values <= threshold
        counts, sums = is_exact.sum(axis=1), (values * is_exact).sum(axis=1)
        is_mixed = (counts > 0) & (counts < n)
        n_1, total = counts[is_mixed], sums[is_mixed]
        previous = start = by_count(n_1)
        while np.abs((current := step(previous, n_1, total)) - previous).max(initial=0) > 1e-10 * sigma:
            previous = current
        return Moments.of(start, mu), Moments.of(current, mu)

    chunks = zip(*run_chunks(chunk, replicates, _DRAWS_IN_A_CHUNK // n, (SEED, n)), strict=True)
    return {name: sum(rest, first) for name, (first, *rest) in zip(PRINTED, chunks, strict=True)}


def write(paper: Paper, derived: Formulas) -> None:
    runs = {n: simulate(derived, n, FIGURE_REPLICATES) for n in FIGURE_SIZES}
    runs[SIZE] = simulate(derived, SIZE, REPLICATES)
    for name, key in (("mu_Q", "q"), ("mu_EM", "em")):
        moments = runs[SIZE][name]
        paper.numbers |= {f"mean_{key}": moments.mean, f"sd_{key}": moments.sd, f"sd_{key}_error": moments.sd_error}
    with paper.section("The estimators in finite samples"):
        paper.say(f"""The paper's setting is `mu = 50`, `sigma = 40` and `M = 100`, so `w = 1.25`. With `n = {SIZE}`
            it was simulated {REPLICATES:,} times from a fixed seed, keeping the samples with `0 < n_1 < n`. Two
            numbers are said to agree when they differ by less than three Monte Carlo standard errors. The paper's own
            numbers are allowed the error of {PRINTED_REPLICATES:,} replicates as well.""")
        _printed_numbers(paper, runs[SIZE])
        _asymptotics(paper, derived, runs)
        _exact_variance(paper, derived, runs[SIZE]["mu_Q"])


def _printed_numbers(paper: Paper, run: dict[str, Moments]) -> None:
    allowance = 3 * hypot(1, sqrt(REPLICATES / PRINTED_REPLICATES))
    steps: list[Step] = []
    for name, (mean, variation) in PRINTED.items():
        found = run[name]
        words = f"""The mean of `{name}` is {found.mean:.3f} (standard error {found.mean_error:.3f}) and its standard
            deviation {found.sd:.3f} ({found.sd_error:.3f}). They agree with the paper's mean {mean} and “variation”
            {variation}; the variance is {found.variance:.2f}."""
        misses = abs(found.mean - mean) / found.mean_error, abs(found.sd - variation) / found.sd_error
        steps.append(paper.observe(f"Simulation: {name.removeprefix('mu_')} estimator", words, max(misses) < allowance))
    by_formula = paper.claim(
        "Simulation: (2.6) in this setting",
        f"4.03 < sqrt(40^2/({SIZE}*I(1.25))) < 4.04",
        "The square root of the asymptotic variance is the paper's “variation”.",
    )
    paper.find(
        f"""The “variations” 7.05 and 4.03 are standard deviations, not variances. Simulation gives standard deviations
        {run["mu_Q"].sd:.2f} and {run["mu_EM"].sd:.2f}, so variances {run["mu_Q"].variance:.1f} and
        {run["mu_EM"].variance:.1f}.""",
        *steps,
        by_formula,
    )


def _asymptotics(paper: Paper, derived: Formulas, runs: dict[int, dict[str, Moments]]) -> None:
    largest = max(runs)
    for label, name, variance in (("(2.1)", "mu_Q", derived.count_variance), ("(2.6)", "mu_EM", derived.variance)):
        found, predicted = runs[largest][name], sqrt(derived.compiled(variance, n=largest, **SETTING)())
        paper.observe(
            f"Simulation: {label} in large samples",
            f"""At `n = {largest}` the standard deviation of `{name}` is {found.sd:.3f} ({found.sd_error:.3f}), which
            agrees with {predicted:.3f} by {label}.""",
            abs(found.sd - predicted) < 3 * found.sd_error,
        )
    paper.figure(
        f"""The spread of the two estimators against `n`, and the ratio of their variances, which nears `R(1.25)`.
        Points are simulated, at least {FIGURE_REPLICATES:,} times each; lines are (2.1), (2.6) and (2.7).""",
        partial(_draw_spreads, derived, runs),
        panels=2,
    )
    paper.figure(
        "The asymptotic variances (2.1) and (2.6), in units of `sigma^2/n`, and their ratio (2.7).",
        partial(_draw_variances, derived),
        panels=2,
    )


def _exact_variance(paper: Paper, derived: Formulas, simulated: Moments) -> None:
    paper.say("""The estimator `mu_Q` depends on the count alone, so its law can be summed exactly. Let `b_i` be the
        binomial probability of `i` uncensored values and `z_i = Phiinv(i/n)`. Formula (2.2) is `sigma^2` times the sum
        of `b_i*(z_i - z_bar)^2` for `0 < i < n`, where `z_bar` is the sum of `b_i*z_i`. The exact variance given
        `0 < n_1 < n` has every `b_i`, in both sums, divided by the probability of that event.""")
    laws = {n: count_law(derived, n) for n in (20, 50, SIZE, 1000)}
    small, large = laws[20], laws[SIZE]
    paper.numbers |= {"exact_mean_q": large.mean, "exact_sd_q": sqrt(large.variance)}
    exact = paper.observe(
        "(2.2): exact law",
        f"""At `n = {SIZE}` the exact mean is {large.mean:.6f} and the exact standard deviation
        {sqrt(large.variance):.5f}. Both agree with the simulation.""",
        abs(large.mean - simulated.mean) < 3 * simulated.mean_error
        and abs(large.variance - simulated.variance) < 3 * simulated.variance_error,
    )
    errors = [abs(law.printed_variance / law.variance - 1) for law in (small, large)]
    approximation = paper.observe(
        "(2.2): an approximation",
        f"It is off by over 5% at `n = 20`, and by under 0.01% at `n = {SIZE}`.",
        errors[0] > 0.05 and errors[1] < 1e-4,
    )
    by_delta = derived.compiled(derived.count_variance, "n", **SETTING)
    paper.table(
        "The variance of `mu_Q`.",
        ["`n`", "exact", "by (2.2)", "by (2.1)"],
        [[str(n), *(f"{v:.4f}" for v in (law.variance, law.printed_variance, by_delta(n)))] for n, law in laws.items()],
    )
    paper.find(
        f"""(2.2) is offered as an approximation, and is good only for large `n`. The exact conditional variance has
        every `b_i`, the inner ones too, divided by the probability that `0 < n_1 < n`. At `n = {SIZE}`, (2.2) gives
        {large.printed_variance:.4f} against {large.variance:.4f}; at `n = 20`, {small.printed_variance:.3f} against
        {small.variance:.3f}.""",
        exact,
        approximation,
    )


def _draw_spreads(derived: Formulas, runs: dict[int, dict[str, Moments]], spreads: Any, ratios: Any) -> None:
    sizes = np.array(sorted(runs))
    for name, variance in (("Q", derived.count_variance), ("EM", derived.variance)):
        (line,) = spreads.loglog(sizes, np.sqrt(derived.compiled(variance, "n", **SETTING)(sizes)), linewidth=0.8)
        found = [runs[n][f"mu_{name}"].sd for n in sizes]
        spreads.plot(sizes, found, "o", color=line.get_color(), label=rf"$\mu_\mathrm{{{name}}}$")
    spreads.set_yticks(ticks := [1, 2, 5, 10, 20], map(str, ticks))
    spreads.set_ylabel("standard deviation")
    ratios.semilogx(sizes, [runs[n]["mu_EM"].variance / runs[n]["mu_Q"].variance for n in sizes], "ko")
    ratios.axhline(derived.compiled(derived.ratio, **SETTING)(), **GUIDE)
    ratios.set(ylabel="ratio of variances", ylim=(0, 0.6))
    for axes in (spreads, ratios):
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
        axes.set_xlabel("$n$")


def _draw_variances(derived: Formulas, variances: Any, ratio: Any) -> None:
    w = np.linspace(-4, 4, 321)
    standard = partial(derived.compiled, mu=0, sigma=1, n=1)
    variances.semilogy(w, standard(derived.count_variance, "M")(w), label=r"$\mu_\mathrm{Q}$")
    variances.semilogy(w, standard(derived.variance, "M")(w), label=r"$\mu_\mathrm{EM}$")
    variances.set(xlabel="$w$", ylabel="variance")
    ratio.plot(w, standard(derived.ratio, "M")(w), "k")
    ratio.axhline(1, **GUIDE)
    ratio.set(xlabel="$w$", ylabel="$R(w)$")
