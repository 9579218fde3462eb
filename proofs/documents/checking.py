"""Check every step of claim files and documents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from proofs.derivation.batch import in_parallel
from proofs.documents.claim_files import read_claims
from proofs.documents.judging import judge
from proofs.documents.steps import Found, Omission, Question, Report, Step
from proofs.kernel.errors import InputError

KINDS = (".claims", ".tex", ".md", ".qmd", ".ipynb")
_SAME_KINDS = {".ltx": ".tex", ".latex": ".tex", ".markdown": ".md", ".rmd": ".md", ".qmd": ".md"}


def check(
    *files: str | os.PathLike[str],
    timeout: float = 10.0,
    jobs: int | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> Report:
    """Check the files' steps, allowing each `timeout` seconds, on `jobs` processes or else on every core.

    `on_step` is called with each step as soon as it and those before it are decided.
    """
    if not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
    found = [entry for file in files for entry in _read(os.fspath(file))]
    questions = [entry for entry in found if isinstance(entry, Question)]
    answers = in_parallel(partial(judge, timeout=timeout), questions, jobs)
    steps = []
    for entry in found:
        if not isinstance(entry, Omission):
            steps.append(next(answers) if isinstance(entry, Question) else entry)
            if on_step:
                on_step(steps[-1])
    next(answers, None)  # so that the workers are released, and bad `jobs` are noticed, with no question too
    return Report(steps, [entry for entry in found if isinstance(entry, Omission)])


def _read(file: str) -> Iterator[Found]:
    suffix = Path(file).suffix.lower()
    kind = _SAME_KINDS.get(suffix, suffix)
    if kind not in KINDS:
        Path(file).stat()
        raise InputError(f"{file}: the name of a file to check ends with {', '.join(KINDS[:-1])} or {KINDS[-1]}")
    if kind == ".claims":
        return read_claims(file)
    from proofs.documents.reading import read_document
    from proofs.documents.sources import Paper, walk_tex

    if kind == ".tex":
        return read_document(walk_tex(Paper(file), file))
    from proofs.documents.markdown import walk_markdown, walk_notebook

    return read_document((walk_markdown if kind == ".md" else walk_notebook)(Paper(file), file))
