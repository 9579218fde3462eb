"""Wall time and peak memory, over all its processes, of `statproof paper` on each bundled derivation. Linux only."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from proofs.papers.run import BUNDLED


def resident_megabytes(process: str) -> float:
    """Of a process and its descendants, with shared pages counted in each."""
    folder = Path("/proc", process)
    try:
        pages = int((folder / "statm").read_text().split()[1])
        children = [child for task in folder.glob("task/*/children") for child in task.read_text().split()]
    except OSError:  # it has just ended
        return 0
    return pages * 4096 / 1e6 + sum(map(resident_megabytes, children))


def measure(name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "proofs", "paper", name, "--out", folder]
        started, peak = time.perf_counter(), 0.0
        job = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while job.poll() is None:
            peak = max(peak, resident_megabytes(str(job.pid)))
            time.sleep(0.05)
    return f"{name}: {time.perf_counter() - started:.1f} s, {peak:.0f} MB, exit status {job.returncode}"


if __name__ == "__main__":
    for name in BUNDLED:
        print(measure(name))
