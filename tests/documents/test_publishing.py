"""The page and the appendix."""

import json
import re
import shutil
import subprocess
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest

from proofs.cli.main import main
from tests.report.pdflatex import compile_cleanly

DOCUMENTS = Path(__file__).parents[1] / "data" / "documents"
HOSTILE = r"""
\[ x + \text{<script>alert(1)</script>} = \href{javascript:alert(1)}{y} \]
\[ x + \text{&lt;img src=x onerror=alert(1)&gt;} = \style{background:url(a)}{y} \]
% statproof: </code><img src=x onerror=alert(1)> \input{other}
\[ \write18{a} = \catcode 1 \]
"""
# Clicks a proved step, and writes down what a reader would then see.
PROBE = """<script>
const step = document.querySelector("details.proved"), proof = step.querySelector(".body");
const colour = kind => getComputedStyle(document.querySelector(`.${kind} .verdict`)).color;
const seen = {hidden: !proof.checkVisibility(), colours: ["proved", "refuted", "undecided", "unread"].map(colour)};
step.querySelector("summary").click();
const [above, below] = [...document.querySelector("mfrac").children].map(part => part.getBoundingClientRect());
Object.assign(seen, {shown: proof.checkVisibility(), stacked: above.bottom <= below.top,
    fits: document.documentElement.scrollWidth <= innerWidth});
document.title = JSON.stringify(seen);
</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "a_&_<b>.tex").write_text(HOSTILE)
    files = [DOCUMENTS / "mills_bound.tex", DOCUMENTS / "no_directives.tex", folder / "a_&_<b>.tex"]
    assert main(["check", *map(str, files), "--out", str(folder), "--jobs", "1", "--json"]) == 1
    return folder


class Elements(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_the_page_is_typeset_self_contained_and_keeps_text_as_text(folder):
    elements = Elements((folder / "report.html").read_text(encoding="utf-8")).found
    tags = [tag for tag, _ in elements]
    assert "mfrac" in tags
    assert not {"script", "img", "link", "a", "b"} & set(tags)
    assert not any(re.match("on|href|src", name) for _, attributes in elements for name in attributes)
    verdicts = [attributes["class"] for tag, attributes in elements if tag == "details"]
    assert verdicts[:11] == ["proved"] * 3 + ["refuted"] + ["proved"] * 7


def test_the_appendix_runs_none_of_the_authors_commands(folder):
    assert not re.search(r"\\(input|write|catcode|href)", (folder / "appendix.tex").read_text())


@pytest.mark.slow
def test_the_appendix_compiles(folder):
    compile_cleanly(folder / "appendix.tex")
    assert (folder / "appendix.pdf").stat().st_size > 10_000


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
@pytest.mark.parametrize("width", [500, 1200])
def test_in_a_browser_a_proof_unfolds_on_a_click(folder, width, tmp_path):
    page = re.sub("<meta http-equiv.*", "", (folder / "report.html").read_text(encoding="utf-8"))
    (tmp_path / "probe.html").write_text(page.replace("</body>", PROBE + "</body>"), encoding="utf-8")
    options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", f"--window-size={width},900"]
    command = [
        "chromium",
        *options,
        "--disable-background-networking",
        "--dump-dom",
        (tmp_path / "probe.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(unescape(re.search("<title>(.*)</title>", shown)[1]))
    assert len(set(seen.pop("colours"))) == 4
    assert seen == {"hidden": True, "shown": True, "stacked": True, "fits": True}
