"""What remains valid for a model that is refused."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofs.kernel.claims import relation
from proofs.kernel.terms import ZERO, variable
from proofs.models.derivation import Derivation
from proofs.models.evidence import diff
from proofs.models.formulas import Formula
from proofs.models.inversion import solutions
from proofs.models.observation import attempt
from proofs.models.regularity import Refusal, not_normalised
from proofs.models.sections import Item, Section, Sections, say
from proofs.syntax.symbolic import from_sympy


def what_remains(sections: Sections, refusal: Refusal) -> Iterator[Section]:
    if refusal.kind == "singular":
        yield from (sections.likelihood, sections.information)
    elif refusal.kind == "normalisation":
        yield from _unnormalised(sections)
    elif not not_normalised(sections.derivation):
        inside = say("These hold while every observation lies inside the support.")
        yield Section(sections.likelihood.title, (inside, *sections.likelihood.items))
        if not sections.derivation.thresholds:
            yield Section("Mean of the score", tuple(_mean_scores(sections)))
            yield Section("Maximum likelihood estimator", tuple(_edge_estimates(sections)))


def _unnormalised(sections: Sections) -> Iterator[Section]:
    derivation, evidence = sections.derivation, sections.evidence
    found = attempt(lambda: derivation.algebra.normal(derivation.integrator.total()))
    mass = sections.formula(
        "mass",
        r"\text{mass}",
        found,
        sections.measures.mass(derivation.support),
        lambda: [evidence.equal(evidence.integral(from_sympy(1), derivation.support), evidence.flat(found))],
    )
    if not mass.written or (mass.written.flat.rational or 1) < 0 or mass.written.flat.rational == 1:
        return
    yield Section("Total mass", (mass, say("Dividing the density by this makes it a model.")))
    if mass.written.flat.free.isdisjoint(sections.names) and not derivation.thresholds:
        words = say("The mass is free of the parameters, so it changes the log-likelihood by a constant and no more.")
        yield Section("Score and Hessian", (words, *sections.likelihood.formulas[1:]))
        yield sections.estimates


def _mean_scores(sections: Sections) -> Iterator[Formula]:
    derivation = sections.derivation
    for place, score in enumerate(derivation.row_score):
        mean = derivation.expectation(score)
        yield sections.formula(
            *sections.labels("mean_score", r"\operatorname{E}[\ell_{#}]", place),
            mean,
            sections.measures.conditional_mean(from_sympy(score), derivation.support),
            partial(sections.evidence.mean_score, place, mean),
        )


def _edge_estimates(sections: Sections) -> Iterator[Item]:
    """A parameter whose score has one sign is pushed until an end of the support meets the data."""
    derivation, evidence, model = sections.derivation, sections.evidence, sections.derivation.model
    edge = [name for name in sections.names if name in model.support.free]
    for name in edge:
        ends = zip((model.support.lower, model.support.upper), ("min", "max"), (1, -1), strict=True)
        held = [(end, extreme, inward) for end, extreme, inward in ends if end and name in end.free]
        (end, extreme, inward), symbol = held[0], derivation.symbols[name]
        sign = derivation.rows.sign(derivation.row_score[sections.names.index(name)])
        roots = solutions(name, end, variable(f"x_{extreme}"))
        if held[1:] or len(roots) != 1 or sign * derivation.algebra.sign(derivation.sympy(end).diff(symbol)) != inward:
            yield say(f"No closed form was found for the estimator of {name}.")
            return
        slope = relation(diff(evidence.log_density, name), ">" if sign > 0 else "<", ZERO)
        is_proved = sections.checker.prover(evidence.claim(slope, evidence.data_conditions("x"))).verdict == "proved"
        yield say(
            f"The likelihood {'rises' if sign > 0 else 'falls'} with `{name}` "
            f"({'proved' if is_proved else 'at every point tried'}) while the support holds the data, so the MLE is "
            f"`{roots[0]}`, where `x_{extreme}` is the {'smallest' if inward > 0 else 'largest'} observation."
        )
    if len(edge) < len(sections.names):
        yield say(f"With {' and '.join(edge)} at that value the model is regular in the other parameters.")
        yield from Sections(Derivation(model.knowing(*edge)), sections.checker.prover).estimates.items
