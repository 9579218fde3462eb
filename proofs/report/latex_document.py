"""The page that every LaTeX report is set on. It needs nothing beyond Debian's texlive-latex-recommended."""

from proofs.report.latex_text import escape

# In ems: pass it as `width` to `display` for a formula on this page.
PAGE_WIDTH = 40.0

_PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[textwidth=160mm,textheight=240mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable,xcolor}
\usepackage[font=small,labelfont=bf]{caption}
\usepackage[hidelinks,bookmarks=false]{hyperref}
\allowdisplaybreaks
\setlength{\emergencystretch}{16em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex plus 0.2ex}
\definecolor{proved}{HTML}{1B6B3A}
\definecolor{refuted}{HTML}{B3261E}
\definecolor{supported}{HTML}{1F5A96}
\definecolor{undecided}{HTML}{8A5A00}
\definecolor{unread}{HTML}{5F6368}
\newcommand{\verdict}[1]{\textcolor{#1}{\textsc{#1}}}
"""


def document(title: str, body: str) -> str:
    r"""A whole document. `title` is plain text; `body` is LaTeX, in which `\verdict{proved}` sets a verdict."""
    heading = f"\\title{{{escape(title)}}}\n\\author{{}}\n\\date{{\\vspace{{-8ex}}}}\n"
    return f"{_PREAMBLE}{heading}\\begin{{document}}\n\\maketitle\n\n{body.strip()}\n\n\\end{{document}}\n"
