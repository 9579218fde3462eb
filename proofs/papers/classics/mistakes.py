"""Statements in circulation and formulas in print that are false, each beside the truth."""

from proofs.papers.classics.exponentials import BY_RATE
from proofs.papers.classics.family import family
from proofs.papers.outline import Paper

_SOURCE = "Mazucheli, Menezes and Nadarajah (“mle.tools”, The R Journal 9(2), 2017)"


def write(paper: Paper) -> None:
    _sum_of_exponentials(paper)
    _concavity(paper)
    _neyman_scott(paper)
    _misprints(paper)


def _sum_of_exponentials(paper: Paper) -> None:
    with family(paper, "A sum of exponentials", BY_RATE) as law:
        paper.say("and with `n` times the rate it is")
        paper.let("g(x) = n*lambda*exp(-n*lambda*x)")
        paper.find(
            "A sum of `n` exponentials is not exponential with `n` times the rate. Their minimum is; the sum is gamma.",
            law.claim(
                "not exponential",
                f"{law.mean('exp(t*x)')}^n = integral(exp(t*x)*g(x), x, 0, oo) for t < lambda, n >= 2",
                "If the sum had the density `g(x)`, the moment generating functions would be equal.",
                expected="refuted",
            ),
            law.claim(
                "the minimum is",
                "integral(f(x), x, t, oo)^n = integral(g(x), x, t, oo) for t > 0",
                "The survival functions are equal.",
            ),
        )


def _concavity(paper: Paper) -> None:
    with family(paper, "Concavity of the normal", "normal") as law:
        in_sigma = law.claim("in sigma", "diff(log(f(x)), sigma, 2) <= 0", "Already for one value.", expected="refuted")
        paper.say("In the natural parameters `a = mu/sigma^2` and `b = -1/(2*sigma^2)` the log-density is")
        paper.let("L(a, b) = a*x + b*x^2 + a^2/(4*b) + log(-b/pi)/2")
        paper.find(
            "The normal log-likelihood is not concave in `sigma`. It is concave in the natural parameters.",
            in_sigma,
            law.claim("natural form", "log(f(x)) = L(mu/sigma^2, -1/(2*sigma^2))"),
            law.claim("first minor", "diff(L(a, b), a, 2) < 0 for b < 0"),
            law.claim(
                "second minor",
                "diff(L(a, b), a, 2)*diff(L(a, b), b, 2) > diff(diff(L(a, b), a), b)^2 for b < 0",
                "So the Hessian is negative definite.",
            ),
        )


def _neyman_scott(paper: Paper) -> None:
    with family(paper, "Neyman and Scott", "normal_variance") as law:
        paper.say("Each pair `x`, `y` has a mean of its own, and all pairs have the variance `v`. For one pair,")
        paper.let("L(mu) = log(f(x)*f(y))")
        law.claim("a pair's mean", "diff(L(mu), mu) = 2*((x + y)/2 - mu)/v")
        share = law.claim(
            "a pair's share",
            "diff(L((x + y)/2), v) = ((x - y)^2/4 - v)/v^2",
            "So the MLE of `v` is the average of `(x - y)^2/4` over the pairs, and tends to its expectation.",
        )
        expectation = "integral(f(x)*integral((x - y)^2*f(y)/4, y, -oo, oo), x, -oo, oo)"
        paper.find(
            """The MLE of a common variance is not always consistent. For pairs with a mean each, it tends to half the
            true variance.""",
            share,
            law.claim("consistency", f"{expectation} = v", expected="refuted"),
            law.claim("the limit", f"{expectation} = v/2"),
        )


def _misprints(paper: Paper) -> None:
    with family(paper, "Half-Cauchy", "half_cauchy") as law:
        law.information("1/(2*sigma^2)")
        paper.find(
            f"{_SOURCE} print the bias of the half-Cauchy scale as `-sigma/n`. It is `sigma/n`.",
            *law.bias("sigma", "sigma/n", printed="-sigma/n"),
        )
    with family(paper, "Lomax", "lomax") as law:
        law.information("1/alpha^2", "-1/(lambda*(alpha + 1))", "alpha/(lambda^2*(alpha + 2))")
        printed = "2*alpha*(alpha + 1)*(alpha^2 + alpha - 2)/(n*(alpha + 3))"
        right = "alpha*(alpha + 1)*(alpha^2 + 7*alpha + 4)/(n*(alpha + 3))"
        paper.find(
            f"They print the bias of the Lomax shape as `{printed}`, whereas it is `{right}`.",
            *law.bias("alpha", right, printed),
        )
