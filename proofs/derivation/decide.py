"""Decide one claim: search, let the kernel check what was found, then ask mpmath for a second opinion."""

from __future__ import annotations

import re
from dataclasses import replace
from math import isfinite
from time import monotonic
from typing import Any

from proofs.derivation.findings import citations, failure_details, what_remains
from proofs.derivation.result import Result
from proofs.kernel.checker import check
from proofs.kernel.claims import Claim
from proofs.kernel.errors import ClaimError, InputError, Rejected, TooLarge
from proofs.kernel.parser import parse_claim, parse_end
from proofs.search.clock import OutOfTime, seconds_left, time_limit
from proofs.search.settling import NoPoint, Search, as_json, room_to_work

# The rest of the time limit is for checking what the search found, or else for a part of the region and the grid.
SEARCH_SHARE, PART_SHARE = 0.75, 0.1
FALLBACK_POINTS = 2000


def prove(
    claim: Any, timeout: float = 10.0, grid: int | None = None, digits: int = 50, crosscheck: bool = True
) -> Result:
    """Decide a claim, given as text or as a SymPy relation, within `timeout` seconds.

    `grid` also tries it with mpmath at that many points, to `digits` digits, in a time limit of its own.
    Without `crosscheck`, mpmath looks only if a grid is asked for.
    """
    if not (isfinite(timeout) and timeout > 0):
        raise InputError(f"the time limit must be a positive number of seconds, not {timeout:g}")
    text = _text_of(claim)
    parsed = parse_claim(text)
    if crosscheck or grid is not None:
        from proofs.derivation import crosscheck as mpmath
    started = monotonic()
    with room_to_work():
        result = _by_kernel(text, parsed, timeout)
        is_open = result.certificate is None
        if grid is not None:
            result = replace(result, grid=mpmath.on_grid(parsed, grid, digits, max(timeout, grid / 100)))
        try:
            with time_limit(max(timeout - (monotonic() - started), 0.2)):
                if crosscheck and is_open and grid is None:
                    seconds = min(0.7 * seconds_left(), 2.0)
                    result = replace(result, grid=mpmath.on_grid(parsed, FALLBACK_POINTS, digits, seconds))
                if not is_open and (crosscheck or grid is not None):
                    point = {name: parse_end(value) for name, value in (result.counterexample or {}).items()}
                    mpmath.raise_alarm_if_wrong(parsed, result.verdict, point, result.grid)
        except OutOfTime:
            pass
    if is_open and result.grid is not None:
        result = _with_grid_verdict(result)
    return replace(result, seconds=monotonic() - started)


def assert_proved(claim: Any, timeout: float = 10.0) -> Result:
    """For tests: raise `AssertionError`, with the counterexample or the reason, unless the claim is proved."""
    __tracebackhide__ = True
    result = prove(claim, timeout)
    if result.verdict != "proved":
        raise AssertionError(f"{result.verdict}: {result.claim}\n{result.explain()}")
    return result


def _text_of(claim: Any) -> str:
    if isinstance(claim, str | Claim):
        return str(claim)
    from proofs.syntax.symbolic import claim_from_sympy

    return str(claim_from_sympy(claim))


def _by_kernel(text: str, parsed: Claim, timeout: float) -> Result:
    search, started = Search(parsed), monotonic()
    try:
        with time_limit(timeout * SEARCH_SHARE):
            found = search.certificate()
        if found is None:
            return Result(
                text, "undecided", parsed, reason=what_remains(search, "No proof was found", timeout * PART_SHARE)
            )
        certificate = as_json(text, found)
        with time_limit(timeout - (monotonic() - started)):
            checked = check(parsed, certificate)
            result = Result(text, found["verdict"], parsed, cites=citations(checked), certificate=certificate)
            return result if result.verdict == "proved" else failure_details(result, checked, search.prover)
    except OutOfTime:
        reason = what_remains(search, f"No proof was found in {timeout:g} s", timeout * PART_SHARE)
    except NoPoint:
        conditions = re.search(r"(?<![A-Za-z_])for\b\s*", text)
        raise ClaimError("no point meets the conditions", text, conditions.end() if conditions else 0) from None
    except TooLarge as error:
        reason = f"The claim is too large to work on: {error}."
    except Rejected as error:
        reason = f"The kernel cannot take this on: {error}."
    except RecursionError:
        reason = "The claim is too large to work on: its derivatives are nested too deeply."
    return Result(text, "undecided", parsed, reason=reason)


def _with_grid_verdict(result: Result) -> Result:
    report = result.grid
    # No grid is likely to land on the point where two sides cross.
    if report.agrees and not any("!=" in chain.operators for chain in result.parsed.relations):
        words = f"It holds at all {report.points:,} points of a grid that reaches {report.reach:g}, which is no proof."
        return replace(result, verdict="supported", reason=f"{result.reason} {words}")
    if report.violations:
        place = ", ".join(f"{name} = {value:.17g}" for name, value in (report.first_violation or {}).items())
        words = f"It seems to be false: mpmath finds that it fails{f' at {place}' if place else ''}."
        return replace(result, reason=f"{result.reason} {words}")
    return result
