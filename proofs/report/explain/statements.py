"""Words for the rules that take a relation apart, work out its limits and integrals, or apply a named theorem."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.checker import Checked
from proofs.kernel.claims import Relation, relation
from proofs.kernel.derivatives import differentiated
from proofs.kernel.goals import Holds, Theorem, gap, link_facts
from proofs.kernel.rules.calculus import rewritten
from proofs.kernel.rules.integrals import KNOWN
from proofs.kernel.rules.theorems import CITATIONS
from proofs.kernel.terms import ONE, Term, rebuilt, replace
from proofs.report.argument import Part
from proofs.report.explain.phrases import PLAIN, SIGN_WORDS, flattened, increasing, listed, tidied
from proofs.report.explain.writer import SHORT, Wording, Writer, is_identity, is_routine

_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth")


def _holds(proof: Checked) -> Holds:
    assert isinstance(proof.goal, Holds)
    return proof.goal


def open_up(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    """`known_as` is what the reader calls the difference of the sides, if there are just two."""
    goal = _holds(proof)
    if not goal.arrow:
        links = _link_proofs(proof, goal.relations[0])
        writer.support(proof, besides=links)
        _links(writer, proof, goal.relations[0], links, known_as)
        return
    directions = [goal.relations, goal.relations[::-1]][: 1 + (goal.arrow == "<=>")]
    proofs = [_link_proofs(proof, wanted, given) for given, wanted in directions]
    writer.support(proof, besides=[link for links in proofs for link in links])
    for (given, wanted), links in zip(directions, proofs, strict=True):
        with writer.aside("Suppose ", given, "; we show ", wanted, ". "):
            _links(writer, proof, wanted, links, None)


def _link_proofs(proof: Checked, chain: Relation, given: Relation | None = None) -> list[Checked | None]:
    supposed = set(link_facts(given)) if given else set()
    candidates = [premise for premise in reversed(proof.premises) if supposed.issubset(premise.goal.context.facts)]
    return [next((premise for premise in candidates if premise.goal[1:] == fact), None) for fact in link_facts(chain)]


def _links(
    writer: Writer, proof: Checked, chain: Relation, proofs: list[Checked | None], known_as: Term | None
) -> None:
    has_derivatives = any("diff" in term.ops for term in chain.terms)
    if set(chain.operators) == {"="} and all(link is None or link.step["rule"] == "identity" for link in proofs):
        writer.say(
            f"{'Differentiating, expanding' if has_derivatives else 'Expanding'} and cancelling makes the sides equal."
        )
        return
    for place, ((left, operator, right), link) in enumerate(zip(chain.links, proofs, strict=True)):
        difference = gap(left, right)
        ordinal = _ORDINALS[place] if place < len(_ORDINALS) else "Next"
        title = [f"{ordinal} {'equation' if operator == '=' else 'inequality'}. "] if proofs[1:] else []
        with writer.aside(*title):
            if link:
                writer.prove(link, known_as or difference)
            elif "diff" in difference.ops:
                slope = tidied(proof.goal.context, differentiated(difference), 1)
                writer.say(
                    "We have ", relation(known_as or difference, "=", slope), ", whose sign is plain from its parts."
                )
            else:
                writer.say(PLAIN)


def rewriting(writer: Writer, proof: Checked, _: Term | None) -> None:
    step, context = proof.step, proof.goal.context
    factor = steps.term(step, "factor")
    if "function" in step:
        left, right = (tidied(context, steps.term(step, side), 1) for side in ("left", "right"))
        factors = [[term] for term in (steps.term(step["before"], "factor"), factor) if term is not ONE]
        scaled = [", up to ", *listed(factors), " as a factor of known sign"] if factors else []
        how: list[Part] = ["One relation compares ", left, " with ", right, ", and the other their images under "]
        writer.say(*how, *increasing(step), *scaled, ".")
    else:
        scaled = [] if factor is ONE else [" times ", factor, f", which is {SIGN_WORDS[step['is']]}"]
        writer.say("The difference of the sides in the second relation is that in the first", *scaled, ".")
    writer.support(proof)


def evaluate(writer: Writer, proof: Checked, _: Term | None) -> None:
    """A run of evaluations, each with its final value. The limits at an antiderivative's ends are not listed."""
    run: list[tuple[Checked, Term, Term]] = []
    wanted = set(_holds(proof).terms)
    while proof.step["rule"] == "evaluate":
        run.append((proof, *rewritten(proof.goal.context, proof.step)[:2]))
        proof = proof.premises[-1]
    values: dict[Term, Term] = {}
    for _step, node, new in reversed(run):
        values[node] = replace(new, values)
    unlisted = {end for step, _node, new in run if step.step["by"] == "antiderivative" for end in _ends(new)}
    for step, node, new in run:
        if node not in unlisted:
            value = values[node] if values[node].ops & {"limit", "integral"} else differentiated(values[node])
            value = tidied(step.goal.context, value, 1)
            writer.say(*_how(step, node, new, value), ".")
            unlisted.add(node)
            wanted -= {node, value}
        writer.support(step, besides=step.premises[-1:])
    if wanted or not (is_routine(proof) and is_identity(proof)):
        _rest(writer, proof)


