"""Read a stored certificate and put it to the kernel."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from proofs.kernel import steps
from proofs.kernel.checker import VERSION, check
from proofs.kernel.errors import InputError, Rejected, require
from proofs.kernel.parser import parse_claim
from proofs.search.clock import OutOfTime, time_limit
from proofs.search.settling import room_to_work

MAX_BYTES = 20_000_000


class Recheck(NamedTuple):
    """`verdict` is `proved`, `refuted`, or `rejected` with the `reason`."""

    claim: str | None
    verdict: str
    reason: str = ""


def recheck(certificate: Mapping[str, Any] | str | os.PathLike[str], timeout: float = 60.0) -> Recheck:
    """Check a certificate, or the file that holds one, with no search."""
    found = certificate if isinstance(certificate, Mapping) else _read(Path(certificate))
    text = found.get("claim") if isinstance(found, Mapping) and isinstance(found.get("claim"), str) else None
    try:
        with time_limit(timeout), room_to_work():
            version = steps.field(found, "version", int)
            require(version == VERSION, f"its format is {version}, and this release reads format {VERSION}")
            check(parse_claim(steps.field(found, "claim", str)), found)
    except (Rejected, InputError) as error:
        return Recheck(text, "rejected", str(error))
    except RecursionError:
        return Recheck(text, "rejected", "it is nested too deeply")
    except OutOfTime:
        return Recheck(text, "rejected", f"it was not checked within {timeout:g} s")
    return Recheck(text, found["verdict"])


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a certificate has at most {MAX_BYTES:,} bytes")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
