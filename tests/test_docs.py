"""The examples in the README and the manual, run as a reader would run them, beside a copy of examples/.

In one page, `python` blocks share a namespace, `pycon` blocks are doctests in it, and the commands of `console` blocks
are run if they are among PROGRAMS. Each line of output shown must occur in the real output; `...` matches anything.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = ("statproof", "cp ", *(["pdflatex"] if shutil.which("pdflatex") else []))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_console(block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for session in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        if not command.startswith(PROGRAMS):
            continue
        run = subprocess.run(
            command, shell=True, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )
        output = " ".join((run.stdout + run.stderr).split())
        assert "Traceback" not in output, f"{command}\n{run.stderr}"
        assert run.returncode in (0, 1, 3) or (run.returncode == 2 and shown), f"{command}\n{run.stderr}"
        for line in shown:
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert re.search(pattern, output), f"{command}\ndoes not print\n{line}\nbut\n{run.stdout}{run.stderr}"


def run_doctest(block, namespace, name):
    test = doctest.DocTestParser().get_doctest(block, namespace, name, name, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0
    namespace.update(test.globs)


@pytest.mark.slow
@each_page
def test_the_examples_do_what_the_page_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        language = token.info.strip() if token.type == "fence" else None
        if language == "python":
            exec(compile("\n" * (token.map[0] + 1) + token.content, page, "exec"), namespace)
        elif language == "pycon":
            run_doctest(token.content, namespace, page.name)
        elif language == "console":
            run_console(token.content)


@each_page
def test_every_link_leads_to_a_file(page):
    inline = (child for token in MarkdownIt().parse(page.read_text(encoding="utf-8")) for child in token.children or ())
    targets = [child.attrs.get("href", child.attrs.get("src")) for child in inline if child.attrs]
    local = [target.partition("#")[0] for target in targets if target and "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []
