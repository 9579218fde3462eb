"""`statproof check FILE...`"""

import argparse
import json
from contextlib import nullcontext

from proofs.documents.checking import check
from proofs.documents.steps import Step
from proofs.documents.summary import conclusion, describe
from proofs.report.output import output_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a .claims, .tex, .md, .qmd or .ipynb file")
    parser.add_argument("--out", metavar="DIR", help="write report.html and appendix.tex there")
    parser.add_argument("--timeout", type=float, default=10.0, metavar="S", help="seconds for each step (default 10)")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes to use (default: every core)")
    parser.add_argument("--all", action="store_true", help="list the proved steps too")


def run(args: argparse.Namespace) -> int:
    def show(step: Step) -> None:
        if not args.json and (args.all or step.verdict != "proved"):
            print(describe(step), flush=True)

    with output_folder(args.out) if args.out else nullcontext() as folder:
        report = check(*args.files, timeout=args.timeout, jobs=args.jobs, on_step=show)
        if folder:
            from proofs.documents.publishing import write_report

            write_report(report, folder, args.jobs)
    if args.json:
        print(json.dumps(report.to_json(), indent=1))
    else:
        print(conclusion(report) + (f"\nwrote report.html and appendix.tex in {args.out}" if args.out else ""))
    return report.exit_status
