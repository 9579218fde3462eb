"""The exponential law: by its mean, by its rate, shifted and truncated."""

from proofs.models.model import Model
from proofs.papers.classics.family import family
from proofs.papers.outline import Paper

BY_RATE = Model.load("exponential").reparametrised(["lambda > 0"], rate="lambda")


def write(paper: Paper) -> None:
    _by_mean(paper)
    _by_rate(paper)
    _shifted(paper)
    _truncated(paper)


def _by_mean(paper: Paper) -> None:
    with family(paper, "Exponential by mean", "exponential_mean") as law:
        law.estimator("theta", "x_bar", "n*(theta_hat - theta)/theta^2")
        law.information("1/theta^2")
        law.claim("unbiased", f"{law.mean('x')} = theta")
        law.claim(
            "variance of the MLE",
            f"{law.mean('(x - theta)^2')}/n = 1/(n*{law.mean('U^2')}) = theta^2/n",
            "It is the Cramér-Rao bound.",
        )
        law.greatest_at_truth("theta", "theta/t - 1 - log(theta/t)")


def _by_rate(paper: Paper) -> None:
    with family(paper, "Exponential by rate", BY_RATE) as law:
        law.estimator("lambda", "1/x_bar", "n*(1/lambda - 1/lambda_hat)")
        law.information("1/lambda^2")
        law.bias("lambda", "lambda/n")
        paper.say("The sum of the sample has the gamma density")
        paper.let("q(s) = lambda^n*s^(n - 1)*exp(-lambda*s)/gamma(n)")
        law.claim(
            "law of the sum",
            f"{law.mean('exp(t*x)')}^n = integral(exp(t*s)*q(s), s, 0, oo) for t < lambda",
            "The moment generating functions are equal.",
        )
        law.claim("exact bias", "integral(n/s*q(s), s, 0, oo) - lambda = lambda/(n - 1) for n >= 2")


def _shifted(paper: Paper) -> None:
    with family(paper, "Two-parameter exponential", "exponential_two_parameter") as law:
        law.not_regular("mu", "1/theta")
        law.claim(
            "MLE of the location",
            "diff(ell, mu) = n/theta",
            "The likelihood rises with `mu` until it reaches the least observation, which is the MLE.",
        )
        law.claim(
            "law of the minimum",
            "integral(f(x), x, mu + t/n, oo)^n = exp(-t/theta) for t > 0",
            "The chance that `n` times the error exceeds `t` is that of an exponential with mean `theta`.",
        )


def _truncated(paper: Paper) -> None:
    with family(paper, "Truncated exponential", "exponential_truncated") as law:
        paper.say("and its mean is")
        paper.let("m(theta) = theta - T/(exp(T/theta) - 1)")
        law.claim("mean", f"{law.mean('x')} = m(theta)")
        law.score("theta", "n*(x_bar - m(theta))/theta^2", "The MLE matches the mean to the sample's.")
        law.claim("the mean increases", "diff(m(theta), theta) > 0")
        law.claim("from 0", "limit(m(theta), theta, 0, right) = 0")
        law.claim("to half the range", "limit(m(theta), theta, oo) = T/2")
        law.claim("an MLE", "unique_root(a - m(theta), theta, 0, oo) for 0 < a < T/2", "With `a` for the sample mean.")
        law.claim("no MLE", "m(theta) < T/2", "So if `x_bar >= T/2`, the likelihood rises for ever.")
