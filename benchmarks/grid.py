"""Points a second of the grid on the variance ratio, beside SymPy's lambdify for mpmath, both at 50 digits."""

from time import process_time

import mpmath
import sympy

from numerics.precise import functions
from proofs.derivation.crosscheck import on_grid
from proofs.kernel.parser import parse_claim

POINTS = 10_000
ROUNDS = 3
CLAIM = "phi(w)/(Phi(w)*(1 - Phi(w))*(Phi(w)/phi(w) + phi(w)/(1 - Phi(w)) - w)) < 1"


def grid_rate() -> float:
    for cached in vars(functions).values():
        if hasattr(cached, "cache_clear"):
            cached.cache_clear()
    started = process_time()
    report = on_grid(parse_claim(CLAIM), POINTS, 50)
    assert report and report.agrees and not report.unresolved
    return report.points / (process_time() - started)


def lambdify_rate() -> float:
    """On [-8, 8] only: further out this form loses its digits and then divides by zero."""
    w = sympy.Symbol("w", real=True)
    density = sympy.exp(-(w**2) / 2) / sympy.sqrt(2 * sympy.pi)
    lower, upper = sympy.erfc(-w / sympy.sqrt(2)) / 2, sympy.erfc(w / sympy.sqrt(2)) / 2
    ratio = sympy.lambdify(w, density / (lower * upper * (lower / density + density / upper - w)), "mpmath")
    with mpmath.workdps(50):
        points = mpmath.linspace(-8, 8, POINTS)
        started = process_time()
        assert all(ratio(point) < 1 for point in points)
    return POINTS / (process_time() - started)


if __name__ == "__main__":
    ours, theirs = map(max, zip(*[(grid_rate(), lambdify_rate()) for _ in range(ROUNDS)], strict=True))
    print(f"statproof {ours:,.0f} points/s, lambdify {theirs:,.0f} points/s: {ours / theirs:.1f} times")
