"""Compile a document as a user would, for the tests of everything that writes LaTeX."""

import re
import shutil
import subprocess

import pytest


def compile_cleanly(source):
    """Run pdflatex on the file; fail on an error, an undefined reference or anything that runs off the page."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name]
    for _ in range(2):
        run = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace", timeout=120)
        assert run.returncode == 0, run.stdout[-1500:]
    log = source.with_suffix(".log").read_text(errors="replace")
    assert re.findall(r"^Overfull .*|^Missing character.*|.*undefined references.*", log, re.MULTILINE) == []
