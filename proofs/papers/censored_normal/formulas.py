"""What the general model type derives from the normal density and the censoring scheme, in the paper's notation."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from proofs.models.derivation import Derivation
from proofs.models.model import Model
from proofs.papers.numeric import compiled
from proofs.syntax.symbolic import to_sympy

EM_MAP = "f(mu) = A/n + (1 - n_1/n)*(mu + sigma*h((M - mu)/sigma))"
SETTING = {"mu": 50.0, "sigma": 40.0, "M": 100.0}


class Formulas:
    """SymPy expressions in w, with variances for a sample of n."""

    def __init__(self) -> None:
        model = Model("phi((x - mu)/sigma)/sigma", params=["mu"], known=["sigma > 0"]).observed(censor_right="M")
        theory: Any = Derivation(model)  # no formula of this model is None
        mu, sigma, threshold = (theory.symbols[name] for name in ("mu", "sigma", "M"))
        w, total = sp.symbols("w A", real=True)

        def in_w(expression: sp.Expr) -> sp.Expr:
            tidied = to_sympy(theory.term(expression), theory.symbols | {"n_1": theory.n1, "n": theory.n})
            return tidied.subs(threshold, mu + sigma * w)

        self.density = model.density
        self.censored = in_w(theory.censored["right"].probability)
        self.censored_slope = in_w(theory.censored["right"].probability.diff(mu))
        self.count_estimator = theory.count_estimator
        self.count_variance = in_w(theory.count_variance) / theory.n
        self.loglikelihood = in_w(theory.loglikelihood)
        self.score = in_w(theory.score[0])
        self.hessian = in_w(theory.hessian[0])
        self.e_step = in_w(theory.e_step[theory.x])
        self.em_map = in_w(theory.em_map[mu])
        self.em_slope = in_w(theory.em_rate[0])
        self.information = in_w(theory.information[0])
        self.variance = 1 / (theory.n * self.information)
        self.ratio = in_w(theory.variance_ratio)
        self._spelled_out = {w: (threshold - mu) / sigma, self.em_map.atoms(sp.Indexed).pop(): total / theory.n1}

    def compiled(self, formula: sp.Expr, /, *names: str, **fixed: float) -> Callable[..., Any]:
        """For NumPy, with each exact value replaced by their mean A/n_1.

        The sum A is sufficient, so this changes the log-likelihood by a constant and nothing else at all.
        """
        return compiled(formula.xreplace(self._spelled_out).doit(), *names, **fixed)
