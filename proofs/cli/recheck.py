"""`statproof recheck`: put a stored certificate to the kernel, with no search."""

import argparse
import json

from proofs.derivation.certificates import recheck


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a certificate, from `prove --certificate` or a report's folder")
    parser.add_argument("--timeout", type=float, default=60.0, metavar="S", help="seconds for the check (60)")


def run(args: argparse.Namespace) -> int:
    answer = recheck(args.file, args.timeout)
    if args.json:
        print(json.dumps(answer._asdict()))
    else:
        # The file is untrusted, and a terminal would obey its control characters.
        lines = (f"{answer.verdict}: {answer.claim or '(no claim)'}", answer.reason)
        print(
            "\n".join(
                line.encode("unicode_escape").decode() if not line.isprintable() else line for line in lines if line
            )
        )
    return 0 if answer.verdict == "proved" else 1
