"""A second opinion on claims from mpmath, which shares no code with the kernel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path

from numerics.precise.alarm import is_no_counterexample, point_against
from numerics.precise.grid import GridReport, survey
from numerics.precise.statements import Statement, TreeLink
from proofs.derivation.disagreement import Disagreement
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term
from proofs.syntax.trees import to_tree

MAX_POINTS = 10_000_000
MAX_DIGITS = 1000


def require_grid_size(points: int, digits: int) -> None:
    if not 1 <= points <= MAX_POINTS:
        raise InputError(f"a grid has from 1 to {MAX_POINTS:,} points, not {points:,}")
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"a grid has from 1 to {MAX_DIGITS:,} digits, not {digits:,}")


def on_grid(claim: Claim, points: int = 10_000, digits: int = 50, seconds: float = inf) -> GridReport | None:
    """Try the claim at `points` points, or as many as `seconds` allows. None if it can be tried nowhere."""
    require_grid_size(points, digits)
    return None if claim.theorem else survey(_statement(claim), points, digits, seconds)


def raise_alarm_if_wrong(
    claim: Claim, verdict: str, counterexample: Mapping[str, Term] | None, grid: GridReport | None = None
) -> None:
    """Raise `Disagreement` if a handful of points, or a grid already made, certainly contradict the verdict."""
    if claim.theorem:
        return
    if verdict == "proved":
        against = grid.first_violation if grid else point_against(_statement(claim))
        if against is not None:
            raise Disagreement(claim, f"is proved, yet mpmath finds it false at {against or 'once'}")
    elif verdict == "refuted":
        values = counterexample or {}
        if is_no_counterexample(_statement(claim), {name: to_tree(value) for name, value in values.items()}):
            raise Disagreement(claim, f"is refuted, yet mpmath finds no fault at {values or 'all'}")


def plot_margin(claim: Claim, path: str | Path) -> None:
    """Draw the difference of the claim's sides against each variable, in the format that `path` ends with."""
    from numerics.precise.drawing import FORMATS, draw_margins

    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name of a plot ends with one of {', '.join(FORMATS)}")
    if claim.theorem or not draw_margins(_statement(claim), path):
        raise InputError("this claim has no margin to plot: it needs a relation with a variable and a value")


def _statement(claim: Claim) -> Statement:
    return Statement([_links([chain]) for chain in claim.relations], claim.arrow, _links(claim.conditions))


def _links(chains: Sequence[Relation]) -> list[TreeLink]:
    return [(to_tree(left), operator, to_tree(right)) for chain in chains for left, operator, right in chain.links]
