"""Time the closed form of the Fisher information beside plain SymPy integration, on the models in tests/data.

    python benchmarks/information.py [SECONDS]

statproof's time includes its checks by quadrature. SymPy gets SECONDS a model (default 10), and its answer is usable
if it has no integral or sum left and has the reference value. Each run is a fork of one warmed-up process.
"""

import json
import multiprocessing
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
import sympy as sp

import proofs
from proofs.models.observation import Observation
from proofs.search.clock import OutOfTime, time_limit
from proofs.syntax.normal_functions import Phi, phi

DATA = Path(__file__).parents[1] / "tests" / "data"
WARM_UP = {"density": "a^2*x*exp(-a*x)", "support": "x > 0", "params": ["a > 0"]}


def by_statproof(row):
    return proofs.derive(row, timeout=0).information


def by_sympy(row):
    """The mean of minus the Hessian, with the same symbols, and so the same known signs, as statproof uses."""
    model = Observation(proofs.Model.load(row))
    x, parameters = model.x, model.parameters
    density = model.density.replace(phi, lambda w: phi(w).rewrite(sp.exp))
    density = density.replace(Phi, lambda w: (1 + sp.erf(w / sp.sqrt(2))) / 2)

    def total(function, lower, upper):
        if model.model.discrete:
            return sp.summation(function, (x, lower + 1, upper))
        return sp.integrate(function, (x, lower, upper), conds="none")

    def hessian(value):
        return sp.hessian(sp.expand_log(sp.log(value), force=True), parameters)

    cuts = model.thresholds
    start, stop = cuts.get("truncate_left", model.support[0]), cuts.get("truncate_right", model.support[1])
    left, exact, right = pairwise([start, cuts.get("censor_left", start), cuts.get("censor_right", stop), stop])
    seen = total(density, start, stop) if (start, stop) != model.support else sp.S.One
    mean = hessian(density).applyfunc(lambda entry: total(sp.simplify(entry) * density, *exact))
    for probability in (total(density, *span) for span in (left, right) if span[0] != span[1]):
        mean += probability * hessian(probability)
    fixed = {model.symbols[name]: proofs.to_sympy(value) for name, value in model.fixed.items()}
    return sp.simplify(hessian(seen) - mean / seen).subs(fixed)


def is_right(matrix, row):
    if matrix is None or matrix.has(sp.Integral, sp.Sum):
        return False
    values = matrix.subs({symbol: sp.Rational(row["at"][symbol.name]) for symbol in matrix.free_symbols}).evalf(20)
    return np.allclose(np.array(values, dtype=complex), np.array(row["information"], dtype=float), 1e-9, 1e-12)


def timed(method, row, limit):
    """Seconds of processor time, and `usable`, `unusable` or `timed out`."""
    started = time.process_time()
    try:
        with time_limit(limit):
            matrix = method(row)
        seconds = time.process_time() - started
        return seconds, "usable" if is_right(matrix, row) else "unusable"
    except OutOfTime:
        return time.process_time() - started, "timed out"
    except (ArithmeticError, AttributeError, NotImplementedError, TypeError, ValueError, sp.PolynomialError):
        return time.process_time() - started, "unusable"


def main(limit):
    lines = [line for name in ("models", "more_models") for line in (DATA / f"{name}.jsonl").read_text().splitlines()]
    rows = [row for row in map(json.loads, lines) if row.get("closed_form")]
    methods = {"statproof": by_statproof, "SymPy": by_sympy}
    results = {name: [] for name in methods}
    for method in methods.values():
        method(WARM_UP)
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for row in rows:
            for name, method in methods.items():
                results[name].append(pool.apply(timed, (method, row, limit)))
            print(
                f"{row['id']:36}", *(f"{runs[-1][0]:7.3f} s {runs[-1][1]:10}" for runs in results.values()), flush=True
            )
    medians = {name: median(seconds for seconds, _ in runs) for name, runs in results.items()}
    for name, runs in results.items():
        outcomes = [outcome for _, outcome in runs]
        counts = f"{outcomes.count('usable')} of {len(rows)} usable, {outcomes.count('timed out')} timed out"
        print(f"{name}: {counts}, median {medians[name]:.3f} s")
    print(f"SymPy's median over statproof's: {medians['SymPy'] / medians['statproof']:.1f}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10.0)
