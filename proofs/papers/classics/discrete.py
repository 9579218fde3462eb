"""Coins, cells, counts and tickets."""

from proofs.models.model import Model
from proofs.papers.classics.family import family
from proofs.papers.outline import Paper


def write(paper: Paper) -> None:
    _bernoulli(paper)
    _multinomial(paper)
    _poisson(paper)
    _tickets(paper)


def _bernoulli(paper: Paper) -> None:
    with family(paper, "Bernoulli", "bernoulli") as coin:
        coin.estimator("p", "x_bar", "n*(p_hat - p)/(p*(1 - p))")
        coin.information("1/(p*(1 - p))")
        coin.greatest_at_truth("p", "p*log(p/t) + (1 - p)*log((1 - p)/(1 - t))")
        paper.say("With 49 heads in 80 tosses the likelihood is")
        paper.let("L(t) = t^49*(1 - t)^31")
        coin.claim("49 heads", "diff(L(t), t) = 80*t^48*(1 - t)^30*(49/80 - t)", "It is stationary at 0, 1 and 49/80.")
        coin.claim("the two ends", "L(0) = L(1) = 0")
        coin.claim("the maximum", "unique_maximum(49*log(t) + 31*log(1 - t), t, 0, 1)", "So it is at 49/80.")
        coin.claim("three coins", "L(1/3) < L(1/2) < L(2/3)", "Of three coins, the last is the likeliest.")


def _multinomial(paper: Paper) -> None:
    model = Model.load("multinomial").reparametrised([f"0 < p_{k} < 1" for k in "123"], p1="p_1", p2="p_2", p3="p_3")
    with family(paper, "Multinomial", model) as cells:
        paper.say("""Let `c_1`, `c_2` and `c_3` count the values 1, 2 and 3. The probabilities must sum to 1, so with a
            multiplier `m` the Lagrangian is""")
        indicators = ["(2 - x_i)*(3 - x_i)/2", "(x_i - 1)*(3 - x_i)", "(x_i - 1)*(x_i - 2)/2"]
        paper.let(*(f"c_{k} = sum({indicator}, i, 1, n)" for k, indicator in enumerate(indicators, 1)), shown=False)
        paper.let("L = ell - m*(p_1 + p_2 + p_3 - 1)")
        for k in "123":
            cells.claim(f"cell {k}", f"diff(L, p_{k}) = c_{k}/p_{k} - m", f"So `p_{k} = c_{k}/m`.")
        cells.claim("multiplier", "c_1 + c_2 + c_3 = n", "The constraint makes `m` the sum of the counts.")
        cells.claim("MLE", "{derived} = c_2/n", "SymPy's solution for `p_2`.", derived=cells.mle("p_2"))
        cells.claim(
            "any number of cells",
            "c*log(t) - n*t <= c*log(c/n) - c for c > 0, t > 0",
            "Each cell's share of the Lagrangian is greatest at `t = c/n`, however many cells there are.",
        )


def _poisson(paper: Paper) -> None:
    with family(paper, "Poisson", "poisson") as counts:
        paper.assume("x >= 0")
        counts.estimator("lambda", "x_bar", "n*(lambda_hat - lambda)/lambda")
        counts.claim(
            "information",
            "-diff(U, lambda) - U/lambda = {derived} = 1/lambda",
            "The score has mean 0, so this is the mean of `-diff(U, lambda)`.",
            derived=counts.term(counts.theory.information[0]),
        )
        paper.let("g(x, lambda) = f(x)", shown=False)
        paper.say("The moment generating function is")
        paper.let("m(t) = exp(lambda*(exp(t) - 1))")
        counts.claim(
            "moment generating function",
            "exp(t*x)*f(x) = m(t)*g(x, lambda*exp(t))",
            "Here `g(x, a)` is the Poisson mass with mean `a`. It sums to 1, so `m(t)` generates the moments.",
        )
        counts.claim(
            "variance of the MLE",
            "diff(n*log(m(t/n)), t, 2, 0) = lambda/n",
            "The second cumulant of `x_bar` is the Cramér-Rao bound.",
        )


def _tickets(paper: Paper) -> None:
    with family(paper, "Tickets", "tickets") as tickets:
        tickets.not_regular("N", "-1/N")
        tickets.claim(
            "MLE",
            "diff(f(x), N) < 0",
            "After one draw the likelihood falls with `N`, which is at least `x`: the MLE is the number drawn.",
        )
        tickets.claim("mean of the MLE", f"{tickets.mean('x')} = (N + 1)/2")
