"""A model's theory for the terminal and as LaTeX. Both set the same sections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import fill
from typing import TYPE_CHECKING

from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import ONE, ZERO, Term, product, subterms, variable
from proofs.models.formulas import Formula
from proofs.models.published import Comparison
from proofs.models.sections import Section, say
from proofs.models.theorems import Answer
from proofs.models.tidy import Tidy
from proofs.report.argument import Line, Part
from proofs.report.argument import as_text as lines_as_text
from proofs.report.latex import ARTICLE_WIDTH, display, paragraph
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape

if TYPE_CHECKING:
    from proofs.models.theory import Theory

_WIDTH = 110
_LONGEST_IN_TERMINAL, _LONGEST_ON_PAGE, _LONGEST_CLAIM = 700, 4000, 400
_LONGEST_IN_A_LIST = 60
_TAGS = {"proved": "proved", "confirmed": "confirmed", "numeric": "numeric only"}
_LEGEND = (
    "Each formula is marked proved if the kernel derives it from the density, confirmed if it is a closed form that "
    "quadrature agrees with at several parameter values, and numeric only if no closed form was found."
)
_SCHEMES = {
    "censor_left": "Values up to {} are censored",
    "censor_right": "Values from {} up are censored",
    "truncate_left": "Values up to {} are never seen",
    "truncate_right": "Values above {} are never seen",
}


def _sections(theory: Theory, comparisons: Sequence[Comparison]) -> Iterator[Section]:
    body = theory.sections
    yield Section(f"Model: {theory.model.name}", tuple(_introduction(theory)))
    if theory.refusal:
        yield Section(f"Refused ({theory.refusal.kind})", (say(_sentence(theory.refusal.reason)),))
    yield from _with_definitions(body, theory.derivation.tidy)
    if theory.theorems:
        lines = [line for answer in theory.theorems for line in _answer(answer)]
        if theory.derivation.thresholds and theory.parameters[1:]:
            lines.append(say("The theorems on EM and on efficiency are about one parameter: take the others as known."))
        yield Section("Theorems", tuple(lines))
    if comparisons:
        lines = [line for found in comparisons for line in _comparison(found)]
        yield Section("Published formulas", tuple(lines))


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:] + "." * (words[-1] != "?")


def _listed(parts: Sequence[Part]) -> list[Part]:
    return [piece for part in parts for piece in (", ", part)][1:]


def _introduction(theory: Theory) -> Iterator[Line]:
    model, derivation = theory.model, theory.derivation
    support = model.support.conditions("x")
    kind, where = ("mass function", " for whole ") if model.discrete else ("density", " for ")
    yield say(f"The {kind} is ", model.density, *((where, *support) if support else ()), ".")
    for title, names in (("To estimate: ", model.params), ("Known: ", model.known)):
        ranges = [chain for name, span in names.items() for chain in span.conditions(name) or [variable(name)]]
        if ranges:
            yield say(title, *_listed([*ranges, *model.constraints * (names is model.params)]), ".")
    for kind, threshold in derivation.model.scheme.items():
        before, after = _SCHEMES[kind].split("{}")
        yield say(before, threshold, after + ".")
    counts: list[Part] = ["The sample has ", variable(derivation.n.name), " observations"]
    if derivation.censored:
        counts += [", of which ", variable(derivation.n1.name), " are exact"]
        if len(derivation.censored) > 1:
            counts += [" and ", variable(derivation.sums.censored["left"].name), " are censored on the left"]
    yield say(*counts, ".")
    if derivation.fixed:
        yield say(
            "Here ", *_listed([relation(variable(name), "=", end) for name, end in derivation.fixed.items()]), "."
        )
    for symbol, statistic in derivation.sums.statistics.items():
        if statistic.full in derivation.sums.tallies:
            yield say(
                variable(symbol.name), f" counts the observations equal to {derivation.sums.tallies[statistic.full]}."
            )
    if derivation.at:
        values = [relation(variable(name), "=", value) for name, value in model.at.items()]
        yield say("Numbers are at ", *_listed(values), ".")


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
        explained = [(", ", variable(name), f" is {tidy.meanings[name]}") for name in new if name in tidy.meanings]
        written = [relation(variable(name), "=", tidy.names[name]) for name in new if name not in tidy.meanings]
        lines = [say("Here ", *[part for parts in explained for part in parts][1:], ".")] if explained else []
        if any(len(str(definition)) > _LONGEST_IN_A_LIST for definition in written):
            lines += [say("Here ", definition, ".") for definition in written]
        elif written:
            lines.append(say("Here ", *_listed(written), "."))
        yield Section(section.title, (*section.items, *lines))


def _answer(answer: Answer) -> Iterator[Line]:
    word = {True: "Yes", False: "No", None: "Open"}[answer.holds]
    yield say(f"{answer.question} {word} ({answer.verdict}).")
    for result in answer.results if answer.holds is not None else ():
        is_short = len(result.claim) <= _LONGEST_CLAIM
        claim: Claim | str = result.parsed if is_short else "a claim too long to show"
        point = ", ".join(f"{name} = {value}" for name, value in (result.counterexample or {}).items())
        opening = "Proved: " if result.verdict == "proved" else f"False{point and f' at {point}'}: "
        cited = f" By {', '.join(result.cites)}." if result.cites and result.parsed.theorem else ""
        yield Line((opening, claim, "." + cited), 1)  # type: ignore[arg-type]
    if answer.note:
        yield Line((answer.note,), 1)


def _comparison(found: Comparison) -> Iterator[Line]:
    yield say(f"{found.statement}: {found.verdict}.")
    yield Line((found.explanation,), 1)


def _over(term: Term, n: Term) -> Term:
    """The term divided by n, with n inside its denominator."""
    if term.op == "neg":
        return -_over(term.args[0], n)
    *above, last = term.args if term.op == "mul" else (term,)
    if last.op != "inv":
        return ZERO if term is ZERO else product([*above, last, Term("inv", (n,))])
    below = last.args[0].args if last.args[0].op == "mul" else last.args
    numbers = [factor for factor in below if factor.op == "num"]
    return product([*(above or [ONE]), Term("inv", (product([*numbers, n, *below[len(numbers) :]]),))])


def _right_side(formula: Formula, n: Term, longest: int) -> Term | None:
    if not formula.written or len(formula.written.short.text) > longest:
        return None
    return _over(formula.written.short, n) if formula.per_n else formula.written.short


def _number(formula: Formula, n: Term) -> str | None:
    return None if formula.value is None else f"{formula.value:.10g}" + f"/{n}" * (formula.per_n and formula.value != 0)


def _absence(formula: Formula, has_point: bool) -> str:
    if formula.written:
        return f"a closed form of {len(formula.written.short.text):,} characters (see the JSON output)"
    return (
        "no closed form; its integral does not settle here"
        if has_point
        else "no closed form; give values to evaluate it"
    )


def as_text(theory: Theory, comparisons: Sequence[Comparison]) -> str:
    n, blocks = variable(theory.derivation.n.name), []
    for section in _sections(theory, comparisons):
        rows = [section.title]
        for item in section.items:
            if isinstance(item, Line):
                rows.append(lines_as_text([replace(item, depth=item.depth + 1)], _WIDTH))
                continue
            right, number = _right_side(item, n, _LONGEST_IN_TERMINAL), _number(item, n)
            absent = not right and (item.written or not number)
            sides = [
                item.name,
                *[_absence(item, bool(theory.derivation.at))] * bool(absent),
                right and str(right),
                number,
            ]
            words = " = ".join(dict.fromkeys(filter(None, sides))) + f"  [{_TAGS[item.basis]}]"
            rows.append(
                fill(
                    words,
                    _WIDTH,
                    initial_indent="  ",
                    subsequent_indent=" " * 6,
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            )
        blocks.append("\n".join(rows))
    return "\n\n".join([*blocks, *[fill(_LEGEND, _WIDTH)] * bool(theory.formulas)])


def as_latex(theory: Theory, comparisons: Sequence[Comparison], standalone: bool) -> str:
    n, width, blocks = variable(theory.derivation.n.name), PAGE_WIDTH if standalone else ARTICLE_WIDTH, []
    for place, section in enumerate(_sections(theory, comparisons)):
        blocks.append(rf"\subsection*{{{escape(section.title)}}}")
        for item in section.items:
            if isinstance(item, Line):
                blocks.append(paragraph(item.parts, width))
            else:
                blocks[-1] += "\n" + _displayed(item, n, width, bool(theory.derivation.at))
        if not place and theory.formulas:
            blocks.append(_LEGEND)
    body = "\n\n".join(blocks) + "\n"
    return document("Likelihood theory", body) if standalone else body


def _displayed(formula: Formula, n: Term, width: float, has_point: bool) -> str:
    right, number, tag = _right_side(formula, n, _LONGEST_ON_PAGE), _number(formula, n), _TAGS[formula.basis]
    sides = list(dict.fromkeys(filter(None, [right, number and parse_term(number)])))
    if not sides:
        return f"\\par ${formula.latex}$: {_absence(formula, has_point)} ({tag}).\\par"
    chain = Relation(tuple(sides), ("=",) * (len(sides) - 1)) if sides[1:] else sides[0]
    return display(chain, tag=tag, width=width, left=formula.latex)
