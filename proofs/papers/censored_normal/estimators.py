"""The two estimators and their variances: each formula derived from the density and proved equal to the paper's."""

from proofs.papers.censored_normal.formulas import EM_MAP, Formulas
from proofs.papers.outline import Paper

_CENSORING = ("w = (M - mu)/sigma", "P(mu) = integral(p(x, mu), x, M, oo)")


def write(paper: Paper, derived: Formulas) -> None:
    with paper.section("The estimator from the censoring count"):
        paper.say("The standardised threshold and the probability of censoring are")
        paper.let(*_CENSORING)
        _count_estimator(paper, derived)
    with paper.section("The maximum likelihood estimator"):
        paper.let(*_CENSORING, shown=False)
        _likelihood(paper, derived)
        _em_map(paper, derived)
        _information(paper, derived)


def _count_estimator(paper: Paper, derived: Formulas) -> None:
    paper.claim("Approach I: censoring probability", "P(mu) = {P} = Q(w)", P=derived.censored)
    paper.say("The number of censored values is binomial. With `q` for its probability, its log-likelihood is")
    paper.let("b(q) = (n - n_1)*log(q) + n_1*log(1 - q)")
    paper.claim("Approach I: one maximum", "unique_maximum(b(q), q, 0, 1)")
    paper.claim("Approach I: binomial MLE", "diff(b(q), q, 1, 1 - n_1/n) = 0", "It lies at the censored fraction.")
    paper.say("By invariance, the estimator of the mean is the one that gives this probability:")
    paper.let("mu_Q = M - sigma*Phiinv(n_1/n)")
    paper.claim("Approach I: estimator", "{estimator} = mu_Q", estimator=derived.count_estimator)
    paper.claim("Approach I: invariance", "P(mu_Q) = 1 - n_1/n")
    paper.claim(
        "(2.1): variance by the delta method",
        "P(mu)*(1 - P(mu))/(n*diff(P(mu), mu)^2) = {V} = sigma^2*Phi(w)*Q(w)/(n*phi(w)^2)",
        "This is the algebra; that it describes large samples is tested by simulation below.",
        V=derived.count_variance,
    )


def _likelihood(paper: Paper, derived: Formulas) -> None:
    paper.say("An exact value contributes its density to the likelihood, and a censored one the probability `P(mu)`:")
    paper.let(
        "ell(mu) = log(prod(p(x_i, mu), i, 1, n_1)*P(mu)^(n - n_1))",
        "x_bar = sum(x_i, i, 1, n_1)/n_1",
    )
    paper.claim(
        "(2.3): log-likelihood",
        """ell(mu) = {ell}
        = -sum((x_i - mu)^2, i, 1, n_1)/(2*sigma^2) - n_1*log(sqrt(2*pi)*sigma) + (n - n_1)*log(Q(w))""",
        ell=derived.loglikelihood,
    )
    paper.claim(
        "(2.4): score",
        "diff(ell(mu), mu) = {U} = -n_1*(mu - x_bar)/sigma^2 + (n - n_1)*h(w)/sigma",
        U=derived.score,
    )
    paper.claim(
        "Hessian",
        "diff(ell(mu), mu, 2) = {H} = -n_1/sigma^2 + (n - n_1)/(sigma^2*Q(w))*(w*phi(w) - phi(w)^2/Q(w))",
        H=derived.hessian,
    )


def _em_map(paper: Paper, derived: Formulas) -> None:
    paper.claim(
        "E-step",
        "integral(x*p(x, mu), x, M, oo)/P(mu) = {E} = mu + sigma*h(w)",
        "The mean of a value that is known to be censored.",
        E=derived.e_step,
    )
    paper.say("""The M-step sets to zero the expected score of the complete sample. At a new mean `m`, with the
        expectation taken under `mu`, that score is""")
    paper.let(
        """S = sum(diff(log(p(x_i, m)), m), i, 1, n_1)
        + (n - n_1)*integral(diff(log(p(x, m)), m)*p(x, mu), x, M, oo)/P(mu)"""
    )
    paper.let("A = sum(x_i, i, 1, n_1)", EM_MAP, shown=False)
    paper.claim(
        "(1.2): EM map",
        "m + sigma^2*S/n = {f} = f(mu)",
        "So `S` is positive for `m < f(mu)` and negative beyond: the M-step gives `f(mu)`.",
        f=derived.em_map,
    )
    paper.claim(
        "(2.5): fixed points",
        "diff(ell(mu), mu) = n*(f(mu) - mu)/sigma^2",
        "The roots of the score are the fixed points of the EM map.",
    )


def _information(paper: Paper, derived: Formulas) -> None:
    paper.say("The Fisher information of one observation is the mean square of its score, censored or not:")
    paper.let("J = integral(diff(log(p(x, mu)), mu)^2*p(x, mu), x, -oo, M) + diff(log(P(mu)), mu)^2*P(mu)")
    paper.claim("(2.6): Fisher information", "J = {J} = I(w)/sigma^2", J=derived.information)
    paper.claim("(2.6): asymptotic variance", "1/(n*J) = {V} = sigma^2/(n*I(w))", V=derived.variance)
    paper.claim(
        "(2.7): variance ratio",
        "diff(P(mu), mu)^2/(P(mu)*(1 - P(mu))*J) = {R} = R(w)",
        "The variance (2.6) over the variance (2.1).",
        R=derived.ratio,
    )
