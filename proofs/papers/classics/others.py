"""The Rayleigh, exponential power and Cauchy laws."""

from proofs.models.model import Model
from proofs.papers.classics.family import family
from proofs.papers.outline import Paper


def write(paper: Paper) -> None:
    _rayleigh(paper)
    _exponential_power(paper)
    _cauchy(paper)


def _rayleigh(paper: Paper) -> None:
    with family(paper, "Rayleigh", "rayleigh") as law:
        law.estimator("sigma", "sqrt(sum(x_i^2, i, 1, n)/(2*n))", "2*n*(sigma_hat^2 - sigma^2)/sigma^3")
        law.information("4/sigma^2")
        law.bias("sigma", "-sigma/(8*n)")
        law.claim(
            "law of the squares",
            "integral(f(x), x, sigma*sqrt(2*t), oo) = exp(-t) for t > 0",
            "So `x^2/(2*sigma^2)` is standard exponential, and `s = n*sigma_hat^2/sigma^2` is gamma with shape `n`.",
        )
        paper.say("Hence the mean of the MLE is `sigma` times")
        paper.let("c(n) = gamma(n + 1/2)/(sqrt(n)*gamma(n))")
        law.claim("exact mean", "integral(sigma*sqrt(s/n)*s^(n - 1)*exp(-s)/gamma(n), s, 0, oo) = sigma*c(n)")
        law.claim(
            "corrected bias",
            "limit(n^2*((1 + 1/(8*n))*c(n) - 1), n, oo) = -1/128",
            "Subtracting the estimated bias leaves a bias of order `1/n^2`.",
        )


def _exponential_power(paper: Paper) -> None:
    with family(paper, "Exponential power", "exponential_power") as law:
        paper.say("No observation is 0.")
        paper.assume("x_i != 0")
        law.estimator("sigma", "(k*sum(abs(x_i)^k, i, 1, n)/n)^(1/k)", "n*(sigma_hat^k - sigma^k)/sigma^(k + 1)")
        law.information("k/sigma^2")
        law.bias("sigma", "sigma*(1 - k)/(2*k*n)")


def _cauchy(paper: Paper) -> None:
    with family(paper, "Cauchy location", Model.load("cauchy").knowing("sigma")) as law:
        law.information("1/(2*sigma^2)")
        paper.say("Two observations `c - a` and `c + a` are more than two scales apart when `a > sigma`.")
        paper.let("L = log(f(c - a)*f(c + a))")
        law.claim(
            "three roots",
            """diff(L, mu) = -4*(mu - c)*(mu - c - sqrt(a^2 - sigma^2))*(mu - c + sqrt(a^2 - sigma^2))
            /((sigma^2 + (mu - c - a)^2)*(sigma^2 + (mu - c + a)^2)) for a > sigma""",
        )
        law.claim("a minimum between", "diff(L, mu, 2, c) > 0 for a > sigma", "The middle root is a minimum.")
