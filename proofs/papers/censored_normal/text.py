"""The paper in its own order. Each part states its steps and the findings that they back."""

from proofs.papers.censored_normal import binning, convergence, efficiency, estimators, iterations, sampling
from proofs.papers.censored_normal.formulas import EM_MAP, Formulas
from proofs.papers.outline import Paper


def write() -> Paper:
    paper = Paper("The normal mean under right censoring, checked")
    derived = Formulas()
    with paper.section("The model"):
        paper.say("""This report checks the mathematics of “A Comparison of Maximum Likelihood Estimations for Normal
            Mean under Right Censoring” and keeps its equation numbers. A sample of size `n` is normal with mean `mu`
            and known standard deviation `sigma`. Values above `M` are recorded as `M`; the other `n_1` values
            `x_i` have sum `A` and mean `x_bar`. Throughout, `sigma > 0` and `0 < n_1 < n`. The density of one
            value, and the upper tail and hazard of the standard normal law, are""")
    paper.assume("sigma > 0, 0 < n_1 < n")
    paper.let("p(x, mu) = {density}", "Q(w) = 1 - Phi(w)", "h(w) = phi(w)/Q(w)", density=derived.density)
    paper.say("The paper's EM map (1.2), its Fisher information and its variance ratio (2.7) are")
    paper.let(
        EM_MAP,
        "I(w) = Phi(w) + phi(w)^2/Q(w) - w*phi(w)",
        "R(w) = phi(w)/(Phi(w)*Q(w)*(Phi(w)/phi(w) + phi(w)/Q(w) - w))",
    )
    paper.say("""Where a step is a chain of equations, it begins with a definition in terms of the density, goes on to
        the formula that SymPy derived from the model, and ends with the paper's. If the last two came out alike,
        they are printed once.""")

    estimators.write(paper, derived)
    efficiency.write(paper)
    sampling.write(paper, derived)
    binning.write(paper, derived)
    convergence.write(paper)
    iterations.write(paper, derived)
    return paper
