"""Decide one claim."""

from typing import Any

from proofs.derivation.result import Result
from proofs.kernel.claims import Claim
from proofs.kernel.parser import parse_claim


def prove(
    claim: Any, timeout: float = 10.0, grid: int | None = None, digits: int = 50, crosscheck: bool = True
) -> Result:
    parsed = claim if isinstance(claim, Claim) else parse_claim(claim)
    report = None
    if grid:
        from proofs.derivation.crosscheck import on_grid

        report = on_grid(parsed, grid, digits, timeout)
    return Result(str(claim), "undecided", parsed, reason="no proof was found", grid=report)
