"""Reading one step of a certificate, which is untrusted data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from proofs.kernel.errors import InputError, Rejected, require
from proofs.kernel.parser import parse_end
from proofs.kernel.signs import SIGNS_OF
from proofs.kernel.terms import CALCULUS, Term, is_infinite

# A JSON object. The search may put a term where a certificate has the term's text.
Step = Mapping[str, Any]


def field(step: Any, key: str, kind: type) -> Any:
    value = step.get(key) if isinstance(step, Mapping) else None
    require(type(value) is kind, f"{key!r} is missing, or is not a {kind.__name__}")
    return value


def end(step: Any, key: str) -> Term:
    """A term, `oo` or `-oo`."""
    if isinstance(step, Mapping) and isinstance(step.get(key), Term):
        return step[key]
    try:
        return parse_end(field(step, key, str))
    except InputError as error:
        raise Rejected(f"{key!r} cannot be read: {error}") from None


def term(step: Any, key: str) -> Term:
    found = end(step, key)
    require(not is_infinite(found), f"{key!r} is infinite")
    return found


def plain(step: Any, key: str) -> Term:
    found = term(step, key)
    require(not found.ops & CALCULUS, f"{key!r} has calculus in it")
    return found


def name(step: Any, key: str) -> str:
    found = term(step, key)
    require(found.op == "var", f"{key!r} is not a variable")
    return str(found.value)


def rational(step: Any, key: str) -> fmpq:
    found = term(step, key).rational
    if found is None:
        raise Rejected(f"{key!r} is not a rational number")
    return found


def whole(step: Any, key: str, least: int, most: int) -> int:
    found = field(step, key, int)
    require(least <= found <= most, f"{key!r} is not between {least} and {most}")
    return int(found)


def signs(step: Any, key: str) -> int:
    """Written as the operator that compares with 0."""
    found = field(step, key, str)
    require(found in SIGNS_OF, f"{key!r} is not a comparison")
    return SIGNS_OF[found]


def mapping(step: Any, key: str) -> dict[str, Term]:
    values = field(step, key, dict)
    return {variable: plain(values, variable) for variable in values}
