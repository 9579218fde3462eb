"""Each command from a cold start, and the function behind it once warm, on an input and on one ten times its size.

    python benchmarks/scaling.py [NAME ...]

Warm-up uses a third, smaller input, so that no answer is remembered.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

import proofs


def saved(name, text):
    Path(name).write_text(text)
    return name


def mixture_score(terms, x="x"):
    """The claim that gives the slope of the log of a mixture of normal distribution functions."""
    mixture = " + ".join(f"Phi({x} - {k})" for k in range(terms))
    slope = " + ".join(f"phi({x} - {k})" for k in range(terms))
    return f"diff(log({mixture}), {x}) = ({slope})/({mixture})"


def long_formula(terms):
    return " + ".join(f"{k}*Phi(x/{k})/sqrt(1 + y^{k})" for k in range(2, terms + 2))


def prove(terms):
    return [mixture_score(terms)], partial(proofs.prove, mixture_score(terms))


def recheck(terms):
    command = [sys.executable, "-m", "proofs", "prove", mixture_score(terms, "t")]
    subprocess.run([*command, "--certificate", "certificate.json"], check=True, capture_output=True)
    return ["certificate.json"], partial(proofs.recheck, "certificate.json")


def check(claims):
    lines = (f"1 - Phi(x) < phi(x)/x + exp(-{k}*x)/{claims} for x > 0" for k in range(1, claims + 1))
    path = saved("tails.claims", "\n".join(lines))
    return [path], partial(proofs.check, path)


def derive(parameters):
    """A die with one more face than it has parameters."""
    faces, names = range(parameters + 1), [f"p_{k}" for k in range(parameters)]
    shows = ["*".join(f"(x - {j})/({k - j})" for j in faces if j != k) for k in faces]
    chances = [*names, f"(1 - {' - '.join(names)})"]
    model = {
        "density": "*".join(f"{chance}^({indicator})" for chance, indicator in zip(chances, shows, strict=True)),
        "support": f"0 <= x <= {parameters}",
        "discrete": True,
        "params": {name: f"0 < {name} < 1/{parameters}" for name in names},
    }
    return [saved("die.json", json.dumps(model))], lambda: proofs.derive(model).text()


def fit(rows):
    generator = np.random.default_rng(rows)
    lives, ends = 40 * generator.lognormal(0, 0.7, rows), generator.uniform(20, 120, rows)
    table = np.column_stack([np.minimum(lives, ends), lives <= ends])
    np.savetxt("lives.csv", table, "%.7g", ",", header="time,event", comments="")
    return ["lives.csv", "--family", "lognormal"], partial(proofs.fit, "lognormal", "lives.csv")


def simulate(replicates):
    words = ["--family", "logistic", "--at", "mu=1", "s=2", "--censor-right", "3", "--replicates", str(replicates)]
    return words, partial(proofs.simulate, "logistic", {"mu": 1, "s": 2}, censor_right=3, replicates=replicates)


def paper(points):
    return ["--grid", str(points)], partial(proofs.run_paper, grid=points)


def to_latex(terms):
    return None, partial(proofs.to_latex, long_formula(terms))


def parse_latex(terms):
    return None, partial(proofs.parse_latex, proofs.to_latex(long_formula(terms)))


def to_sympy(terms):
    return None, partial(proofs.to_sympy, long_formula(terms))


# Each job with what its size counts, and the sizes for warming up and for the smaller input.
JOBS = [
    (prove, "components", 2, 10),
    (recheck, "components", 2, 10),
    (check, "claims", 2, 30),
    (derive, "parameters", 2, 1),
    (fit, "rows", 100, 100_000),
    (simulate, "replicates of 100", 100, 10_000),
    (paper, "grid points", 10, 1000),
    (to_latex, "terms", 2, 100),
    (parse_latex, "terms", 2, 100),
    (to_sympy, "terms", 2, 100),
]


def seconds(work):
    started = perf_counter()
    work()
    return f"{float(f'{perf_counter() - started:.2g}'):g} s"


def measure(job, size):
    words, function = job(size)
    command = [sys.executable, "-m", "proofs", job.__name__, *(words or ())]
    cold = "" if words is None else seconds(partial(subprocess.run, command, check=True, capture_output=True))
    return cold, seconds(function)


if __name__ == "__main__":
    print("| job | size | command | ten times | function | ten times |")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for job, unit, warm_up, size in JOBS:
            if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
                job(warm_up)[1]()
                (cold, warm), (cold_large, warm_large) = measure(job, size), measure(job, 10 * size)
                print(
                    f"| `{job.__name__}` | {size:,} {unit} | {cold} | {cold_large} | {warm} | {warm_large} |",
                    flush=True,
                )
