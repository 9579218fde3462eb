"""Every claim of the first paper, spoilt by a sign, a factor or its direction, must be rejected."""

import random
from dataclasses import replace

import pytest

import proofs
from proofs.kernel.claims import Relation
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, ZERO, Term, subterms
from proofs.kernel.terms import replace as replace_subterms
from proofs.papers.run import bundled_paper

SLIP = parse_term("1e-6")
REVERSED = str.maketrans("<>", "><")


def spoilt_sides(side, rng):
    if side in (INFINITY, MINUS_INFINITY):
        return [ZERO, INFINITY if side is MINUS_INFINITY else MINUS_INFINITY]
    if side is ZERO:
        return [SLIP, -SLIP]
    sides = [-side, side * (SLIP + 1)]
    if sums := [node for node in subterms(side, into_binders=False) if node.op == "add"]:
        chosen = rng.choice(sums)
        sides.append(replace_subterms(side, {chosen: Term("add", (*chosen.args[:-1], -chosen.args[-1]))}))
    return sides


def mutants(claim, rng):
    if claim.theorem:
        function, variable, *rest = claim.arguments
        spoilt = {
            "unique_root": [(function**2 + SLIP, variable, *rest)],
            "unique_maximum": [(-function, variable, *rest)],
            "monotone_iteration": [(-function, variable, *rest), (function + variable, variable, *rest)],
            "contraction": [(function, variable, rest[0] * (-SLIP + 1), *rest[1:])],
        }
        return [replace(claim, arguments=arguments) for arguments in spoilt[claim.theorem]]
    *kept, chain = claim.relations
    terms, signs = chain.terms, chain.operators
    if set(signs) == {"="}:
        chains = [Relation((*terms[:-1], side), signs) for side in spoilt_sides(terms[-1], rng)]
    else:
        chains = [Relation(terms, (*signs[:k], s.translate(REVERSED), *signs[k + 1 :])) for k, s in enumerate(signs)]
    return [replace(claim, relations=(*kept, spoilt)) for spoilt in chains]


@pytest.mark.slow
def test_no_mutant_of_a_step_survives():
    rng, survivors, tried = random.Random(1), [], 0
    for step in bundled_paper("censored-normal").steps:
        for mutant in mutants(step.claim, rng) if step.claim else ():
            verdict, tried = proofs.prove(str(mutant), timeout=20).verdict, tried + 1
            # A theorem whose premise fails says nothing, so its statement need not be refuted.
            if verdict == "proved" or (verdict != "refuted" and not mutant.theorem):
                survivors.append((step.label, verdict, str(mutant)))
    assert survivors == []
    assert tried > 150


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Phi(z)^2 - z*Phi(z)*phi(z) - phi(z)^2 > 0", "proved"),
        ("(u + sqrt(4 + u^2))*phi(u) < 2*Phi(u)", "proved"),
        ("(phi(w)/Phi(w))^2 + w*phi(w)/Phi(w) - 0.999999 < 0", "refuted"),
        ("phi(w)/Phi(w) < 1.999999/(w + sqrt(w^2 + 4))", "refuted"),
        ("phi(w)/Phi(w) < (sqrt(w^2 + 3.999999) - w)/2", "refuted"),
        ("phi(w)/(1 - Phi(w)) >= 1.000001*w for w > 0", "refuted"),
        ("w*Phi(w) + 0.999999*phi(w) > 0", "refuted"),
        ("(1 + w^2)*sqrt(w^2 + 3.999999) > -w*(w^2 + 3)", "refuted"),
    ],
)
def test_rearranged_steps_hold_and_a_millionth_off_fails(claim, verdict):
    assert proofs.prove(claim).verdict == verdict
