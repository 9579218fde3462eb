"""The symbol table: what a document has said so far about its names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from proofs.syntax.definitions import Definition
from proofs.syntax.latex.tokens import VISIBLE_OPENERS, Tokens
from proofs.syntax.latex.vocabulary import letter, word_in

Key = tuple[str, ...]
_SAME = dict.fromkeys(VISIBLE_OPENERS, "(") | dict.fromkeys(("]", r"\}"), ")") | {r"\mid": "|"}


@dataclass
class Symbols:
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    # Functions that are declared but not defined.
    functions: frozenset[str] = frozenset()
    # Names that an assumption shows to be numbers.
    variables: set[str] = field(default_factory=set)
    # The names in the distributions of `sample` lines.
    law_parameters: set[str] = field(default_factory=set)
    # Those that every such distribution has, unless it has none.
    shared_parameters: set[str] = field(default_factory=set)
    # Each function that was defined anew, followed by the parameters it had before.
    former_parameters: set[Key] = field(default_factory=set)
    # Names under a factorial or in a binomial coefficient, which are meant to be whole.
    counts: set[str] = field(default_factory=set)
    # Names that were seen with an argument, as in f(x), and so are no factor in f(x + 1).
    seen_as_functions: set[str] = field(default_factory=set)
    # Left sides that are matched as written, each with the name that it is defined under.
    labels: dict[Key, str] = field(default_factory=dict)
    label_lengths: dict[str, set[int]] = field(default_factory=dict)
    # For each index, the upper ends that its sums and products were written with.
    ends: dict[str, set[str]] = field(default_factory=dict)
    # The m and n of each sum from m + 1 to n.
    ordered_sizes: set[tuple[str, str]] = field(default_factory=set)
    # Outside a document, E, Var and Cov are read only if they are declared.
    in_document: bool = False

    def knows(self, name: str) -> bool:
        return name in self.definitions or name in self.functions or name in self.variables

    def parameters(self, name: str) -> tuple[str, ...]:
        return self.definitions[name].parameters if name in self.definitions else ()

    def is_function(self, name: str) -> bool:
        return name in self.functions or bool(self.parameters(name))

    def add_label(self, tokens: Tokens, name: str) -> None:
        self.labels[tuple(map(_plain, tokens))] = name
        self.label_lengths.setdefault(_plain(tokens[0]), set()).add(len(tokens))

    def label_at(self, tokens: Tokens, at: int) -> tuple[str, int]:
        """The longest label that starts here, with its length."""
        for length in sorted(self.label_lengths.get(_plain(tokens[at]), ()), reverse=True):
            if (key := tuple(map(_plain, tokens[at : at + length]))) in self.labels:
                return self.labels[key], len(key)
        return "", 0


def _plain(token: str) -> str:
    """A label is the same in any brackets, upright or not."""
    return _SAME.get(token) or word_in(token, r"\mathrm", r"\mathit") or letter(token[:1]) or token
