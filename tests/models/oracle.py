"""Information and bias by mpmath, in Cox and Snell's own form. It shares only the parser with the product.

`python -m tests.models.oracle` writes its values into tests/data/more_models.jsonl.
"""

import json
from itertools import pairwise, product
from pathlib import Path

import mpmath as mp
import sympy as sp

from proofs import Model, to_sympy

DATA = Path(__file__).parents[1] / "data"
_NORMAL = {"phi": mp.npdf, "Phi": mp.ncdf}


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def _number(term, values):
    return mp.mpf(str(to_sympy(term, values).evalf(40)).replace("oo", "inf"))


@mp.workdps(25)
def information_and_bias(row):
    model = Model.load(row)
    values = {name: to_sympy(value) for name, value in model.at.items()}
    x, symbols = sp.Symbol("x", real=True), {name: sp.Symbol(name, real=True) for name in values}
    density, names = to_sympy(model.density), [symbols[name] for name in model.params]
    at, places = {symbols[name]: value for name, value in values.items()}, range(len(names))

    def compiled(expression):
        return sp.lambdify(x, expression.subs(at), [_NORMAL, "mpmath"], cse=True)

    f = compiled(density)
    first = [compiled(density.diff(a)) for a in names]
    second = [[compiled(density.diff(a, b)) for b in names] for a in names]

    def total(function, lower, upper):
        if model.discrete:
            return mp.fsum(function(mp.mpf(k)) for k in range(int(lower) + 1, int(min(upper, 400)) + 1))
        cuts = [cut for cut in (-8, -2, mp.mpf(1) / 3, 1, 3, 8, 30) if lower < cut < upper]
        # A tail that is already nothing at 60 is cut there: mpmath takes ages over a double exponential far out.
        start, stop = (
            60 * mp.sign(end) if mp.isinf(end) and f(60 * mp.sign(end)) < 1e-40 else end for end in (lower, upper)
        )
        return mp.quad(function, [start, *cuts, stop])

    def jet(lower, upper):
        """A region's probability with its first and second derivatives."""
        integrals = [[total(g, lower, upper) for g in line] for line in ([f], first, *second)]
        return integrals[0][0], integrals[1], integrals[2:]

    lower, upper = (_number(end, values) for end in model.edges.ends)
    cuts = {kind: _number(cut, values) for kind, cut in model.cuts.items()}
    start, stop = cuts.get("truncate_left", lower), cuts.get("truncate_right", upper)
    left, right = cuts.get("censor_left", start), cuts.get("censor_right", stop)
    cells = [jet(a, b) for a, b in list(pairwise([start, left, right, stop]))[::2] if a < b]
    seen = (
        jet(start, stop) if (start, stop) != (lower, upper) else (1, [0] * len(names), [[0] * len(names)] * len(names))
    )

    def logarithmic(p, slopes, curvatures):
        score = [slope / p for slope in slopes]
        return score, [[curvatures[i][j] / p - score[i] * score[j] for j in places] for i in places]

    shift, known = logarithmic(*seen), {}

    def share(moment, p, slopes, curvatures):
        score, hessian = logarithmic(p, slopes, curvatures)
        score = [score[i] - shift[0][i] for i in places]
        return p * moment(score, [[hessian[i][j] - shift[1][i][j] for j in places] for i in places])

    def exact(moment, value):
        if value not in known:
            try:
                known[value] = f(value), [g(value) for g in first], [[g(value) for g in line] for line in second]
            except ZeroDivisionError:  # a node has rounded onto an end
                known[value] = (0,)
        return share(moment, *known[value]) if known[value][0] and mp.isfinite(known[value][0]) else 0

    def mean(moment):
        return (
            total(lambda value: exact(moment, value), left, right) + sum(share(moment, *cell) for cell in cells)
        ) / seen[0]

    information = mp.matrix([[mean(lambda s, _, i=i, j=j: s[i] * s[j]) for j in places] for i in places])
    inverse = information**-1

    def pull(r):
        return mean(
            lambda s, h: s[r] * mp.fsum(inverse[t, u] * (s[t] * s[u] + h[t][u]) for t, u in product(places, places))
        )

    return information.tolist(), list(-inverse * mp.matrix([pull(r) for r in places]) / 2)


if __name__ == "__main__":
    models = rows("more_models.jsonl")
    for row in models:
        information, bias = information_and_bias(row)
        row["information"] = [[mp.nstr(mp.chop(entry, 1e-14), 14) for entry in line] for line in information]
        row["bias"] = [mp.nstr(mp.chop(entry, 1e-13), 14) for entry in bias]
    (DATA / "more_models.jsonl").write_text("".join(json.dumps(row) + "\n" for row in models))
