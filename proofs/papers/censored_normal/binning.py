"""The information in binned data, which the paper offers as an explanation of (2.6)."""

import numpy as np

from proofs.papers.censored_normal.formulas import SETTING, Formulas
from proofs.papers.outline import Paper

# Bin widths, in units of sigma, and counts: the width shrinks while the span grows.
BINNINGS = [(1.0, 2), (0.25, 16), (0.05, 120), (0.01, 800), (0.001, 10_000)]


def binned_information(derived: Formulas, width: float, count: int) -> float:
    """The information of the multinomial law of the bins, in units of 1/sigma^2."""
    mu, sigma = SETTING["mu"], SETTING["sigma"]
    edges = SETTING["M"] - sigma * width * np.arange(count, -1, -1)
    below = derived.compiled(1 - derived.censored, "M", mu=mu, sigma=sigma)(edges)
    slope_below = derived.compiled(-derived.censored_slope, "M", mu=mu, sigma=sigma)(edges)
    masses, slopes = np.diff(below, prepend=0, append=1), np.diff(slope_below, prepend=0, append=0)
    return float(sigma**2 * np.sum(slopes**2 / masses))


def write(paper: Paper, derived: Formulas) -> None:
    limit = float(derived.compiled(derived.information, **SETTING)()) * SETTING["sigma"] ** 2
    values = [binned_information(derived, width, count) for width, count in BINNINGS]
    with paper.section("Binned data"):
        paper.say("""Put `K` bins of width `D` below `M`, one bin below those and one at `M`. The paper explains (2.6)
            as the limit of the information in the bin counts, as `D` shrinks and `K*D` grows.""")
        paper.observe(
            "Binning",
            f"At `w = 1.25` the binned information is positive and rises to within `1e-6` of `I(w)` = {limit:.8f}.",
            bool((np.diff([0, *values, limit]) > 0).all()) and limit - values[-1] < 1e-6,
        )
        paper.table(
            "The information in one binned observation, times `sigma^2`.",
            ["`D/sigma`", "`K`", "information", "shortfall"],
            [
                [f"{width:g}", f"{count:,}", f"{value:.8f}", f"{limit - value:.8f}"]
                for (width, count), value in zip(BINNINGS, values, strict=True)
            ],
        )
