"""The steps that every family shares. The model type derives a formula, and the claim ties it to the density."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any

from proofs.kernel.terms import ONE, ZERO, Term, substitute
from proofs.models.derivation import Derivation
from proofs.models.model import Model
from proofs.papers.outline import Paper, Step

_derivation = cache(Derivation)


class Family:
    """One model in a paper. Its steps are labelled with `topic`."""

    def __init__(self, paper: Paper, topic: str, model: Model) -> None:
        self.paper, self.topic, self.model = paper, topic, model
        self.names = list(model.params)
        self.abbreviates = False
        self.lower = model.scheme.get("truncate_left", model.support.ends[0])
        self.upper = model.scheme.get("truncate_right", model.support.ends[1])

    @property
    def theory(self) -> Any:
        """The model's `Derivation`. Every formula that is asked of it here has a closed form."""
        return _derivation(self.model)

    def term(self, expression: Any) -> Term:
        """A derived formula to print. If it `abbreviates`, the paper must define the names in `theory.tidy.names`."""
        return self.theory.abbreviated(expression) if self.abbreviates else self.theory.term(expression)

    def mle(self, name: str) -> Term:
        return self.term(self.theory.mle[self.theory.symbols[name]])

    def introduce(self) -> None:
        density, survival = self.model.density, self.model.survival
        if self.model.scheme and survival:
            above, beyond = (self.model.scheme.get(f"truncate_{side}") for side in ("left", "right"))
            mass = substitute(survival, {"x": above}) if above else ONE
            density /= mass - substitute(survival, {"x": beyond}) if beyond else mass
        ranges = " and ".join(f"`{chain}`" for chain in self.model.conditions)
        where = f"`x` from `{self.lower}` to `{self.upper}`{ranges and f', with {ranges}'}"
        self.paper.say(f"For whole {where}, the mass is" if self.model.discrete else f"For {where}, the density is")
        if self.model.conditions:
            self.paper.assume(", ".join(map(str, self.model.conditions)))
        if self.lower is ZERO:
            self.paper.assume("x_i >= 0" if self.model.discrete else "x_i > 0")
        self.paper.let("f(x) = {density}", density=density)
        scores = (f"{self.score_of(name)} = diff(log(f(x)), {name})" for name in self.names)
        self.paper.let("ell = sum(log(f(x_i)), i, 1, n)", *scores, "x_bar = sum(x_i, i, 1, n)/n", shown=False)

    def claim(self, name: str, claim: str, words: str = "", **options: Any) -> Step:
        return self.paper.claim(f"{self.topic}: {name}", claim, words, **options)

    def mean(self, formula: str) -> str:
        """The expectation of a product in x, as text."""
        integrand = "f(x)" if formula == "1" else f"{formula}*f(x)"
        return f"{'sum' if self.model.discrete else 'integral'}({integrand}, x, {self.lower}, {self.upper})"

    def score_of(self, name: str) -> str:
        return "U" if len(self.names) == 1 else f"U_{name}"

    def score(self, name: str, textbook: str, words: str = "") -> Step:
        derived = self.term(self.theory.score[self.names.index(name)])
        label = "score" if len(self.names) == 1 else f"score for {name}"
        return self.claim(label, f"diff(ell, {name}) = {{derived}} = {textbook}", words, derived=derived)

    def estimator(self, name: str, textbook: str, score: str, words: str = "") -> None:
        """`score` is written in `NAME_hat`, so that it is plainly positive below the MLE and negative above."""
        self.paper.say(f"The MLE of `{name}` is")
        self.paper.let(f"{name}_hat = {textbook}")
        self.score(name, score, words or f"It changes sign once, from positive to negative, at `{name}_hat`.")
        self.claim(f"MLE of {name}", f"{{derived}} = {name}_hat", "SymPy's root of the score.", derived=self.mle(name))

    def information(self, *textbook: str) -> None:
        """The score has mean zero, and `textbook` is its covariance on and above the diagonal, row by row."""
        means = " = ".join(self.mean(self.score_of(name)) for name in self.names)
        self.claim("mean score", f"{self.mean('1')} - 1 = {means} = 0", "The mass is 1 and the score has mean 0.")
        pairs = combinations_with_replacement(enumerate(self.names), 2)
        for ((row, first), (column, second)), formula in zip(pairs, textbook, strict=True):
            u, v = self.score_of(first), self.score_of(second)
            self.claim(
                "information" if len(self.names) == 1 else f"information in {first}, {second}",
                f"{self.mean(f'{u}^2' if u == v else f'{u}*{v}')} = -{self.mean(f'diff({u}, {second})')}"
                f" = {{derived}} = {formula}",
                derived=self.term(self.theory.information[row, column]),
            )

    def bias(self, name: str, textbook: str = "", printed: str = "") -> list[Step]:
        """The first-order bias, and the refutation of a `printed` formula that differs from it."""
        inverse, place = self.theory.covariance, self.names.index(name)
        pairs = list(product(enumerate(self.names), repeat=2))
        terms = []
        self.paper.say("The bias needs")
        for row, parameter in enumerate(self.names):
            u, b = self.score_of(parameter), self.score_of(parameter).replace("U", "B")
            summands = (
                f"({self.term(inverse[j, k])})*({_second(u, s, t)}/2 + diff({u}, {s})*{self.score_of(t)})"
                for (j, s), (k, t) in pairs
                if inverse[j, k] != 0
            )
            if inverse[place, row] != 0:
                self.paper.let(f"{b} = {' + '.join(summands)}")
                terms.append(f"({self.term(inverse[place, row])})*{b}")
        bias = f"{self.mean('(' + ' + '.join(terms) + ')')}/n"
        derived = self.term(self.theory.bias[place] / self.theory.n)
        claim = f"{bias} = {{derived}}{textbook and f' = {textbook}'}"
        steps = [self.claim(f"bias of {name}", claim, "To first order.", derived=derived)]
        if printed:
            steps.append(self.claim("printed bias", f"{bias} = {printed}", expected="refuted"))
        return steps

    def greatest_at_truth(self, name: str, divergence: str) -> None:
        """`divergence` is the Kullback-Leibler divergence from the true value to another one, called t."""
        self.paper.let(f"g(x, {name}) = f(x)", shown=False)
        given = ", ".join(map(str, self.model.params[name].conditions("t")))
        words = f"With `g(x, t)` for the density at `{name} = t`, the Kullback-Leibler divergence."
        self.claim("divergence", f"{self.mean('log(f(x)/g(x, t))')} = {divergence}{given and f' for {given}'}", words)
        conditions = ", ".join(filter(None, [f"t != {name}", given]))
        words = "So the expected log-likelihood is greatest at the true value."
        self.claim("greatest at the truth", f"{divergence} > 0 for {conditions}", words)

    def not_regular(self, name: str, mean_score: str) -> None:
        words = f"The support depends on `{name}`, and the score's mean is not 0: the Cramér-Rao bound does not apply."
        self.claim("not regular", f"{self.mean(self.score_of(name))} = {mean_score}", words)


@contextmanager
def family(paper: Paper, topic: str, model: Model | str) -> Iterator[Family]:
    """A section on one model, in which f, ell, U and x_bar are defined and its conditions are assumed."""
    with paper.section(topic):
        subject = Family(paper, topic, Model.load(model))
        subject.introduce()
        yield subject


def _second(score: str, first: str, second: str) -> str:
    return f"diff({score}, {first}, 2)" if first == second else f"diff(diff({score}, {first}), {second})"
