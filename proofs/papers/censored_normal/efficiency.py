"""Theorem 1, that the MLE is the more efficient estimator, and the decrease of the variance ratio."""

from itertools import pairwise

import sympy as sp

from proofs.papers.outline import Paper

# Each line with its label, and the positive factor by which the previous line's gap becomes its own.
_LINES = [
    ("", "R(w) < 1", ""),
    ("line 1", "Phi(w)*Q(w)*(Phi(w)/phi(w) + phi(w)/Q(w) - w) > phi(w)", "Phi(w)*Q(w)*I(w)/phi(w)"),
    ("line 2", "Phi(w)*Q(w)*(Phi(w)/phi(w)^2 + 1/Q(w) - w/phi(w)) > 1", "1/phi(w)"),
    ("line 3", "Phi(w)*(Phi(w)/phi(w)^2 + 1/Q(w) - w/phi(w)) > 1/Q(w)", "1/Q(w)"),
    ("line 4", "Phi(w)^2/phi(w)^2 - w*Phi(w)/phi(w) > 1", "1"),
    ("(2.8)", "(phi(w)/Phi(w))^2 + w*phi(w)/Phi(w) - 1 < 0", "phi(w)^2/Phi(w)^2"),
    ("(2.9)", "1/r - r > w", "1/r"),
]


def write(paper: Paper) -> None:
    with paper.section("Theorem 1: the MLE has the smaller variance"):
        paper.say("""The theorem is that `R(w) < 1` for every real `w`. The paper rewrites this until it reaches an
            inequality that calculus settles. Any two true inequalities are equivalent, so each rewriting is checked
            in a stronger form as well: the new gap between the sides is the old gap times a positive factor. Write""")
        paper.let("r = diff(log(Phi(w)), w)", "s = sqrt(w^2 + 4)")
        _rewritings(paper)
        _slope_of_g(paper)
        _conclusion(paper)
    with paper.section("The variance ratio decreases"):
        _decrease(paper)


def _rewritings(paper: Paper) -> None:
    paper.claim("Theorem 1: positive information", "I(w) > 0", "This gives the sign of the first factor.")
    for (_, old, _), (label, new, factor) in pairwise(_LINES):
        paper.rewrite(f"Theorem 1: {label}", old, new, factor)
    paper.claim("Theorem 1: the slope r", "r = {r} = phi(w)/Phi(w)", r=paper.symbolic("r"))
    paper.claim("Theorem 1: a decreasing function", "diff(1/x - x, x) < 0 for x > 0")
    paper.claim("Theorem 1: two forms of a root", "(s - w)/2 = 2/(w + s)")
    paper.claim("Theorem 1: the root is positive", "2/(w + s) > 0")
    paper.claim("Theorem 1: the root", "(w + s)/2 - 2/(w + s) = w", "So `x = 2/(w + s)` solves `1/x - x = w`.")
    paper.rewrite("Theorem 1: bound on r", "1/r - r > w", "r < 2/(w + s)", "2*r/(2*r + w + s)")
    paper.say("Clearing the denominators leaves the function")
    paper.let("g(w) = 2*sqrt(2*pi)*Phi(w) - exp(-w^2/2)*(w + s)")
    paper.rewrite("Theorem 1: to g", "r < 2/(w + s)", "g(w) > 0", "sqrt(2*pi)*Phi(w)*(w + s)")
    paper.claim("Theorem 1: g as printed", "g(w) = 2*integral(exp(-t^2/2), t, -oo, w) - exp(-w^2/2)*(w + s)")


def _slope_of_g(paper: Paper) -> None:
    paper.claim("Theorem 1: limit of g", "limit(g(w), w, -oo) = 0", "It remains to show that `g(w)` increases.")
    paper.let("e = exp(-w^2/2)", shown=False)
    paper.claim(
        "Theorem 1: derivative of g",
        """diff(g(w), w) = {slope} = 2*e + e*(w^2 + w*s) - e*(1 + w/s) = e*(1 + w^2 + w*s - w/s)
        = e*(1 + w^2 + w*(w^2 + 3)/s) = e*((1 + w^2)*s + w*(w^2 + 3))/s""",
        "Here `e = exp(-w^2/2)`.",
        slope=sp.factor(paper.symbolic("diff(g(w), w)")),
    )
    bound = "(1 + w^2)*s > -w*(w^2 + 3)"
    paper.rewrite("Theorem 1: to (2.10)", "diff(g(w), w) > 0", bound, "s/e")
    paper.claim("Theorem 1: (2.10) on the right", f"{bound} for w >= 0")
    for side, root, square in (
        ("left", "(1 + w^2)*s", "w^6 + 6*w^4 + 9*w^2 + 4"),
        ("right", "w*(w^2 + 3)", "w^6 + 6*w^4 + 9*w^2"),
    ):
        expanded = sp.expand(paper.symbolic(root) ** 2)
        paper.claim(f"Theorem 1: square of the {side} side", f"({root})^2 = {{square}} = {square}", square=expanded)
    paper.claim("Theorem 1: (2.10) on the left", f"{bound} > 0 for w < 0", "Both sides are positive; compare squares.")


def _conclusion(paper: Paper) -> None:
    paper.claim("Theorem 1: g is positive", "g(w) > 0", explained=True)
    paper.claim("Theorem 1: statement", "R(w) < 1", "For every real `w`.")
    paper.claim(
        "Theorem 1: (2.11)",
        "sqrt(2/pi)*w/(1 + w^2)*e <= 2*Q(w) <= sqrt(2/pi)*e/w for w > 0",
        "The paper also quotes these bounds on the tail.",
    )


def _decrease(paper: Paper) -> None:
    paper.say("The abstract announces this result, which the paper does not prove.")
    paper.find(
        """The abstract says that the variance ratio `R(w)` is proved to decrease, but the text has no such proof. It
        is true: `R(w)` falls from 1 to 0, and `1 - R(w)` is about `1/w^4` far to the left.""",
        paper.claim("Ratio decreases", "diff(R(w), w) < 0", "For every real `w`.", explained=True),
        paper.claim("Ratio decreases: from 1", "limit(R(w), w, -oo) = 1", "Under heavy censoring the count is enough."),
        paper.claim("Ratio decreases: slowly at first", "limit(w^4*(1 - R(w)), w, -oo) = 1"),
        paper.claim("Ratio decreases: to 0", "limit(R(w), w, oo) = 0", "Under light censoring it is useless."),
    )
