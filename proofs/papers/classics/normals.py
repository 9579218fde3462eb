"""The normal law and its relatives."""

import sympy as sp

from proofs.papers.classics.family import family
from proofs.papers.outline import Paper


def write(paper: Paper) -> None:
    _by_variance(paper)
    _by_deviation(paper)
    _lognormal(paper)
    _correlated(paper)
    _truncated(paper)


def _by_variance(paper: Paper) -> None:
    with family(paper, "Normal by variance", "normal_variance") as law:
        law.estimator("mu", "x_bar", "n*(mu_hat - mu)/v")
        law.estimator(
            "v",
            "sum((x_i - x_bar)^2, i, 1, n)/n",
            "n*(v_hat + (mu_hat - mu)^2 - v)/(2*v^2)",
            "At `mu = mu_hat` it changes sign once, from positive to negative, at `v_hat`.",
        )
        law.claim("invariance", "mu_hat^2 + v_hat = sum(x_i^2, i, 1, n)/n", "The MLE of `mu^2 + v` is the mean square.")
        law.claim("squares about the truth", "v_hat = sum((x_i - mu)^2, i, 1, n)/n - (x_bar - mu)^2")
        paper.let("g(x, v) = f(x)", shown=False)
        law.claim(
            "law of the mean",
            f"{law.mean('exp(t*x/n)')}^n = integral(exp(t*x)*g(x, v/n), x, -oo, oo)",
            "With `g(x, a)` for the density at variance `a`, the moment generating functions are equal.",
        )
        law.claim(
            "exact bias of the variance",
            f"{law.mean('(x - mu)^2')} - integral((x - mu)^2*g(x, v/n), x, -oo, oo) - v = -v/n",
            "By the last two steps.",
        )


def _by_deviation(paper: Paper) -> None:
    with family(paper, "Normal by deviation", "normal") as law:
        law.information("1/sigma^2", "0", "2/sigma^2")
        law.bias("sigma", "-3*sigma/(4*n)")
        law.greatest_at_truth("mu", "(t - mu)^2/(2*sigma^2)")


def _lognormal(paper: Paper) -> None:
    with family(paper, "Lognormal", "lognormal") as law:
        law.estimator("mu", "sum(log(x_i), i, 1, n)/n", "n*(mu_hat - mu)/sigma^2")
        law.claim(
            "the normal on logarithms",
            "ell = sum(log(phi((log(x_i) - mu)/sigma)/sigma), i, 1, n) - sum(log(x_i), i, 1, n)",
            "The last term has no parameter in it, so both MLEs are those of the normal on `log(x)`.",
        )
        law.information("1/sigma^2", "0", "2/sigma^2")


def _correlated(paper: Paper) -> None:
    with paper.section("Correlated normal"):
        paper.say("A pair has means `a` and `b`, known deviations `s > 0` and `t > 0`, and correlation `-1 < rho < 1`.")
        paper.assume("s > 0, t > 0, -1 < rho < 1")
        paper.let(
            "q(u, v) = (u^2 - 2*rho*u*v + v^2)/(1 - rho^2)",
            "f(x, y) = exp(-q((x - a)/s, (y - b)/t)/2)/(2*pi*s*t*sqrt(1 - rho^2))",
            "ell(a, b) = sum(log(f(x_i, y_i)), i, 1, n)",
        )
        paper.let("x_bar = sum(x_i, i, 1, n)/n", "y_bar = sum(y_i, i, 1, n)/n", shown=False)
        paper.claim(
            "Correlated normal: MLE",
            "ell(x_bar, y_bar) - ell(a, b) = n*q((x_bar - a)/s, (y_bar - b)/t)/2",
            "The form `q` is positive away from the origin, by the next step, so the MLE is the sample mean.",
        )
        paper.claim("Correlated normal: a positive form", "q(u, v) = (u - rho*v)^2/(1 - rho^2) + v^2")
        inverse = sp.Matrix(2, 2, [paper.symbolic(entry) for entry in ("s^2", "rho*s*t", "rho*s*t", "t^2")]).inv()
        for row, column in ((0, 0), (0, 1), (1, 1)):
            first, second = "ab"[row], "ab"[column]
            paper.claim(
                f"Correlated normal: information in {first}, {second}",
                f"-diff(diff(log(f(x, y)), {first}), {second}) = {{entry}}",
                "The right side is this entry of the inverse covariance matrix.",
                entry=inverse[row, column].factor(),
            )


def _truncated(paper: Paper) -> None:
    with family(paper, "Truncated normal", "normal_truncated") as law:
        paper.say("Write")
        paper.let("w = (M - mu)/sigma", "h = phi(w)/(1 - Phi(w))")
        law.abbreviates = True
        law.information("(1 + w*h - h^2)/sigma^2")
        paper.say("The first-order bias, times `n`, is")
        paper.let("b(mu, sigma, M) = -sigma*h*((h - w)*(2*h - w) - 1)/(2*(1 + w*h - h^2)^2)")
        law.bias("mu", "b(mu, sigma, M)/n")
        law.claim("a value", "abs(b(0.7, 1.3, -0.2) + 0.63710082120536291699) < 1e-20", "A reference value agrees.")
