"""Figures in one style, drawn without a display and without pyplot's global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.8, "linestyle": "--"}
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
}


@contextmanager
def figure(path: str | Path, panels: int = 1, columns: int = 2) -> Iterator[list[Any]]:
    """Yield the axes of `panels` panels, then save them in the format that `path` ends with.

    Panels with labelled curves get a legend. Nothing is written if drawing fails.
    """
    columns = min(columns, panels)
    rows = -(-panels // columns)
    with matplotlib.rc_context(_STYLE):
        sheet = Figure(figsize=(4.8 if panels == 1 else 3.3 * columns, 2.9 * rows), layout="constrained")
        axes = [sheet.add_subplot(rows, columns, place + 1) for place in range(panels)]
        yield axes
        for panel in axes:
            if panel.get_legend_handles_labels()[0] and not panel.get_legend():
                panel.legend()
        image = BytesIO()
        sheet.savefig(image, format=Path(path).suffix[1:].lower(), dpi=150)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(image.getvalue())