def _rest(writer: Writer, proof: Checked) -> None:
    """What is left of a relation once values have been put in."""
    if is_identity(proof) or _holds(proof).arrow or proof.step["rule"] in ("estimate", "dominated"):
        writer.lead_with("Now use this. ")
    else:
        writer.lead_with("It remains to show ", writer.statement(proof.goal)[1], ". ")
    writer.prove(proof)


def _ends(difference: Term) -> tuple[Term, Term]:
    return difference.args[0], difference.args[1].args[0]


def _how(proof: Checked, node: Term, new: Term, value: Term) -> list[Part]:
    step, found = proof.step, relation(node, "=", value)
    match step["by"]:
        case "limit":
            return ["An expansion near the point gives ", found]
        case "quotient":
            return ["The difference quotient gives ", found]
        case "antiderivative":
            return ["The antiderivative ", steps.term(step, "function"), " gives ", found]
        case "known":
            return [f"By {KNOWN[step['name']][1]}, ", found]
        case "substitution":
            return ["Putting ", steps.term(step, "change"), " for ", node.args[1], " gives ", relation(node, "=", new)]
    openings = {"split": "Splitting the range, ", "linear": "By linearity, ", "inside": "Simplifying inside, "}
    return [openings.get(step["by"], "We have "), relation(node, "=", new)]


def estimate(writer: Writer, proof: Checked, _: Term | None) -> None:
    pieces = proof.step["pieces"].count("+")
    how = f"Integrating Taylor polynomials with their remainders on {pieces:,} piece{'s' * (pieces > 1)} gives "
    _bounded(writer, proof, [how], steps.term(proof.step, "low"), steps.term(proof.step, "high"))


def dominated(writer: Writer, proof: Checked, _: Term | None) -> None:
    above, bound = steps.term(proof.step, "above"), steps.term(proof.step, "bound")
    _bounded(writer, proof, ["The integrand is at most ", above, " in absolute value, which gives "], -bound, bound)


def _bounded(writer: Writer, proof: Checked, how: list[Part], low: Term, high: Term) -> None:
    """An integral gets a name and two bounds, which is all that the rest of the proof knows of it."""
    name, rest = steps.term(proof.step, "name"), proof.premises[-1]
    named, bounds = relation(name, "=", steps.term(proof.step, "node")), Relation((low, name, high), ("<=", "<="))
    writer.say("Let ", named, ". ", *how, bounds, ".")
    writer.support(proof, besides=[rest])
    _rest(writer, rest)


def infinite_limit(writer: Writer, proof: Checked, _: Term | None) -> None:
    writer.say("The leading term of an expansion near the point is unbounded, and has that sign.")
    writer.support(proof)


def theorem(writer: Writer, proof: Checked, _: Term | None) -> None:
    goal = proof.goal
    assert isinstance(goal, Theorem)
    subjects = [goal.arguments[0], *([steps.term(proof.step, "core")] if "core" in proof.step else [])]
    names = {term: writer.name(term, goal.arguments[1]) for term in dict.fromkeys(subjects) if term.size > SHORT}
    defined = [[relation(name, "=", tidied(goal.context, term))] for term, name in names.items()]
    cited = listed([words] for words in CITATIONS[goal.name])
    writer.say(*(["Let ", *listed(defined), ". "] if defined else []), "By ", *cited, ", the following are enough.")

    def named(term: Term) -> Term:
        return rebuilt(term, lambda node: names.get(node, node))

    for premise in proof.premises:
        if not isinstance(premise.goal, Holds):
            writer.lemma(premise, proof)
        elif not all(term.rational is not None for term in premise.goal.terms):
            statement = premise.goal.relations[0].map(lambda term: flattened(named(term)))
            if len(set(statement.terms)) > 1:
                with writer.aside("Claim: ", statement, *writer.restriction(premise, proof), ". "):
                    writer.prove(premise, None if statement.terms[2:] else gap(*statement.terms))


WORDINGS: dict[str, Wording] = {
    "open": open_up,
    "rewriting": rewriting,
    "evaluate": evaluate,
    "estimate": estimate,
    "dominated": dominated,
    "infinite_limit": infinite_limit,
    "theorem": theorem,
}
