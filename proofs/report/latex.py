"""Terms, relations and claims as LaTeX that needs only amsmath, and that `parse_latex` reads back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.parser import NO_FUNCTIONS, parse_claim, parse_end, parse_term
from proofs.kernel.terms import Term
from proofs.report.latex_layout import Box, aligned, joined, solid
from proofs.report.latex_terms import Typesetter
from proofs.report.latex_text import escape

Mathematics = Term | Relation | Claim

# In ems. This fits the text of a plain `article`, the narrowest page that a fragment is likely to be pasted into.
ARTICLE_WIDTH = 33.0
_WIDEST_INLINE = 16.0
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "<=>": r"\iff", "=>": r"\implies"}
_CONCLUSIONS = {
    "unique_root": "has exactly one root",
    "unique_maximum": "has exactly one maximum",
    "monotone_iteration": "iterates monotonically to its fixed point",
    "contraction": "is a contraction",
}


def to_latex(mathematics: Mathematics | str) -> str:
    r"""One line for maths mode, from a term, a relation or a claim, or from its text in the claim language.

    >>> print(to_latex("1 - Phi(x) < phi(x)/x for x > 0"))
    1 - \Phi(x) < \frac{\phi(x)}{x} \quad\text{for } x > 0
    """
    if isinstance(mathematics, str):
        mathematics = read_mathematics(mathematics)
    return joined(_parts(mathematics, Typesetter())).tex


def read_mathematics(text: str, functions: Mapping[str, int] = NO_FUNCTIONS) -> Term | Claim:
    is_claim = any(sign in text for sign in ("<", ">", "=", "≤", "≥", "≠", *_CONCLUSIONS))
    if text.strip() in ("oo", "-oo"):
        return parse_end(text)
    return parse_claim(text, functions) if is_claim else parse_term(text, functions)


def display(
    mathematics: Mathematics, end: str = "", tag: str = "", width: float = ARTICLE_WIDTH, left: str = ""
) -> str:
    """A displayed formula, in as many rows as `width` ems need.

    `end` is its punctuation and `tag` its number. `left` is LaTeX for a name to which the formula is set equal.
    """
    room = width - (solid(tag).width + 2 if tag else 0)
    parts = _parts(mathematics, Typesetter(widest=0.66 * room))
    if left:
        parts[:1] = [solid(left), _signed("=", parts[0])]
    closing = end + (rf" \tag{{{tag}}}" if tag else "")
    if joined(parts).width <= room:
        return f"\\[ {joined(parts).tex}{closing} \\]"
    if isinstance(mathematics, Claim) and mathematics.conditions and joined(parts[:-1]).width <= room:
        return (
            "\\begin{multline*}\n" + f"{joined(parts[:-1]).tex} \\\\\n{parts[-1].tex}{closing}\n" + r"\end{multline*}"
        )
    return "\\begin{align*}\n" + " \\\\\n".join(aligned(parts[0], parts[1:], room)) + closing + "\n\\end{align*}"


def side_by_side(formulas: Iterable[Mathematics], width: float = ARTICLE_WIDTH) -> str:
    """Short formulas, such as definitions, displayed as many to a row as fit."""
    displays: list[str] = []
    row: list[Box] = []
    for formula in formulas:
        box = joined(_parts(formula, Typesetter()))
        if row and joined([*row, box]).width > width:
            displays.append(rf"\[ {joined(row[:-1]).tex} \]")
            row = []
        if box.width > width:
            displays.append(display(formula, width=width))
        else:
            row += [box, solid(r" \qquad ")]
    return "\n".join(displays + [rf"\[ {joined(row[:-1]).tex} \]"] * bool(row))


def in_sentence(mathematics: Mathematics, end: str = "", width: float = ARTICLE_WIDTH) -> str:
    """A formula as part of running text: inline if it is short, and otherwise displayed."""
    box = joined(_parts(mathematics, Typesetter(slashed=True)))
    if box.width <= _WIDEST_INLINE:
        return f"${box.tex}${end}"
    return f"\n{display(mathematics, end, width=width)}\n"


def paragraph(parts: Iterable[Mathematics | str], width: float = ARTICLE_WIDTH) -> str:
    r"""Plain words and formulas as running text. A displayed formula takes the punctuation that follows it.

    >>> print(paragraph(["So ", parse_claim("x^2 >= 0"), ", 100%."]))
    So $x^{2} \ge 0$, 100\%.
    """
    waiting, written = list(parts)[::-1], []
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            written.append(escape(part))
            continue
        words = str(waiting.pop()) if waiting and isinstance(waiting[-1], str) else ""
        end = words[:1] if words[:1] in ".,;:" else ""
        written += [in_sentence(part, end, width), escape(words[len(end) :])]
    # A blank line between two displays would end the paragraph.
    return re.sub(r"\s*\n\s*", "\n", "".join(written)).strip()


def _parts(mathematics: Mathematics, typeset: Typesetter) -> list[Box]:
    """The first side, then each further side with its sign, then the conditions."""
    if isinstance(mathematics, Term):
        return [typeset.unfused(mathematics)]
    if isinstance(mathematics, Relation):
        further = (_signed(sign, typeset.unfused(right)) for _, sign, right in mathematics.links)
        return [typeset.unfused(mathematics.terms[0]), *further]
    if mathematics.theorem:
        parts = _conclusion(mathematics.theorem, mathematics.arguments, typeset)
    elif mathematics.arrow:
        premise, conclusion = (_statement(chain, typeset) for chain in mathematics.relations)
        parts = [premise, _signed(mathematics.arrow, conclusion)]
    else:
        parts = _parts(mathematics.relations[0], typeset)
    if mathematics.conditions:
        first, *others = (typeset.whole_if_it_fits(_statement(chain, typeset)) for chain in mathematics.conditions)
        parts.append(joined([r" \quad\text{for } ", first, *(r",\; " + other.may_start_row() for other in others)]))
    return parts


def _signed(sign: str, box: Box) -> Box:
    return f" {_SIGNS.get(sign, sign)} " + box


def _statement(chain: Relation, typeset: Typesetter) -> Box:
    first, *rest = _parts(chain, typeset)
    return joined([first, *(typeset.whole_if_it_fits(part).may_start_row() for part in rest)])


def _conclusion(theorem: str, arguments: tuple[Term, ...], typeset: Typesetter) -> list[Box]:
    function, variable, *rate, lower, upper = map(typeset, arguments)
    words = [rf"\ \text{{{_CONCLUSIONS[theorem]}}}"]
    interval = r"\ \text{on } " + variable + r" \in " + typeset.bracketed(lower + ", " + upper.may_start_row())
    at_rate = ((r"\ \text{with constant } " + box).may_start_row() for box in rate)
    return [function, joined([*words, interval.may_start_row(), *at_rate])]
