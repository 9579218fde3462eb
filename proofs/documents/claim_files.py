"""A `.claims` file: one claim a line, with `let` and `assume` holding from their line on."""

import re
from collections.abc import Iterator

from proofs.documents.scope import Scope
from proofs.documents.sources import read_text
from proofs.documents.steps import Question, Step
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_claim
from proofs.syntax.definitions import variables
from proofs.syntax.latex.tokens import numbered

# `let > 0` is a claim about a variable called let.
_KEYWORD = re.compile(r"(let|assume)\s+(?![<>=!*/^])(.*)", re.IGNORECASE)


def read_claims(file: str) -> Iterator[Question | Step]:
    scope = Scope()
    for place, line in numbered(read_text(file), file):
        text = line.partition("#")[0].strip()
        try:
            if not (keyword := _KEYWORD.fullmatch(text)):
                if text:
                    claim = scope.notation.complete(scope.parsed(parse_claim, text))
                    doubt = scope.doubt_about(variables(claim.all_terms))
                    yield Question(Step(place, text, "unread", reading=text, reason=doubt), claim)
            elif keyword[1].lower() == "let":
                scope.let(keyword[2])
            else:
                scope.assume(keyword[2], place)
        except InputError as error:
            yield Step(place, text, "unread", reason=str(error))
