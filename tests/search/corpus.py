"""The labelled claims in tests/data."""

import json
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"


def labelled(name):
    """Pairs of a claim and whether it is true. A line of a .claims file is true unless its comment says `false`."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    if name.endswith(".jsonl"):
        return [(entry["claim"], entry["true"]) for entry in map(json.loads, lines)]
    parts = [line.partition("#") for line in lines]
    return [(claim.strip(), not note.strip().startswith("false")) for claim, _, note in parts if claim.strip()]
