"""What a page of a model's theory says, in order: the model, its sections, the theorems and published formulas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from proofs.kernel.terms import subterms
from proofs.models.published import Comparison
from proofs.models.sections import Item, Section, say
from proofs.models.theorems import Answer
from proofs.models.tidy import Tidy
from proofs.report.argument import Line

if TYPE_CHECKING:
    from proofs.models.theory import Theory

_LONGEST_CLAIM, _LONGEST_IN_A_LIST, _MOST_CLAIMS = 400, 60, 3
_SCHEMES = {
    "censor_left": "Values up to `{}` are censored.",
    "censor_right": "Values from `{}` up are censored.",
    "truncate_left": "Values up to `{}` are never seen.",
    "truncate_right": "Values above `{}` are never seen.",
}
_LEGEND = (
    "A formula is marked proved if the kernel derives it from the density, confirmed if it is a closed form that "
    "quadrature agrees with at several parameter values, and numeric only if no closed form was found."
)


def outline(theory: Theory, comparisons: Sequence[Comparison]) -> Iterator[Section]:
    body = theory.sections
    yield Section(f"Model: {theory.model.name}", (say(" ".join(_introduction(theory))), *[say(_LEGEND)] * bool(body)))
    if refusal := theory.refusal:
        yield Section(f"Refused ({refusal.kind})", (say(f"No information bound or bias is given: {refusal}."),))
    yield from _with_definitions(body, theory.derivation.tidy)
    if theory.theorems:
        yield Section("Theorems", tuple(_theorems(theory)))
    if comparisons:
        yield Section("Published formulas", tuple(item for found in comparisons for item in _comparison(found)))


def listed(formulas: Iterable[Any]) -> str:
    return ", ".join(f"`{formula}`" for formula in formulas)


def _equations(values: Mapping[str, Any]) -> str:
    return listed(f"{name} = {value}" for name, value in values.items())


def _introduction(theory: Theory) -> Iterator[str]:
    model, derivation, sums = theory.model, theory.derivation, theory.derivation.sums
    kind, where = ("mass function", " for whole ") if model.discrete else ("density", " for ")
    yield f"The {kind} is `{model.density}`{''.join(f'{where}`{span}`' for span in model.support.conditions('x'))}."
    for title, names, more in (("To estimate", model.params, model.constraints), ("Known", model.known, ())):
        if ranges := [chain for name, span in names.items() for chain in span.conditions(name) or [name]]:
            yield f"{title}: {listed([*ranges, *more])}."
    for scheme, threshold in derivation.model.scheme.items():
        yield _SCHEMES[scheme].format(
            f"{threshold} = {value}" if (value := derivation.fixed.get(str(threshold))) else threshold
        )
    kinds = zip(sums.counts, ("exact", "censored on the left"), strict=False)
    counts = " and ".join(f"`{count}` are {words}" for count, words in kinds)
    yield f"The sample has `{sums.n}` observations{counts and f', of which {counts}'}."
    for symbol, statistic in sums.statistics.items():
        if statistic.full in sums.tallies:
            yield f"`{symbol}` counts those equal to {sums.tallies[statistic.full]}."
    if derivation.at:
        yield f"Numbers are at {_equations(model.at)}."


def _with_definitions(sections: Iterable[Section], tidy: Tidy) -> Iterator[Section]:
    """Each section, ending with the named parts that it is the first to use, and those that these use in turn."""
    defined: set[str] = set()
    for section in sections:
        shown = [formula.written.short for formula in section.formulas if formula.written]
        used = {part.value for term in shown for part in subterms(term) if part.op == "var"}
        for name, definition in reversed(tidy.names.items()):
            used |= definition.free if name in used and name not in tidy.meanings else set()
        new = [name for name in tidy.names if name in used - defined]
        defined |= used
        parts = [f"`{name} = {tidy.names[name]}`" for name in new if name not in tidy.meanings]
        parts += dict.fromkeys(tidy.meanings[name] for name in new if name in tidy.meanings)
        groups = parts if any(len(part) > _LONGEST_IN_A_LIST for part in parts) else filter(None, [", ".join(parts)])
        yield Section(section.title, (*section.items, *(say(f"Here {group}.") for group in groups)))


def _theorems(theory: Theory) -> Iterator[Item]:
    legend = ""
    for answer in theory.theorems:
        yield f"{answer.question} { {True: 'Yes', False: 'No', None: 'Open'}[answer.holds] } ({answer.verdict})."
        words = [*_grounds(answer), answer.note, answer.legend if answer.legend != legend else ""]
        yield from (replace(say(text), depth=1) for text in words if text)
        legend = answer.legend or legend
    if theory.derivation.thresholds and theory.parameters[1:]:
        yield say(
            "The theorems on EM and on efficiency are about one parameter. To see them, take the others as known."
        )


def _grounds(answer: Answer) -> Iterator[str]:
    results = answer.results if answer.holds is not None else ()
    for result in results[:_MOST_CLAIMS]:
        claim = f"`{result.claim}`" if len(result.claim) <= _LONGEST_CLAIM else "a claim too long to show"
        if result.verdict == "refuted":
            yield f"False{f' at {_equations(result.counterexample)}' if result.counterexample else ''}: {claim}."
        else:
            cited = f" by {' and '.join(result.cites)}" if result.cites and result.parsed.theorem else ""
            yield f"{'Proved' if result.verdict == 'proved' else 'True on a grid'}{cited}: {claim}."
    if results[_MOST_CLAIMS:]:
        yield f"The JSON output has all {len(results)} claims."


def _comparison(found: Comparison) -> Iterator[str | Line]:
    yield f"{found.name}: {found.verdict}."
    yield replace(say(f"The formula is `{found.formula}`. {found.explanation}"), depth=1)
