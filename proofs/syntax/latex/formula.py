"""One formula on its own, outside any document."""

from __future__ import annotations

from collections.abc import Iterable

from proofs.kernel.claims import Claim
from proofs.kernel.terms import Term
from proofs.syntax.definitions import Ambiguous, Expansion, Unreadable
from proofs.syntax.latex.cleaning import clean
from proofs.syntax.latex.displays import Passage, take_apart
from proofs.syntax.latex.grammar import Context
from proofs.syntax.latex.lexer import tokenize
from proofs.syntax.latex.macros import Macros
from proofs.syntax.latex.statements import read_conditions, read_relation, read_side
from proofs.syntax.latex.symbols import Symbols
from proofs.syntax.latex.tokens import numbered
from proofs.syntax.latex.vocabulary import ARROWS


def parse_latex(latex: str, functions: Iterable[str] = ()) -> Term | Claim:
    r"""Read an expression, or a claim if it has a relation. `str` of the result is in the claim language.

    `functions` names the letters that are functions. Notation with no certain meaning raises `InputError`.

    >>> print(parse_latex(r"\frac{\phi^2(w)}{1 - \Phi(w)} - g'(w)", functions=["g"]))
    phi(w)^2/(1 - Phi(w)) - diff(g(w), w)
    """
    tokens = [
        token for token in Macros().expand(tokenize(numbered(latex))) if token not in (r"\[", r"\]", r"\(", r"\)")
    ]
    passages = take_apart(clean(tokens))
    if len(passages) != 1 or len(passages[0].chains) > 2:
        raise Unreadable("this is not one expression or one claim")
    (passage,) = passages
    if passage.doubt:
        raise Unreadable(passage.doubt)
    context = Context(Symbols(functions=frozenset(functions)))
    meaning = _read(passage, context)
    for doubt in context.doubts:
        if isinstance(doubt, Ambiguous):
            raise doubt
    return meaning


def _read(passage: Passage, context: Context) -> Term | Claim:
    expand = Expansion({})
    if not (passage.arrows or passage.chains[0].signs or passage.conditions):
        return expand(read_side(passage.chains[0].sides[0], context))
    relations = tuple(read_relation(chain, context) for chain in passage.chains)
    given = (chain for tokens in passage.conditions + passage.provisos for chain in read_conditions(tokens, context))
    arrow = passage.arrows[0] if passage.arrows else ""
    return Claim(relations[::-1] if arrow == r"\impliedby" else relations, tuple(given), ARROWS.get(arrow)).map(expand)
