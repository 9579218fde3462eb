"""Seconds for `statproof check` on documents of 500 and 5,000 steps, with their directives and with none."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

SIZES = (500, 5000)
STEPS_A_SECTION = 10
# Each section has its own constant, so that no answer can be remembered.
SECTION = r"""
\section{Model K}
% statproof: reset
% statproof: assume theta > 0, x_i > 0
% statproof: let w = (K - mu)/theta
With $w = (K - \mu)/\theta$ and data $x_1, \dots, x_n$, the log-likelihood is
% statproof: define
\begin{align}
\ell(\theta) &= \log\prod_{i=1}^n \theta^{K} e^{-\theta x_i} = Kn\log\theta - \theta\sum_{i=1}^n x_i, \\
\ell'(\theta) &= \frac{Kn}{\theta} - \sum_{i=1}^n x_i, & \ell''(\theta) &= -\frac{Kn}{\theta^2} < 0 .
\end{align}
\[ \ell'(\theta) = 0 \iff \hat\theta = \frac{Kn}{\sum_i x_i} \]
The remaining pieces follow by parts, and by the usual bound on the logarithm.
\[ \int_w^\infty (K + z)\,\phi(z)\,dz = K\{1 - \Phi(w)\} + \phi(w) > 0 \]
\[ \pd{}{\mu}\log\Phi(w) = -\frac{\phi(w)}{\theta\,\Phi(w)}, \qquad \log(K\theta) \le K\theta - 1 \]
\[ (K + \theta)^2 = K^2 + \theta^2 \]
"""


def document(steps: int, has_directives: bool) -> str:
    sections = (SECTION.replace("K", f"{k + 2} ") for k in range(steps // STEPS_A_SECTION))
    lines = "".join([r"\newcommand{\pd}[2]{\frac{\partial #1}{\partial #2}}", *sections]).split("\n")
    return "\n".join(line for line in lines if has_directives or "statproof" not in line)


def measure(text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "paper.tex")).write_text(text)
        started = perf_counter()
        run = subprocess.run([sys.executable, "-m", "proofs", "check", path, "--json"], capture_output=True)
        seconds = perf_counter() - started
    counts = json.loads(run.stdout)["counts"]
    return f"{seconds:.1f} s: " + ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)


if __name__ == "__main__":
    for steps in map(int, sys.argv[1:] or SIZES):
        for has_directives in (True, False):
            print(
                f"{steps} steps, {'with' if has_directives else 'no'} directives,",
                measure(document(steps, has_directives)),
            )
