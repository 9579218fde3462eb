"""What holds across families: the natural form, Kullback-Leibler, the flat prior and the best threshold."""

from proofs.papers.classics.family import family
from proofs.papers.outline import Paper

# The built-in family and its log-partition function.
_NATURAL = {
    "Natural exponential": ("exponential_natural", "-log(-eta)"),
    "Natural Poisson": ("poisson_natural", "exp(eta)"),
    "Natural Bernoulli": ("bernoulli_natural", "log(1 + exp(eta))"),
}


def write(paper: Paper) -> None:
    for topic, (name, partition) in _NATURAL.items():
        with family(paper, topic, name) as law:
            paper.say("and the log-partition function is")
            paper.let(f"A(eta) = {partition}")
            law.score("eta", "n*(x_bar - diff(A(eta), eta))", "So the MLE solves `diff(A(eta), eta) = x_bar`.")
            law.claim("curvature", "diff(ell, eta, 2) = -n*diff(A(eta), eta, 2)")
            law.claim("concave", "diff(A(eta), eta, 2) > 0", "So the log-likelihood is concave in `eta`.")
    _any_model(paper)
    _two_classes(paper)


def _any_model(paper: Paper) -> None:
    with paper.section("Any regular model"):
        paper.claim(
            "Any model: Kullback-Leibler",
            "f*log(g/f) <= g - f for f > 0, g > 0",
            """Integrate this over two densities on one support: the right side gives 0, so the expected log-likelihood
            is greatest at the true density `f`.""",
        )
        paper.claim(
            "Any model: flat prior",
            "c*L_1/Z > c*L_2/Z <=> log(L_1) > log(L_2) for c > 0, Z > 0, L_1 > 0, L_2 > 0",
            """With prior density `c` and marginal likelihood `Z`, the posterior ranks any two parameter values, of
            likelihoods `L_1` and `L_2`, as the log-likelihood does. So in every model its mode is the MLE.""",
        )


def _two_classes(paper: Paper) -> None:
    with paper.section("Two normal classes"):
        paper.say("""Two classes have means `a < b`, deviation `sigma > 0` and prior probabilities `0 < p < 1` and
            `1 - p`. The joint densities, which are proportional to the posteriors, and the risk under 0-1 loss of
            choosing the second class above a threshold `t`, are""")
        paper.assume("a < b, sigma > 0, 0 < p < 1")
        paper.let(
            "u(x) = p*phi((x - a)/sigma)/sigma",
            "v(x) = (1 - p)*phi((x - b)/sigma)/sigma",
            "r(t) = integral(u(x), x, t, oo) + integral(v(x), x, -oo, t)",
            "t_0 = (a + b)/2 + sigma^2*log(p/(1 - p))/(b - a)",
        )
        paper.claim("Two normal classes: slope of the risk", "diff(r(t), t) = v(t) - u(t)")
        paper.claim(
            "Two normal classes: best threshold",
            "log(v(t)/u(t)) = (b - a)*(t - t_0)/sigma^2",
            "So the risk falls up to `t_0`, where the posteriors are equal, and rises beyond it.",
        )
