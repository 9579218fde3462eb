"""`statproof prove`: decide one claim, and print the argument or the counterexample."""

import argparse
import json
import sys
from shutil import get_terminal_size
from typing import Any

from proofs.derivation.decide import prove
from proofs.derivation.result import Result, exit_status

_WIDEST_TEXT = 110


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", help='in quotes, such as "1 - Phi(x) < phi(x)/x for x > 0"')
    parser.add_argument("--latex", action="store_true", help="print the claim and its proof as LaTeX")
    parser.add_argument("--certificate", metavar="FILE", help="save the certificate, for `statproof recheck`")
    parser.add_argument("--plot", metavar="FILE", help="draw the difference of the sides (.png, .pdf or .svg)")
    parser.add_argument("--grid", type=int, metavar="N", help="also evaluate the claim at N points with mpmath")
    parser.add_argument("--digits", type=int, default=50, metavar="D", help="correct digits on the grid (50)")
    parser.add_argument("--timeout", type=float, default=10.0, metavar="S", help="seconds for the proof (10)")


def run(args: argparse.Namespace) -> int:
    claim = args.claim.strip()
    result = prove(claim, args.timeout, args.grid, args.digits)
    if args.plot:
        from proofs.derivation.crosscheck import plot_margin

        plot_margin(result.parsed, args.plot)
    if args.certificate and result.certificate:
        from proofs.report.output import write_file

        write_file(args.certificate, json.dumps(result.certificate) + "\n")
    elif args.certificate:
        print(f"statproof: no certificate is written, as the claim is {result.verdict}", file=sys.stderr)
    if args.json:
        print(json.dumps(_as_json(result) | ({"latex": _as_latex(result)} if args.latex else {})))
    else:
        print(_as_latex(result) if args.latex else _as_text(result))
    return exit_status([result.verdict])


def _as_json(result: Result) -> dict[str, Any]:
    return {
        "claim": result.claim,
        "verdict": result.verdict,
        "counterexample": result.counterexample,
        "seconds": result.seconds,
        "parsed": str(result.parsed),
        "values": [{"side": side, "value": value} for side, value in result.values],
        "undefined": result.undefined,
        "cites": list(result.cites),
        "reason": result.reason,
        "grid": result.grid and result.grid.to_json(),
    }


def _as_text(result: Result) -> str:
    blocks = [f"{result.verdict}: {result.parsed}", result.explain(min(get_terminal_size().columns, _WIDEST_TEXT))]
    if grid := result.grid if result.certificate else None:
        margin = f", smallest margin {grid.margin_text}" if grid.margin_text else ""
        extent = f"{grid.points:,} points out to {grid.reach:g}, {grid.digits} digits"
        blocks.append(f"Grid: {extent}, {grid.violations:,} violations{margin}.")
    return "\n\n".join(blocks)


def _as_latex(result: Result) -> str:
    """A fragment that needs only amsmath."""
    from proofs.report.latex import display
    from proofs.report.latex_text import generated

    heading = {"proved": "Proof", "refuted": "Counterexample"}.get(result.verdict, "Not proved")
    statement = rf"\paragraph{{Claim ({result.verdict}).}}" + "\n" + display(result.parsed, ".")
    return generated(f"{statement}\n\n\\paragraph{{{heading}.}}\n{result.latex()}")
