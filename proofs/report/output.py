"""Write results so that a failure or an interruption leaves what was there before."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_file(path: str | os.PathLike[str], text: str) -> None:
    """Replace one file's content, all at once. Missing folders are made."""
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe cannot be replaced, and a folder fails with its own name
        target.write_text(text, encoding="utf-8")
        return
    target = target.resolve()
    with output_folder(target.parent) as staging:
        (staging / target.name).write_text(text, encoding="utf-8")


@contextmanager
def output_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give an empty folder whose files move into `path` once the block has ended without error.

    Other files in `path` stay. A place that cannot be written to fails on entry, before any work is done.
    """
    target = Path(path).absolute()
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    try:
        staging = Path(tempfile.mkdtemp(prefix=".statproof-", dir=nearest))
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield staging
        moves = {file: target / file.relative_to(staging) for file in staging.rglob("*") if file.is_file()}
        for destination in moves.values():
            if destination.is_dir():
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(destination))
            destination.parent.mkdir(parents=True, exist_ok=True)
        for file, destination in moves.items():
            file.replace(destination)
    finally:
        shutil.rmtree(staging)
