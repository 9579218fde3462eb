"""Lemmas 1 to 3 and Theorem 2: the EM algorithm converges monotonically to the unique MLE."""

import sympy as sp

from proofs.papers.outline import Paper


def write(paper: Paper) -> None:
    with paper.section("Lemmas 1 to 3: the shape of the EM map"):
        _lemma_1(paper)
        _lemma_2(paper)
        _lemma_3(paper)
    with paper.section("Theorem 2: EM converges to the MLE"):
        _theorem_2(paper)


def _lemma_1(paper: Paper) -> None:
    paper.claim("Lemma 1: hazard", "h(w) >= w for w > 0")
    paper.claim(
        "Lemma 1: the map above a level",
        "f(mu) - (A/n + (1 - n_1/n)*M) = sigma*(1 - n_1/n)*(h((M - mu)/sigma) - (M - mu)/sigma)",
    )
    paper.claim("Lemma 1: lower bound", "f(mu) >= A/n + (1 - n_1/n)*M for mu < M")
    paper.claim("Lemma 1: limit of the hazard", "limit(h(w), w, -oo) = 0")
    paper.claim("Lemma 1: asymptote", "limit(f(mu) - (A/n + (1 - n_1/n)*mu), mu, oo) = 0")


def _lemma_2(paper: Paper) -> None:
    slope = "1 + (w*phi(w)*Phi(-w) - phi(w)^2)/Phi(-w)^2"
    derived = 1 - paper.symbolic("diff(h(w), w)")
    with paper.section():
        paper.let("w = (M - mu)/sigma", shown=False)
        paper.claim(
            "Lemma 2: slope of the E-step",
            f"diff(mu + sigma*h(w), mu) = {{derived}} = {slope}",
            "Here `w = (M - mu)/sigma`.",
            derived=derived,
        )
    paper.claim(
        "Lemma 2: reflection of (2.8)",
        f"{slope} = -((phi(-w)/Phi(-w))^2 + (-w)*phi(-w)/Phi(-w) - 1)",
        "The slope is the gap of (2.8) at `-w`.",
    )
    paper.claim("Lemma 2: positive slope", f"{slope} > 0")
    paper.claim("Lemma 2: the map increases", "diff(f(mu), mu) > 0")


def _lemma_3(paper: Paper) -> None:
    paper.claim(
        "Lemma 3: derivative",
        "diff(phi(w)/Phi(w), w) = {derived} = -phi(w)*(w*Phi(w) + phi(w))/Phi(w)^2",
        derived=sp.factor(paper.symbolic("diff(phi(w)/Phi(w), w)")),
    )
    paper.find(
        """Lemma 3 draws a strict inequality from the non-strict (2.11). The conclusion stands, because the strict
        form of (2.11) holds.""",
        paper.claim(
            "Lemma 3: strict form of (2.11)",
            "sqrt(2/pi)*w/(1 + w^2)*exp(-w^2/2) < 2*Q(w) < sqrt(2/pi)*exp(-w^2/2)/w for w > 0",
            "The paper cites (2.11) for the next step, which needs this.",
        ),
        paper.claim("Lemma 3: its numerator", "w*Phi(w) + phi(w) > 0", explained=True),
    )
    paper.claim("Lemma 3: the ratio decreases", "diff(phi(w)/Phi(w), w) < 0")
    paper.claim("Lemma 3: reflection", "h(w) = phi(-w)/Phi(-w)")
    paper.claim("Lemma 3: the hazard increases", "diff(h(w), w) > 0")


def _theorem_2(paper: Paper) -> None:
    paper.say("Each step holds for all `A` and `M`, all `sigma > 0` and all `0 < n_1 < n`.")
    paper.claim("Theorem 2: above the diagonal", "limit(f(mu) - mu, mu, -oo) = oo")
    paper.claim("Theorem 2: below the diagonal", "limit(f(mu) - mu, mu, oo) = -oo")
    slope = paper.claim("Theorem 2: slope", "0 < diff(f(mu), mu) < 1 - n_1/n < 1")
    paper.claim("Theorem 2: one fixed point", "unique_root(f(mu) - mu, mu)", "By (2.5), the score has one root.")
    paper.claim(
        "Theorem 2: unique MLE",
        "unique_maximum(sum(log(p(x_i, mu)), i, 1, n_1) + (n - n_1)*log(Q((M - mu)/sigma)), mu)",
    )
    paper.claim(
        "Theorem 2: monotone convergence",
        "monotone_iteration(f(mu), mu)",
        "From every start, so from `mu_Q` and from `x_bar`.",
    )
    contraction = paper.claim(
        "Theorem 2: contraction",
        "contraction(f(mu), mu, 1 - n_1/n)",
        "Each iteration multiplies the distance to the MLE by at most the censored fraction.",
    )
    paper.find(
        """Theorem 2 rests on a picture and a cited result on monotone iteration. More is true: since
        `0 < diff(f(mu), mu) < 1 - n_1/n`, the EM map is a contraction, with that rate.""",
        slope,
        contraction,
    )
